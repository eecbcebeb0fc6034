#include "sim/patterns/sound_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "modules/core/limits.hpp"
#include "sim/patterns/sound_bands.hpp"
#include "sim/patterns/sound_file.hpp"
#include "sim/patterns/sound_samples.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline {
namespace {

Resampler checked_resampler(int rate, std::size_t channels, const Location& where) {
  check_sample_rate(rate, where);
  if (constexpr std::size_t most = 1024; channels == 0 || channels > most)
    throw InputError(where, fmt::format("the sound has {} channels; expected 1 to {}", channels, most));
  return {rate, channels};
}

std::int16_t nearest_sample(float sample) {
  const float scaled = std::clamp(sample * 32768, -32768.0F, 32767.0F);
  return static_cast<std::int16_t>(scaled + std::copysign(0.5F, scaled));
}

}  // namespace

HopBands::HopBands(const MelOptions& options, const Location& where)
    : plan_(mel_plan(sound::sample_rate, {options.bands, options.top_frequency})),
      window_(plan_.window.size()),
      amplitudes_(options.bands),
      adaptation_(options.bands) {
  if (2 * options.top_frequency > sound::sample_rate)
    throw InputError(where, "a stream is heard at 16 kHz, so its 'top_frequency' can be 8000 at most");
}

Pixels HopBands::add(const sound::Hop& hop) {
  window_.erase(window_.begin(), window_.begin() + std::ssize(hop));
  window_.insert(window_.end(), hop.begin(), hop.end());
  const std::vector<double> powers = band_powers(plan_, window_, std::array<std::size_t, 1>{});
  // With a share of its neighbours, a band wavers less in noise.
  for (std::size_t band = 0; band < powers.size(); ++band) {
    const double below = powers[band == 0 ? 0 : band - 1];
    const double above = powers[std::min(band + 1, powers.size() - 1)];
    amplitudes_[band] = static_cast<std::uint32_t>(
        std::min(std::sqrt(below + 2 * powers[band] + above), sound::amplitude_limit - 1.0));
  }
  return adaptation_.add(amplitudes_);
}

SoundFramer::SoundFramer(int rate, std::size_t channels, const std::optional<MelOptions>& bands,
                         Location where)
    : where_(std::move(where)),
      shape_(bands ? Shape{bands->bands, 1} : sound::hop_shape),
      resampler_(checked_resampler(rate, channels, where_)) {
  if (bands) bands_.emplace(*bands, where_);
}

void SoundFramer::add(std::span<const float> interleaved, std::vector<std::uint8_t>& frames) {
  check_samples(interleaved, where_);
  const std::span<const float> samples = resampler_.add(interleaved);
  rounded_.resize(samples.size());
  std::ranges::transform(samples, rounded_.begin(), nearest_sample);
  add_ready(rounded_, frames);
}

void SoundFramer::add_ready(std::span<const std::int16_t> samples, std::vector<std::uint8_t>& frames) {
  while (!samples.empty()) {
    const std::size_t count = std::min(samples.size(), hop_.size() - filled_);
    std::copy_n(samples.begin(), count, &hop_[filled_]);
    samples = samples.subspan(count);
    filled_ = (filled_ + count) % hop_.size();
    if (filled_ > 0) break;
    const Pixels frame = bands_ ? bands_->add(hop_) : sound::frame_of(hop_);
    frames.insert(frames.end(), frame.begin(), frame.end());
  }
}

struct SoundFileFrames::Reading {
  Reading(const std::string& path, const std::optional<MelOptions>& bands)
      : file(SoundFile::on_disk(path)),
        decoded(file ? Sound(0, {}) : decoded_whole(path)),
        rate(file ? file->rate() : decoded.rate()),
        length(file ? file->length() : decoded.samples().size()),
        framer(rate, file ? file->channels() : 1, bands, Location::in(path)) {}

  static Sound decoded_whole(const std::string& path) {
    const Location where = Location::in(path);
    Sound sound(static_cast<double>(limits::sequence_frames) / sound::hops_per_second, where);
    decode_sound(Inputs().read(path, where, limits::data_bytes), MelOptions{}.version, sound);
    for (float& sum : sound.samples()) sum /= static_cast<float>(sound.channels());
    return sound;
  }

  void read_piece() {
    constexpr std::uint64_t piece_samples = 32'768;
    const std::size_t count = std::min(length - done, piece_samples / (file ? file->channels() : 1));
    if (!file) {
      framer.add(std::span{decoded.samples()}.subspan(done, count), frames);
    } else if (rate == sound::sample_rate && file->channels() == 1 && file->has_16_bits()) {
      framer.add_ready(file->read_16_bits(count), frames);
    } else {
      framer.add(file->read(count), frames);
    }
    done += count;
  }

  std::unique_ptr<SoundFile> file;  ///< Null if the sound is in `decoded`.
  Sound decoded;
  int rate;
  std::uint64_t length;  ///< In samples of each channel, as is `done`.
  std::uint64_t done = 0;
  SoundFramer framer;
  std::vector<std::uint8_t> frames;
  std::size_t given_bytes = 0;
};

SoundFileFrames::SoundFileFrames(const std::string& path, const std::optional<MelOptions>& bands)
    : reading_(std::make_unique<Reading>(path, bands)) {}

SoundFileFrames::~SoundFileFrames() = default;

Shape SoundFileFrames::shape() const { return reading_->framer.shape(); }
double SoundFileFrames::seconds() const { return static_cast<double>(reading_->length) / reading_->rate; }

std::uint64_t SoundFileFrames::frames() const {
  return reading_->length * sound::hops_per_second / reading_->rate;
}

Pixels SoundFileFrames::next() {
  Reading& reading = *reading_;
  while (reading.given_bytes == reading.frames.size()) {
    if (reading.done == reading.length) return {};
    reading.frames.clear();
    reading.given_bytes = 0;
    reading.read_piece();
  }
  const Pixels frame = Pixels{reading.frames}.subspan(reading.given_bytes, shape().bytes());
  reading.given_bytes += frame.size();
  return frame;
}

}  // namespace tapline
