#pragma once

#include <string_view>
#include <vector>

#include "sim/patterns/array.hpp"

namespace tapline {

/// Replaces `values` with the numbers that `bytes` holds.
void decode_numbers(NumberType type, std::string_view bytes, std::vector<double>& values);

/// What a file's values span, and so how they become pixels (docs/data.md).
class Extent {
 public:
  void add(const std::vector<double>& values);
  /// None if the values are pixels already.
  std::optional<Patterns::Scaling> scaling() const;

 private:
  double low_ = 1e308;
  double high_ = -1e308;
  bool whole_ = true;
};

/// Larger values would overflow as they are scaled.
constexpr double largest_value = 1e300;

}  // namespace tapline
