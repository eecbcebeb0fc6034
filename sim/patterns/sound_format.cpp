#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "modules/core/limits.hpp"
#include "sim/patterns/ffmpeg.hpp"
#include "sim/patterns/file_format.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/media.hpp"
#include "sim/patterns/sound_bands.hpp"
#include "sim/patterns/sound_samples.hpp"
#include "sim/patterns/sound_stream.hpp"

namespace tapline {
namespace {

constexpr double hop_seconds = 0.020;

/// Takes out the microphone's constant offset.
std::span<float> centred_sound(std::span<float> samples) {
  const double sum = std::reduce(samples.begin(), samples.end(), 0.0, std::plus<double>{});
  const auto mean = static_cast<float>(sum / static_cast<double>(std::max<std::size_t>(samples.size(), 1)));
  for (float& sample : samples) sample -= mean;
  return samples;
}

std::span<float> part_to_analyse(std::span<float> samples, int rate, const MelOptions& options) {
  if (!options.trim) return centred_sound(samples);
  // Zeros that pad the sound go first, so that they shift neither the frames nor the offset.
  const auto sounds = [](float sample) { return sample != 0; };
  samples = {samples.begin(), std::ranges::find_if(samples.rbegin(), samples.rend(), sounds).base()};
  samples = {std::ranges::find_if(samples, sounds), samples.end()};
  constexpr int least_rate_for_clicks = 2000;
  if (options.version == 1 || rate < least_rate_for_clicks)
    return without_silence(centred_sound(samples), rate);
  return centred_sound(without_background(samples, rate));
}

/// Keeps the last filters. The files of a collection nearly always share them, and making them takes as long
/// as analysing a spoken word.
const sound::SpectrumPlan& kept_mel_plan(int rate, const MelOptions& options) {
  thread_local std::map<std::tuple<int, std::size_t, double, std::uint8_t>, sound::SpectrumPlan> made;
  if (made.size() > 8) made.clear();
  sound::SpectrumPlan& plan = made[{rate, options.bands, options.top_frequency, options.version}];
  if (plan.bands == 0) plan = mel_plan(rate, options);
  return plan;
}

MelOptions mel_options(const Node& options, const MelOptions& defaults) {
  MelOptions result = defaults;
  if (const Node* bands = options.find("bands")) result.bands = bands->as_whole(1, 256);
  if (const Node* top = options.find("top_frequency")) result.top_frequency = top->as_real(100, 500'000);
  if (const Node* trim = options.find("trim")) result.trim = trim->as_switch();
  return result;
}

/// Only `trim` may differ from what was learned, since it does not change what a pixel means.
const MelOptions& sound_settings(const FileRequest& request, DataFile& file) {
  const Encoding& before = request.precedent.encoding;
  MelOptions& own =
      file.sound.emplace(mel_options(request.options, before.stream ? stream_mel : MelOptions{}));
  const std::optional<MelOptions>& learned = before.sound;
  if (!learned && before.legacy > 0) {
    own.version = 1;
    if (!request.options.find("top_frequency")) {
      file.warnings.push_back(
          fmt::format("the memory is too old to hold its 'top_frequency', so {} is assumed; state the one "
                      "that it learned with, and save it again",
                      own.top_frequency));
    }
    if (!request.options.find("bands") && before.pixels <= 256) own.bands = before.pixels;
  }
  if (!learned) return own;
  own.version = learned->version;
  const auto inherit = [&](const char* key, auto& value, auto inherited) {
    if (const Node* stated = request.options.find(key); stated && value != inherited) {
      stated->fail(
          fmt::format("the learned sounds have {}; remove this, and it is inherited from them", inherited));
    }
    value = inherited;
  };
  inherit("bands", own.bands, learned->bands);
  inherit("top_frequency", own.top_frequency, learned->top_frequency);
  if (!request.options.find("trim")) own.trim = learned->trim;
  return own;
}

void measure_sound(const FileRequest& request, DataFile& file) {
  if (const Node* scale = request.options.find("scale"))
    scale->fail("a stream of sound adapts to its loudness; remove this");
  request.inputs.note(request.path, request.named_at(), limits::data_bytes);
  const SoundFileFrames sound(request.path, sound_settings(request, file));
  if (sound.frames() == 0) throw InputError(request.where(), "the sound is shorter than one frame of 20 ms");
  file.layout.axes = {sound.frames(), sound.shape().pixels()};
  file.frames.scales.implied = Scale{};
  file.is_unread_sound = true;
}

void read_sound(const FileRequest& request, DataFile& file) {
  if (request.precedent.encoding.stream) {
    measure_sound(request, file);
    return;
  }
  file.hold(mel_spectrogram(request.inputs.read(request.path, request.named_at(), limits::data_bytes),
                            sound_settings(request, file), request.where()));
  file.frames.scales.implied = Scale{-mel_decibels, 0};
}

bool is_sound_file(const std::string& path) {
  return has_extension(path, {".wav", ".flac", ".ogg", ".opus", ".oga", ".mp3", ".m4a", ".aac", ".mka",
                              ".weba", ".aif", ".aiff", ".au"}) ||
         (is_named_as_video(path) && holds_only_sound(path));
}

}  // namespace

DecodedArray mel_spectrogram(std::string_view file, const MelOptions& options, const Location& where) {
  const std::uint64_t most_frames =
      std::min(limits::sequence_frames, limits::data_bytes / sizeof(double) / options.bands);
  Sound sound(static_cast<double>(most_frames) * hop_seconds, where);
  decode_sound(file, options.version, sound);
  const std::span<const float> samples = part_to_analyse(sound.samples(), sound.rate(), options);
  const sound::SpectrumPlan& plan = kept_mel_plan(sound.rate(), options);
  std::vector<std::size_t> starts;
  for (std::size_t frame = 0;; ++frame) {
    const auto start =
        static_cast<std::size_t>(std::llround(static_cast<double>(frame) * hop_seconds * sound.rate()));
    if (frame > 0 && start + plan.window.size() > samples.size()) break;
    starts.push_back(start);
  }
  std::vector<double> powers = band_powers(plan, samples, starts);
  const double peak = std::ranges::max(powers);
  if (peak == 0) throw InputError(where, "this sound holds only silence");
  for (double& power : powers)
    power = std::max(10 / std::numbers::ln10 * std::log(power / peak), -mel_decibels);
  return {ArrayLayout{{'f', sizeof(double)}, {powers.size() / options.bands, options.bands}},
          std::string(reinterpret_cast<const char*>(powers.data()), powers.size() * sizeof(double))};
}

FileFormat sound_format() {
  return {.holds = FileFormat::Holds::sound,
          .claims = is_sound_file,
          .keys = {"file", "scale", "bands", "top_frequency", "trim"},
          .read = read_sound};
}

}  // namespace tapline
