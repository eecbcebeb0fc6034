#include "sim/patterns/sound_file.hpp"

#include <fmt/format.h>
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <utility>

#include "sim/patterns/ffmpeg.hpp"
#include "sim/patterns/loaded_library.hpp"
#include "sim/patterns/sound_samples.hpp"

namespace tapline {
namespace {

struct Sndfile : LoadedLibrary {
  Sndfile() : LoadedLibrary("libsndfile.so.1", "libsndfile1") {}

  TAPLINE_LOADED(sf_open);
  TAPLINE_LOADED(sf_open_virtual);
  TAPLINE_LOADED(sf_readf_float);
  TAPLINE_LOADED(sf_readf_short);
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

const Sndfile& sndfile() {
  static const Sndfile library;
  return library;
}

}  // namespace

bool is_lossless_sound(std::string_view start) {
  constexpr std::array<std::string_view, 6> lossless{"RIFF", "RIFX", "RF64", "FORM", ".snd", "fLaC"};
  return std::ranges::count(lossless, start.substr(0, 4)) > 0;
}

struct SoundFile::Handle {
  FileInMemory source;
  SF_INFO info{};
  std::unique_ptr<SNDFILE, decltype(&sf_close)> file{nullptr, sndfile().sf_close};
};

SoundFile::SoundFile(Location where) : where_(std::move(where)), handle_(std::make_unique<Handle>()) {}
SoundFile::~SoundFile() = default;

std::unique_ptr<SoundFile> SoundFile::in_memory(std::string_view bytes, const Location& where) {
  SF_VIRTUAL_IO access{[](void* self) -> sf_count_t { return std::ssize(FileInMemory::of(self).bytes); },
                       [](sf_count_t to, int whence, void* self) -> sf_count_t {
                         return FileInMemory::of(self).seek(to, whence);
                       },
                       [](void* to, sf_count_t count, void* self) -> sf_count_t {
                         return FileInMemory::of(self).read(to, count);
                       },
                       nullptr, [](void* self) -> sf_count_t { return FileInMemory::of(self).position; }};
  auto sound = std::make_unique<SoundFile>(where);
  Handle& handle = *sound->handle_;
  handle.source.bytes = bytes;
  handle.file.reset(sndfile().sf_open_virtual(&access, SFM_READ, &handle.info, &handle.source));
  return sound->check_header(std::ssize(bytes)) ? std::move(sound) : nullptr;
}

std::unique_ptr<SoundFile> SoundFile::on_disk(const std::string& path) {
  std::error_code irregular;
  const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(path, irregular));
  if (irregular) return nullptr;
  std::string start(4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (!is_lossless_sound(start)) return nullptr;
  auto sound = std::make_unique<SoundFile>(Location::in(path));
  Handle& handle = *sound->handle_;
  handle.file.reset(sndfile().sf_open(path.c_str(), SFM_READ, &handle.info));
  return sound->check_header(bytes) ? std::move(sound) : nullptr;
}

bool SoundFile::check_header(std::int64_t file_bytes) {
  // FFmpeg would believe the sizes in a damaged header, and take gigabytes.
  if (!handle_->file) {
    throw InputError(where_,
                     fmt::format("cannot read this sound ({}); try to convert it with `ffmpeg -i OLD NEW`",
                                 sndfile().sf_strerror(nullptr)));
  }
  std::array<char, 4096> log{};
  sndfile().sf_command(handle_->file.get(), SFC_GET_LOG_INFO, log.data(), log.size() - 1);
  refuse_missing_bytes(log.data(), file_bytes, where_);
  // A stream does not say how long it is. libsndfile guesses the length of MPEG, and stops there.
  const SF_INFO& info = handle_->info;
  const bool is_mpeg = (info.format & SF_FORMAT_SUBMASK) == 0x82;  // It has no name before version 1.1.
  return info.frames > 0 && info.frames != SF_COUNT_MAX && !is_mpeg;
}

int SoundFile::rate() const { return handle_->info.samplerate; }
std::size_t SoundFile::channels() const { return handle_->info.channels; }
std::uint64_t SoundFile::length() const { return handle_->info.frames; }
bool SoundFile::has_16_bits() const { return (handle_->info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_PCM_16; }

void SoundFile::check_read(std::int64_t got, std::size_t count) {
  SNDFILE* const file = handle_->file.get();
  if (sndfile().sf_error(file) != 0) refuse_as_damaged(where_, sndfile().sf_strerror(file));
  done_ += got;
  if (std::cmp_less(got, count))
    refuse_as_damaged(where_, fmt::format("{} samples are missing", length() - done_));
}

std::span<const float> SoundFile::read(std::size_t count) {
  reals_.resize(count * channels());
  if (has_16_bits()) {
    // libsndfile's own loop gives the same, but is not vectorised.
    std::ranges::transform(read_16_bits(count), reals_.begin(),
                           [](std::int16_t sample) { return static_cast<float>(sample) / 32768; });
    return reals_;
  }
  check_read(sndfile().sf_readf_float(handle_->file.get(), reals_.data(), static_cast<sf_count_t>(count)),
             count);
  return reals_;
}

std::span<const std::int16_t> SoundFile::read_16_bits(std::size_t count) {
  wholes_.resize(count * channels());
  check_read(sndfile().sf_readf_short(handle_->file.get(), wholes_.data(), static_cast<sf_count_t>(count)),
             count);
  return wholes_;
}

}  // namespace tapline
