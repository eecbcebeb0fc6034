#pragma once

#include <cstdint>
#include <span>

/// The vector code of dense weights, levels and means. Each result is summed in one fixed order, with no
/// fused operation, so it is the same whichever instruction set Highway picks. Eigen's products are not: they
/// order their sums by the CPU's caches and vector width.
namespace tapline::kernels {

/// Of `column` with each of `columns`, which lie end to end.
void dots(std::span<float> products, const float* columns, std::span<const float> column);

/// sums += columns[0] x factors[0] + ..., from the left.
void add_columns(std::span<float> sums, const float* columns, std::span<const float> factors);
void add_columns(std::span<double> sums, const double* columns, std::span<const double> factors);

/// columns[j] += (scale x factors[j]) x column
void add_outer(float* columns, std::span<const float> column, float scale, std::span<const float> factors);

void divide(std::span<double> values, double divisor);

/// Adds a frame to the sums, which then hold `count` frames, and writes their mean, with halves up.
void add_to_mean(std::span<std::uint32_t> sums, const std::uint8_t* frame, std::uint32_t count,
                 std::uint8_t* mean);

/// The nearest of `shades` even shades from 0 to 255, halves down. Not a number gives 0.
void round_to_shades(std::span<std::uint8_t> pixels, const double* levels, unsigned shades);

}  // namespace tapline::kernels
