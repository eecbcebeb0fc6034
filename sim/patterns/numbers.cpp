#include "sim/patterns/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace tapline {
namespace {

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

void Extent::add(const std::vector<double>& values) {
  for (const double value : values) {
    if (value < low_ || value > high_) [[unlikely]] {
      low_ = std::min(low_, value);
      high_ = std::max(high_, value);
    }
  }
  whole_ = whole_ && low_ >= 0 && high_ <= 255 &&
           std::ranges::all_of(values, [](double value) { return value == static_cast<int>(value); });
}

std::optional<Patterns::Scaling> Extent::scaling() const {
  if (low_ >= 0 && high_ <= 1) return Patterns::Scaling{0, 1};
  if (whole_) return std::nullopt;
  if (low_ == high_) return Patterns::Scaling{std::min(low_, 0.0), std::max(high_, 0.0)};
  return Patterns::Scaling{low_, high_};
}

}  // namespace tapline
