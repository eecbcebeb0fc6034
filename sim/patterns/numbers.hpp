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
void drop_column(DecodedArray& array, std::size_t column, std::size_t columns);

/// The range of a file's values, which decides how they become pixels (docs/data.md).
class Extent {
 public:
  void add(const std::vector<double>& values);
  Scale scale() const;
  /// Whether no two values can become one pixel: they are whole numbers from 0 to 255, or there are only two.
  bool is_exact() const { return whole_ || only_ends_; }

 private:
  double low_ = 1e308;
  double high_ = -1e308;
  bool whole_ = true;
  bool only_ends_ = true;
};

/// Finds a few values, such as -9999 for "no reading", that lie so far out that scaling would leave
/// the others only a few pixel levels.
class OutlierFinder {
 public:
  /// A file that has outliers uses no more pixel levels than this.
  static constexpr std::size_t most_levels = 34;

  struct Outlier {
    double value = 0;  ///< The furthest out.
    std::uint64_t position = 0;
    Scale others;  ///< The range of the other values.
  };

  void add(const std::vector<double>& values);
  std::optional<Outlier> find() const;

 private:
  struct Value {
    double value = 0;
    std::uint64_t first_position = 0;
  };

  static std::span<const Value> without_outliers(std::span<const Value> values);

  std::vector<Value> ends_;  ///< The least and the greatest distinct values, in order.
  std::uint64_t count_ = 0;
};

/// Larger values would overflow as they are scaled.
constexpr double largest_value = 1e300;

}  // namespace tapline
