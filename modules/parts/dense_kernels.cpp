#include "modules/parts/dense_kernels.hpp"

#include <array>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/parts/dense_kernels.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapline::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A dot product keeps this many partial sums, however many of them a vector holds.
constexpr std::size_t partial_sums = 16;

template <typename Real, std::size_t Most = partial_sums>
using Tag = hn::CappedTag<Real, Most>;

float dot(std::span<const float> a, const float* b) {
  const Tag<float> tag;
  const std::size_t whole = a.size() - a.size() % partial_sums;
  std::array<float, partial_sums> sums{};
  for (std::size_t first = 0; first < partial_sums; first += Lanes(tag)) {
    auto sum = Zero(tag);
    for (std::size_t at = first; at < whole; at += partial_sums)
      sum = Add(sum, Mul(LoadU(tag, &a[at]), LoadU(tag, &b[at])));
    StoreU(sum, tag, &sums[first]);
  }
  float total = std::accumulate(sums.begin(), sums.end(), 0.F);
  for (std::size_t at = whole; at < a.size(); ++at) total += a[at] * b[at];
  return total;
}

/// The terms of a sum of columns: each column times its factor.
template <typename Real>
struct Terms {
  std::size_t count;
  const Real* columns;
  std::size_t column_stride;
  const Real* factors;
  std::size_t factor_stride;
};

/// Adds `Count` terms to the sums from `row` on, one vector at a time. Returns the first row left over.
template <std::size_t Count, typename Tag, typename Real>
HWY_INLINE std::size_t add_rows(Tag tag, std::size_t row, std::span<Real> sums, Terms<Real> terms,
                                std::size_t first) {
  if (row + Lanes(tag) > sums.size()) return row;
  const Real* columns = terms.columns + first * terms.column_stride;
  std::array<Real, Count> factors{};
#pragma GCC unroll 8
  for (std::size_t term = 0; term < Count; ++term)
    factors[term] = terms.factors[(first + term) * terms.factor_stride];
  for (; row + Lanes(tag) <= sums.size(); row += Lanes(tag)) {
    auto sum = LoadU(tag, &sums[row]);
#pragma GCC unroll 8
    for (std::size_t term = 0; term < Count; ++term)
      sum = Add(sum, Mul(Set(tag, factors[term]), LoadU(tag, columns + term * terms.column_stride + row)));
    StoreU(sum, tag, &sums[row]);
  }
  return row;
}

/// Takes `Count` terms at a time, which reads the weights nearly in order. Returns the first term left over.
template <std::size_t Count, typename Real>
HWY_INLINE std::size_t add_groups(std::size_t first, std::span<Real> sums, Terms<Real> terms) {
  for (; first + Count <= terms.count; first += Count) {
    const std::size_t row = add_rows<Count>(Tag<Real>(), 0, sums, terms, first);
    add_rows<Count>(Tag<Real, 1>(), row, sums, terms, first);
  }
  return first;
}

template <typename Real>
HWY_INLINE void add_terms(std::span<Real> sums, Terms<Real> terms) {
  add_groups<1>(add_groups<8>(0, sums, terms), sums, terms);
}

void add_columns(std::span<float> sums, const float* columns, std::size_t stride,
                 std::span<const float> factors) {
  add_terms(sums, {factors.size(), columns, stride, factors.data(), 1});
}

void add_product(std::span<float> matrix, std::size_t rows, std::span<const float> left, const float* right) {
  const std::size_t columns = matrix.size() / rows;
  const std::size_t terms = left.size() / rows;
  for (std::size_t column = 0; column < columns; ++column)
    add_terms(matrix.subspan(column * rows, rows), {terms, left.data(), rows, right + column, columns});
}

void add_scaled(std::span<double> sums, double scale, const double* values) {
  add_terms(sums, {1, values, 0, &scale, 0});
}

// The compiler vectorises the rest by itself, for each instruction set.

void divide(std::span<double> values, double divisor) {
  for (double& value : values) value /= divisor;
}

void add_to_mean(std::span<std::uint32_t> sums, const std::uint8_t* HWY_RESTRICT frame, std::uint32_t count,
                 std::uint8_t* HWY_RESTRICT mean) {
  // Vectors cannot divide integers. The extra quarter keeps each quotient much further from a whole number
  // than rounding can move it.
  const double start = 0.5 * count + 0.25;
  const double share = 1.0 / count;
  for (std::uint32_t& sum : sums) {
    sum += *frame++;
    *mean++ = static_cast<std::uint8_t>(static_cast<int>((sum + start) * share));
  }
}

HWY_INLINE int nearest_whole(double value, int top) {
  const double from_zero = value > 0 ? value : 0;
  return top - static_cast<int>(top + 0.5 - (from_zero < top ? from_zero : top));
}

void round_to_shades(std::span<std::uint8_t> pixels, const double* HWY_RESTRICT levels, unsigned shades) {
  const int top = static_cast<int>(shades) - 1;
  const double gap = 255.0 / top;
  if (shades == 2) {
    for (std::uint8_t& pixel : pixels) pixel = *levels++ > gap / 2 ? 255 : 0;
    return;
  }
  for (std::uint8_t& pixel : pixels)
    pixel = static_cast<std::uint8_t>(nearest_whole(nearest_whole(*levels++ / gap, top) * gap, 255));
}

}  // namespace
}  // namespace tapline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::kernels {

HWY_EXPORT(dot);
HWY_EXPORT(add_columns);
HWY_EXPORT(add_product);
HWY_EXPORT(add_scaled);
HWY_EXPORT(divide);
HWY_EXPORT(add_to_mean);
HWY_EXPORT(round_to_shades);

float dot(std::span<const float> a, const float* b) { return HWY_DYNAMIC_DISPATCH(dot)(a, b); }

void add_columns(std::span<float> sums, const float* columns, std::size_t stride,
                 std::span<const float> factors) {
  HWY_DYNAMIC_DISPATCH(add_columns)(sums, columns, stride, factors);
}

void add_product(std::span<float> matrix, std::size_t rows, std::span<const float> left, const float* right) {
  HWY_DYNAMIC_DISPATCH(add_product)(matrix, rows, left, right);
}

void add_scaled(std::span<double> sums, double scale, const double* values) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(sums, scale, values);
}

void divide(std::span<double> values, double divisor) { HWY_DYNAMIC_DISPATCH(divide)(values, divisor); }

void add_to_mean(std::span<std::uint32_t> sums, const std::uint8_t* frame, std::uint32_t count,
                 std::uint8_t* mean) {
  HWY_DYNAMIC_DISPATCH(add_to_mean)(sums, frame, count, mean);
}

void round_to_shades(std::span<std::uint8_t> pixels, const double* levels, unsigned shades) {
  HWY_DYNAMIC_DISPATCH(round_to_shades)(pixels, levels, shades);
}

}  // namespace tapline::kernels
#endif
