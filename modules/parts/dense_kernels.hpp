#pragma once

#include <cstdint>
#include <span>

/// Vector code for dense weights, levels and means. Each result is summed in one fixed order, with no fused
/// operation, so it is the same whichever instruction set Highway picks. Eigen's products are not: the order
/// of their sums depends on the CPU's caches and vector width.
namespace tapline::kernels {

float dot(std::span<const float> a, const float* b);

/// sums += column 0 x factors[0] + column 1 x factors[1] + ..., from the left. The columns start `stride`
/// apart.
void add_columns(std::span<float> sums, const float* columns, std::size_t stride,
                 std::span<const float> factors);

/// Adds the product of `left` and `right` to a matrix, one term after another. The matrix and `left` lie
/// column by column, with `rows` in each. `right` lies row by row, with a value for each column of the
/// matrix.
void add_product(std::span<float> matrix, std::size_t rows, std::span<const float> left, const float* right);

/// sums += scale x values
void add_scaled(std::span<double> sums, double scale, const double* values);

void divide(std::span<double> values, double divisor);

/// Adds a frame to the sums, which then hold `count` frames, and writes their mean, with halves up.
void add_to_mean(std::span<std::uint32_t> sums, const std::uint8_t* frame, std::uint32_t count,
                 std::uint8_t* mean);

/// The nearest of `shades` even shades from 0 to 255, halves down. Not a number gives 0.
void round_to_shades(std::span<std::uint8_t> pixels, const double* levels, unsigned shades);

}  // namespace tapline::kernels
