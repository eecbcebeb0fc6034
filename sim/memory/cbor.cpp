#include "sim/memory/cbor.hpp"

#include <cbor.h>
#include <fmt/format.h>
#include <isa-l/crc.h>

#include <array>

#include "topologies/config/unicode.hpp"

namespace tapline {

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far) {
  return crc32_gzip_refl(so_far, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

template <typename Encoder>
CborWriter& CborWriter::head(Encoder encode, std::uint64_t value) {
  std::array<char, 9> buffer{};
  return raw({buffer.data(), encode(value, reinterpret_cast<unsigned char*>(buffer.data()), buffer.size())});
}

CborWriter& CborWriter::whole(std::uint64_t value) { return head(cbor_encode_uint, value); }
CborWriter& CborWriter::text(std::string_view value) {
  return head(cbor_encode_string_start, value.size()).raw(value);
}
CborWriter& CborWriter::list(std::size_t items) { return head(cbor_encode_array_start, items); }
CborWriter& CborWriter::map(std::size_t pairs) { return head(cbor_encode_map_start, pairs); }
CborWriter& CborWriter::bytes(std::size_t count) { return head(cbor_encode_bytestring_start, count); }

CborWriter& CborWriter::raw(std::string_view content) {
  checksum_ = crc32_of(content, checksum_);
  sink_(content);
  return *this;
}

struct CborReader::Item {
  Type type = Type::other;
  std::uint64_t number = 0;  ///< A value, or a length.
  const char* content = nullptr;

  template <Type Found, typename Number>
  static void on_number(void* item, Number value) {
    *static_cast<Item*>(item) = {Found, value};
  }

  template <Type Found, typename Length>
  static void on_string(void* item, cbor_data data, Length length) {
    *static_cast<Item*>(item) = {Found, length, reinterpret_cast<const char*>(data)};
  }
};

CborReader::Item CborReader::next(Type expected, std::string_view what) {
  cbor_callbacks callbacks = cbor_empty_callbacks;
  callbacks.uint8 = Item::on_number<Type::whole>;
  callbacks.uint16 = Item::on_number<Type::whole>;
  callbacks.uint32 = Item::on_number<Type::whole>;
  callbacks.uint64 = Item::on_number<Type::whole>;
  callbacks.array_start = Item::on_number<Type::list>;
  callbacks.map_start = Item::on_number<Type::map>;
  callbacks.string = Item::on_string<Type::text>;
  callbacks.byte_string = Item::on_string<Type::bytes>;

  Item item;
  const std::string_view rest = input_.substr(offset_);
  require(!rest.empty(), what);
  const auto result =
      cbor_stream_decode(reinterpret_cast<cbor_data>(rest.data()), rest.size(), &callbacks, &item);
  require(result.status == CBOR_DECODER_FINISHED && item.type == expected, what);
  // A length is checked against the bytes that are left, so callers can safely allocate that much.
  require(expected == Type::whole || item.number < rest.size(), what);
  offset_ += result.read;
  return item;
}

std::uint64_t CborReader::whole() { return next(Type::whole, "a whole number").number; }
std::size_t CborReader::list() { return next(Type::list, "a list").number; }
std::size_t CborReader::map() { return next(Type::map, "a map").number; }

std::string_view CborReader::text() {
  const Item item = next(Type::text, "text");
  require(is_utf8({item.content, item.number}), "UTF-8");
  return {item.content, item.number};
}

std::string_view CborReader::bytes() {
  const Item item = next(Type::bytes, "bytes");
  return {item.content, item.number};
}

CborReader& CborReader::record(std::size_t keys) {
  require(map() == keys, "a map with the documented keys");
  return *this;
}

CborReader& CborReader::key(std::string_view name) {
  if (text() != name) require(false, fmt::format("the key '{}'", name));
  return *this;
}

void CborReader::require(bool holds, std::string_view what) const {
  if (!holds)
    throw InputError(where_, fmt::format("the memory is damaged: expected {} near byte {}", what, offset_));
}

}  // namespace tapline
