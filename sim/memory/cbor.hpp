#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "modules/core/error.hpp"

namespace tapline {

using ByteSink = std::function<void(std::string_view)>;

/// Writes CBOR items as they come, so that large arrays are never copied. Calls chain.
class CborWriter {
 public:
  explicit CborWriter(ByteSink sink) : sink_(std::move(sink)) {}

  CborWriter& whole(std::uint64_t value);
  CborWriter& text(std::string_view value);
  CborWriter& list(std::size_t items);
  CborWriter& map(std::size_t pairs);
  /// Starts a byte string, which calls of `raw` must then fill.
  CborWriter& bytes(std::size_t count);
  CborWriter& raw(std::string_view content);

  /// The CRC-32 of all that has been written.
  std::uint32_t checksum() const { return checksum_; }

 private:
  template <typename Encoder>
  CborWriter& head(Encoder encode, std::uint64_t value);

  ByteSink sink_;
  std::uint32_t checksum_ = 0;
};

/// Reads the items that the caller expects, in order, as views of the input. Anything else throws an
/// InputError.
class CborReader {
 public:
  CborReader(std::string_view input, Location where) : input_(input), where_(std::move(where)) {}

  std::uint64_t whole();
  std::string_view text();
  std::string_view bytes();
  std::size_t list();
  std::size_t map();
  /// Starts a map that must have exactly this many keys.
  CborReader& record(std::size_t keys);
  /// Reads a map's key, which must be `name`.
  CborReader& key(std::string_view name);

  /// Throws unless `holds`.
  void require(bool holds, std::string_view what) const;
  bool at_end() const { return offset_ == input_.size(); }

 private:
  struct Item;
  enum class Type : std::uint8_t { other, whole, text, bytes, list, map };
  Item next(Type expected, std::string_view what);

  std::string_view input_;
  std::size_t offset_ = 0;
  Location where_;
};

/// As zlib computes it.
std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace tapline
