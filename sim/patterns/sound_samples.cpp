#include "sim/patterns/sound_samples.hpp"

#include <Eigen/Core>
#include <fmt/format.h>
#include <sndfile.h>

#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#include "modules/core/limits.hpp"
#include "sim/patterns/ffmpeg.hpp"
#include "sim/patterns/loaded_library.hpp"

namespace tapline {
namespace {

struct Sndfile : LoadedLibrary {
  Sndfile() : LoadedLibrary("libsndfile.so.1", "libsndfile1") {}

  TAPLINE_LOADED(sf_open_virtual);
  TAPLINE_LOADED(sf_readf_float);
  TAPLINE_LOADED(sf_command);
  TAPLINE_LOADED(sf_close);
  TAPLINE_LOADED(sf_error);
  TAPLINE_LOADED(sf_strerror);
};

/// libsndfile gives what is left of a file that is cut short, and only logs "SIZE (should be SIZE)".
void refuse_missing_bytes(std::string_view log, std::int64_t file_bytes, const Location& where) {
  constexpr std::string_view marker = " (should be ";
  for (std::size_t at = log.find(marker); at != std::string_view::npos; at = log.find(marker, at + 1)) {
    const std::string_view line = log.substr(0, at).substr(log.rfind('\n', at) + 1);
    std::int64_t claimed = 0;
    std::int64_t found = 0;
    std::from_chars(line.data() + (line.rfind(' ') + 1), line.data() + line.size(), claimed);
    std::from_chars(log.data() + at + marker.size(), log.data() + log.size(), found);
    // It corrects other fields in the same words, such as the bytes per second.
    if (found == 0 || found < file_bytes - 4096 || line.find("sec") != std::string_view::npos) continue;
    // A program that writes to a pipe cannot know the length, and claims nearly 2 or 4 GiB. Others miscount
    // the header.
    const bool is_unknown = claimed >= 0x7f000000 && (claimed + 0x1000000) % 0x80000000 < 0x2000000;
    constexpr std::int64_t header_bytes = 44;
    if (!is_unknown && claimed - header_bytes > found)
      refuse_as_damaged(where, fmt::format("{} bytes are missing", claimed - found));
  }
}

/// Returns false if libsndfile finds no samples, as in a file whose recorder never finished the header.
bool decode_with_sndfile(std::string_view bytes, Sound& sound) {
  static const Sndfile library;
  FileInMemory source{bytes};
  SF_VIRTUAL_IO access{[](void* self) -> sf_count_t { return std::ssize(FileInMemory::of(self).bytes); },
                       [](sf_count_t to, int whence, void* self) -> sf_count_t {
                         return FileInMemory::of(self).seek(to, whence);
                       },
                       [](void* to, sf_count_t count, void* self) -> sf_count_t {
                         return FileInMemory::of(self).read(to, count);
                       },
                       nullptr, [](void* self) -> sf_count_t { return FileInMemory::of(self).position; }};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, decltype(&sf_close)> file{
      library.sf_open_virtual(&access, SFM_READ, &info, &source), library.sf_close};
  // FFmpeg would believe the sizes in a damaged header, and take gigabytes.
  if (!file) {
    throw InputError(sound.where(),
                     fmt::format("cannot read this sound ({}); try to convert it with `ffmpeg -i OLD NEW`",
                                 library.sf_strerror(nullptr)));
  }
  std::array<char, 4096> log{};
  library.sf_command(file.get(), SFC_GET_LOG_INFO, log.data(), log.size() - 1);
  refuse_missing_bytes(log.data(), std::ssize(bytes), sound.where());
  // A stream does not say how long it is. libsndfile guesses the length of MPEG, and stops there.
  const bool is_mpeg = (info.format & SF_FORMAT_SUBMASK) == 0x82;  // It has no name before version 1.1.
  if (info.frames <= 0 || info.frames == SF_COUNT_MAX || is_mpeg) return false;
  sound.check_room(info.samplerate, info.frames);
  constexpr sf_count_t block_frames = 2048;
  const auto channels = static_cast<std::size_t>(info.channels);
  std::vector<float> block(block_frames * channels);
  for (sf_count_t left = info.frames; left > 0;) {
    const sf_count_t count = library.sf_readf_float(file.get(), block.data(), std::min(left, block_frames));
    if (library.sf_error(file.get()) != 0) refuse_as_damaged(sound.where(), library.sf_strerror(file.get()));
    if (count == 0) refuse_as_damaged(sound.where(), fmt::format("{} samples are missing", left));
    sound.add(info.samplerate, channels, std::span{block}.first(count * channels));
    left -= count;
  }
  return true;
}

}  // namespace

void Sound::check_room(int rate, std::uint64_t count) const {
  if (rate < 100 || rate > 1'000'000)
    throw InputError(where_, fmt::format("the sample rate is {} Hz; expected 100 Hz to 1 MHz", rate));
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
  // libsndfile is the quicker to load and to open a file, but it reads only these formats to their end.
  constexpr std::array<std::string_view, 6> lossless{"RIFF", "RIFX", "RF64", "FORM", ".snd", "fLaC"};
  const bool is_lossless = std::ranges::count(lossless, file.substr(0, 4)) > 0;
  if (!is_lossless || !decode_with_sndfile(file, sound)) decode_with_ffmpeg(file, sound);
  // Version 1 had libsndfile's samples of Vorbis and Opus, which differ a little. They serve if none is
  // missing.
  if (version == 1 && file.starts_with("OggS") && decode_with_sndfile(file, by_sndfile) &&
      by_sndfile.seconds() > sound.seconds() - 0.1)
    sound = std::move(by_sndfile);
  if (sound.samples().empty()) throw InputError(sound.where(), "this sound has no samples");
  if (std::ranges::count_if(sound.samples(), [](float sample) { return !(std::abs(sample) < 1e12F); }) > 0)
    throw InputError(sound.where(), "a sample of this sound is NaN, infinite or absurdly large");
}

}  // namespace tapline
