#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/error.hpp"

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L's name

namespace tapline {

/// A file's contents from start to end, decompressed as they are asked for. A copy goes on from the same
/// place by itself. The bytes that it is given must outlive it.
class ByteStream {
 public:
  explicit ByteStream(std::string_view bytes);
  /// The contents of a gzip file. Damage throws an InputError at `where`.
  static ByteStream inflating(std::string_view bytes, Location where);
  ByteStream(const ByteStream& other);
  ByteStream& operator=(const ByteStream& other);
  ~ByteStream();

  /// The next `count` bytes, or all that are left. They hold until the next call.
  std::string_view take(std::size_t count);
  /// How the bytes that are left compare with `count`, found in constant memory. A forged gzip file may
  /// give `equal` wrongly. Throws an InputError if the file looks like a gzip bomb.
  std::strong_ordering compare_rest(std::uint64_t count) const;

 private:
  std::size_t inflate_into(char* target, std::size_t room);

  std::string_view rest_;
  Location where_;
  std::vector<inflate_state> inflater_;  ///< One for gzip, otherwise none.
  std::string buffer_;
};

bool is_gzip(std::string_view bytes);
/// Of up to 8 bytes.
std::uint64_t little_endian(std::string_view bytes);

}  // namespace tapline
