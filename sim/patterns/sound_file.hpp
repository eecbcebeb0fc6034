#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/error.hpp"

namespace tapline {

/// Whether a file that starts with these bytes is in a format that libsndfile reads to its end.
bool is_lossless_sound(std::string_view start);

/// A sound file that libsndfile reads piece by piece. Each call throws an InputError if it finds damage.
class SoundFile {
 public:
  /// Null if libsndfile finds no samples, as in a file whose recorder never finished the header. The bytes
  /// must outlive it.
  static std::unique_ptr<SoundFile> in_memory(std::string_view bytes, const Location& where);
  /// Also null unless it is a regular file that can be read, in a lossless format.
  static std::unique_ptr<SoundFile> on_disk(const std::string& path);

  explicit SoundFile(Location where);
  ~SoundFile();

  int rate() const;
  std::size_t channels() const;
  /// In samples of each channel, as is `count` below.
  std::uint64_t length() const;
  bool has_16_bits() const;

  /// The next samples, in which the channels take turns. They are valid until the next call.
  std::span<const float> read(std::size_t count);
  std::span<const std::int16_t> read_16_bits(std::size_t count);

 private:
  struct Handle;

  /// Returns whether it has samples.
  bool check_header(std::int64_t file_bytes);
  void check_read(std::int64_t got, std::size_t count);

  Location where_;
  std::unique_ptr<Handle> handle_;
  std::uint64_t done_ = 0;
  std::vector<float> reals_;
  std::vector<std::int16_t> wholes_;
};

}  // namespace tapline
