#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sim/patterns/array.hpp"

namespace tapline {

/// Replaces `values` with the numbers that `bytes` holds.
void decode_numbers(NumberType type, std::string_view bytes, std::vector<double>& values);

// These four work on an array that stores bytes while every number is a whole one from 0 to 255. After that
// it stores doubles, which take eight times the memory.
void append_number(DecodedArray& array, double value);
void append_numbers(DecodedArray& array, std::span<const double> values);
double number_at(const DecodedArray& array, std::size_t position);
/// One number from each row of `width`.
std::vector<double> column_of(const DecodedArray& array, std::size_t width, std::size_t column);
/// Of each row of `width` numbers, keeps those at `columns`, in that order. There are at most `width`.
void keep_columns(DecodedArray& array, std::size_t width, std::span<const std::size_t> columns);

bool are_whole(const std::vector<double>& values);

/// The range of some values, and their scale if they are pixels.
class Extent {
 public:
  void add(const std::vector<double>& values);
  Scale span() const { return {low_, high_}; }
  Scale scale() const;
  bool has_two_values() const { return only_ends_ && low_ < high_; }
  /// Whether no two values can become one pixel: they are whole numbers from 0 to 255, or there are only two.
  bool is_exact() const { return whole_ || only_ends_; }

 private:
  double low_ = 1e308;
  double high_ = -1e308;
  bool whole_ = true;
  bool only_ends_ = true;
};

/// Larger values would overflow as they are scaled.
constexpr double largest_value = 1e300;

}  // namespace tapline
