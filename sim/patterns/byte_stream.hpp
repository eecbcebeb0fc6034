#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/error.hpp"

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L's name

namespace tapline {

/// A file's contents from start to end, read and decompressed as they are asked for. A copy continues from
/// the same position independently. Damage and failed reads throw an InputError.
class ByteStream {
 public:
  /// The bytes as they are. They must outlive the stream.
  explicit ByteStream(std::string_view bytes);
  /// The contents of a file that is in memory, and may be in gzip.
  static ByteStream of_bytes(std::string_view bytes, Location where);
  /// The same for a regular file on disk.
  static ByteStream of_file(const std::string& path);
  ByteStream(const ByteStream& other);
  ByteStream& operator=(const ByteStream& other);
  ~ByteStream();

  /// The next `count` bytes, or all that are left. They are valid until the next call.
  std::string_view take(std::size_t count);

 private:
  void inflate_if_gzip();
  /// The next bytes as they are stored: at least `count`, or all that are left.
  std::string_view peek(std::size_t count);
  std::size_t inflate_into(char* target, std::size_t room);

  std::shared_ptr<std::istream> file_;  ///< Null if the bytes are in `memory_`.
  std::string_view memory_;
  std::string window_;  ///< The part of `file_` that was read last.
  std::uint64_t window_start_ = 0;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  Location where_;
  std::vector<inflate_state> inflater_;  ///< One for gzip, otherwise none.
  std::string buffer_;
};

/// The contents of a file that may be in gzip. Throws an InputError if they are longer than `limit` bytes.
std::string inflated(std::string bytes, std::uint64_t limit, const Location& where);

/// The value of a little-endian number of up to 8 bytes.
std::uint64_t little_endian(std::string_view bytes);

}  // namespace tapline
