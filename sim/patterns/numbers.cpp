#include "sim/patterns/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace tapline {
namespace {

/// Values that span fewer of the 256 levels than this count as flattened.
constexpr double least_levels = 16;

/// IEEE 754 binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = (exponent == 0 ? 2 * fraction : 1024 + fraction) * 0x1p-25 * (1U << exponent);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >> 15 == 0 ? size : -size;
  }
};

template <typename Number>
void decode_as(std::string_view bytes, std::endian order, std::vector<double>& values) {
  values.resize(bytes.size() / sizeof(Number));
  const auto decode = [&](auto arrange) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::array<char, sizeof(Number)> raw{};
      std::memcpy(raw.data(), &bytes[i * sizeof(Number)], sizeof(Number));
      arrange(raw);
      values[i] = static_cast<double>(std::bit_cast<Number>(raw));
    }
  };
  if (order == std::endian::native) {
    decode([](auto&) {});
  } else {
    decode([](auto& raw) { std::reverse(raw.begin(), raw.end()); });
  }
}

template <typename... Numbers>
void decode_by_width(NumberType type, std::string_view bytes, std::vector<double>& values) {
  ((sizeof(Numbers) == type.bytes ? decode_as<Numbers>(bytes, type.order, values) : void()), ...);
}

}  // namespace

void decode_numbers(NumberType type, std::string_view bytes, std::vector<double>& values) {
  if (type.kind == 'u') {
    decode_by_width<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type, bytes, values);
  } else if (type.kind == 'i') {
    decode_by_width<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type, bytes, values);
  } else {
    decode_by_width<Half, float, double>(type, bytes, values);
  }
}

void append_number(DecodedArray& array, double value) {
  const auto append_double = [&](double wide) {
    array.bytes.append(std::bit_cast<std::array<char, sizeof wide>>(wide).data(), sizeof wide);
  };
  if (array.layout.type.bytes == 1) {
    if (value >= 0 && value <= 255 && value == static_cast<int>(value)) {
      array.bytes.push_back(static_cast<char>(static_cast<int>(value)));
      return;
    }
    array.layout.type = {'f', sizeof value};
    for (const char byte : std::exchange(array.bytes, {})) append_double(static_cast<std::uint8_t>(byte));
  }
  append_double(value);
}

void append_numbers(DecodedArray& array, std::span<const double> values) {
  for (; !values.empty() && array.layout.type.bytes == 1; values = values.subspan(1))
    append_number(array, values.front());
  array.bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

double number_at(const DecodedArray& array, std::size_t position) {
  if (array.layout.type.bytes == 1) return static_cast<std::uint8_t>(array.bytes[position]);
  double value = 0;
  std::memcpy(&value, &array.bytes[position * sizeof value], sizeof value);
  return value;
}

std::vector<double> column_of(const DecodedArray& array, std::size_t width, std::size_t column) {
  const std::size_t size = array.layout.type.bytes;
  std::string bytes;
  for (std::size_t at = column * size; at < array.bytes.size(); at += width * size)
    bytes.append(array.bytes, at, size);
  std::vector<double> values;
  decode_numbers(array.layout.type, bytes, values);
  return values;
}

void keep_columns(DecodedArray& array, std::size_t width, std::span<const std::size_t> columns) {
  const std::size_t bytes = array.layout.type.bytes;
  std::size_t kept = 0;
  std::string row;
  for (std::size_t from = 0; from < array.bytes.size(); from += width * bytes) {
    row.assign(array.bytes, from, width * bytes);
    for (const std::size_t column : columns) kept += row.copy(&array.bytes[kept], bytes, column * bytes);
  }
  array.bytes.resize(kept);
}

bool are_whole(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
}

void Extent::add(const std::vector<double>& values) {
  const Scale before{low_, high_};
  for (const double value : values) {
    if (value < low_ || value > high_) [[unlikely]] {
      low_ = std::min(low_, value);
      high_ = std::max(high_, value);
    }
  }
  const auto is_end = [&](double value) { return std::min(value - low_, high_ - value) == 0; };
  only_ends_ = only_ends_ && (before.low > before.high || (is_end(before.low) && is_end(before.high))) &&
               std::ranges::all_of(values, is_end);
  whole_ = whole_ && low_ >= 0 && high_ <= 255 &&
           std::ranges::all_of(values, [](double value) { return value == static_cast<int>(value); });
}

Scale Extent::scale() const {
  const bool is_faint = low_ < high_ && (high_ - low_) * 256 < least_levels;
  if (low_ >= 0 && high_ <= 1 && !is_faint) return {0, 1};
  if (whole_) return {};
  if (low_ == high_) return {std::min(low_, 0.0), std::max(high_, 0.0)};
  return {low_, high_};
}

}  // namespace tapline
