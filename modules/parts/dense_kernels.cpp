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

HWY_INLINE float dot(std::span<const float> a, const float* b) {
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

void dots(std::span<float> products, const float* columns, std::span<const float> column) {
  for (std::size_t at = 0; at < products.size(); ++at)
    products[at] = dot(column, columns + at * column.size());
}

/// Adds `Count` columns to the sums from `row` on, a vector at a time. Returns the first row left over.
template <std::size_t Count, typename Tag, typename Real>
HWY_INLINE std::size_t add_rows(Tag tag, std::size_t row, std::span<Real> sums, const Real* columns,
                                const Real* factors) {
  std::array<hn::Vec<Tag>, Count> held;
#pragma GCC unroll 8
  for (std::size_t part = 0; part < Count; ++part) held[part] = Set(tag, factors[part]);
  for (; row + Lanes(tag) <= sums.size(); row += Lanes(tag)) {
    auto sum = LoadU(tag, &sums[row]);
#pragma GCC unroll 8
    for (std::size_t part = 0; part < Count; ++part)
      sum = Add(sum, Mul(held[part], LoadU(tag, columns + part * sums.size() + row)));
    StoreU(sum, tag, &sums[row]);
  }
  return row;
}

/// Takes `Count` columns at a time, which reads the weights nearly in order. Returns the first one left over.
template <std::size_t Count, typename Real>
HWY_INLINE std::size_t add_groups(std::size_t at, std::span<Real> sums, const Real* columns,
                                  std::span<const Real> factors) {
  for (; at + Count <= factors.size(); at += Count) {
    const Real* group = columns + at * sums.size();
    const std::size_t row = add_rows<Count>(Tag<Real>(), 0, sums, group, &factors[at]);
    add_rows<Count>(Tag<Real, 1>(), row, sums, group, &factors[at]);
  }
  return at;
}

template <typename Real>
HWY_INLINE void add_columns(std::span<Real> sums, const Real* columns, std::span<const Real> factors) {
  add_groups<1>(add_groups<8>(0, sums, columns, factors), sums, columns, factors);
}

void add_floats(std::span<float> sums, const float* columns, std::span<const float> factors) {
  add_columns(sums, columns, factors);
}

void add_doubles(std::span<double> sums, const double* columns, std::span<const double> factors) {
  add_columns(sums, columns, factors);
}

// The compiler vectorises the rest by itself, for each instruction set.

void add_outer(float* HWY_RESTRICT columns, std::span<const float> column, float scale,
               std::span<const float> factors) {
  for (const float factor : factors) {
    const float gain = scale * factor;
    for (const float value : column) *columns++ += gain * value;
  }
}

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

HWY_EXPORT(dots);
HWY_EXPORT(add_floats);
HWY_EXPORT(add_doubles);
HWY_EXPORT(add_outer);
HWY_EXPORT(divide);
HWY_EXPORT(add_to_mean);
HWY_EXPORT(round_to_shades);

void dots(std::span<float> products, const float* columns, std::span<const float> column) {
  HWY_DYNAMIC_DISPATCH(dots)(products, columns, column);
}

void add_columns(std::span<float> sums, const float* columns, std::span<const float> factors) {
  HWY_DYNAMIC_DISPATCH(add_floats)(sums, columns, factors);
}

void add_columns(std::span<double> sums, const double* columns, std::span<const double> factors) {
  HWY_DYNAMIC_DISPATCH(add_doubles)(sums, columns, factors);
}

void add_outer(float* columns, std::span<const float> column, float scale, std::span<const float> factors) {
  HWY_DYNAMIC_DISPATCH(add_outer)(columns, column, scale, factors);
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
