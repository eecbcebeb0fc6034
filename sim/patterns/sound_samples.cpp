#include "sim/patterns/sound_samples.hpp"

#include <Eigen/Core>
#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "modules/core/limits.hpp"
#include "sim/patterns/ffmpeg.hpp"
#include "sim/patterns/sound_file.hpp"

namespace tapline {
namespace {

/// Returns false if libsndfile finds no samples.
bool decode_with_sndfile(std::string_view bytes, Sound& sound) {
  const std::unique_ptr<SoundFile> file = SoundFile::in_memory(bytes, sound.where());
  if (!file) return false;
  sound.check_room(file->rate(), file->length());
  constexpr std::uint64_t block = 2048;
  for (std::uint64_t done = 0; done < file->length(); done += block)
    sound.add(file->rate(), file->channels(), file->read(std::min(block, file->length() - done)));
  return true;
}

}  // namespace

void check_sample_rate(int rate, const Location& where) {
  if (rate < 100 || rate > 1'000'000)
    throw InputError(where, fmt::format("the sample rate is {} Hz; expected 100 Hz to 1 MHz", rate));
}

void check_samples(std::span<const float> samples, const Location& where) {
  int absurd = 0;  // As wide as a sample, so that the loop is vectorised.
  for (const float sample : samples) absurd |= std::abs(sample) < 1e12F ? 0 : 1;
  if (absurd != 0) throw InputError(where, "a sample of this sound is NaN, infinite or absurdly large");
}

void Sound::check_room(int rate, std::uint64_t count) const {
  check_sample_rate(rate, where_);
  if (static_cast<double>(count) > most_seconds_ * rate) {
    throw InputError(where_, fmt::format("at {} Hz, the sound is past the limit of {:.1f} hours", rate,
                                         most_seconds_ / 3600));
  }
  if (constexpr std::uint64_t most = limits::data_bytes / sizeof(float); count > most)
    throw InputError(where_, fmt::format("the sound is past the limit of {} samples", most));
}

void Sound::add(int rate, std::size_t channels, std::span<const float> interleaved) {
  if (interleaved.empty()) return;
  if (!samples_.empty() && rate != rate_) {
    throw InputError(
        where_,
        fmt::format("the sample rate changes from {} to {} Hz; convert the file to one rate", rate_, rate));
  }
  const std::size_t first = samples_.size();
  const auto count = static_cast<Eigen::Index>(interleaved.size() / channels);
  check_room(rate, first + count);
  rate_ = rate;
  samples_.resize(first + count);
  Eigen::Map<Eigen::ArrayXf> sum(&samples_[first], count);
  if (channels == 1) {
    std::ranges::copy(interleaved, sum.data());
    return;
  }
  moments_.resize(channels);
  Eigen::ArrayXf leading;
  for (std::size_t at = 0; at < channels; ++at) {
    const Eigen::ArrayXf channel = Eigen::Map<const Eigen::ArrayXf, 0, Eigen::InnerStride<>>(
        &interleaved[at], count, Eigen::InnerStride<>(static_cast<Eigen::Index>(channels)));
    const auto centred = channel - channel.mean();
    if (at == 0) leading = centred;
    Moments& moments = moments_[at];
    moments.variance += centred.square().sum();
    moments.covariance += (centred * leading).sum();
    // A channel that is wired the other way round would cancel the first.
    const bool is_inverted = moments.covariance < -0.8 * std::sqrt(moments.variance * moments_[0].variance);
    sum += (is_inverted ? -1.0F : 1.0F) * channel;
  }
}

void decode_sound(std::string_view file, std::uint8_t version, Sound& sound) {
  Sound by_sndfile = sound;
  // libsndfile is the quicker to load and to open a file, but it reads only some formats to their end.
  if (!is_lossless_sound(file) || !decode_with_sndfile(file, sound)) decode_with_ffmpeg(file, sound);
  // Version 1 had libsndfile's samples of Vorbis and Opus, which differ a little. They serve if none is
  // missing.
  if (version == 1 && file.starts_with("OggS") && decode_with_sndfile(file, by_sndfile) &&
      by_sndfile.seconds() > sound.seconds() - 0.1)
    sound = std::move(by_sndfile);
  if (sound.samples().empty()) throw InputError(sound.where(), "this sound has no samples");
  check_samples(sound.samples(), sound.where());
}

}  // namespace tapline
