#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace tapline {

/// SplitMix64, started from a list of keys. It is cheap to start, so each frame has a stream of its own, and
/// its draws are the same with every compiler and library.
class Random {
 public:
  Random(std::initializer_list<std::uint64_t> keys) {
    for (const std::uint64_t key : keys) state_ = next() ^ key;
  }

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  /// From 0 to `bound` - 1.
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64U);
  }

  /// From 0 up to but not including 1.
  double unit() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

 private:
  std::uint64_t state_ = 0;
};

/// A name as a key for `Random`.
inline std::uint64_t text_key(std::string_view text) {
  std::uint64_t key = text.size();
  for (const char letter : text) key = Random{key, static_cast<unsigned char>(letter)}.next();
  return key;
}

}  // namespace tapline
