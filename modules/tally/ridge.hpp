#pragma once

#include <cstddef>
#include <span>
#include <vector>

/// Ridge regression, on the kernels that give the same result on every CPU.
namespace tapline::tally {

/// A matrix, column by column. Zeros pad each column to whole vectors.
class Columns {
 public:
  Columns(std::size_t rows, std::size_t columns);

  std::size_t rows() const { return rows_; }
  std::size_t size() const { return columns_; }
  std::size_t stride() const { return stride_; }
  std::span<float> operator[](std::size_t column) { return {&values_[column * stride_], rows_}; }
  std::span<const float> operator[](std::size_t column) const { return {&values_[column * stride_], rows_}; }
  std::span<float> padded(std::size_t column) { return {&values_[column * stride_], stride_}; }
  std::span<const float> padded(std::size_t column) const { return {&values_[column * stride_], stride_}; }

  Columns transposed() const;
  Columns with_rows(std::span<const std::size_t> rows) const;
  Columns with_columns(std::span<const std::size_t> columns) const;
  /// Subtracts each column's mean, and returns the means.
  std::vector<float> centre();

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::size_t stride_;
  std::vector<float> values_;
};

// `features` and `targets` have a row for each example, and centred columns. A penalty is in units of
// `mean_square(features)`, so that it does not depend on their number or size.

/// The mean over the examples of the sum of their squared features, or 1 if that is 0.
float mean_square(const Columns& features);
/// A column of weights for each target.
Columns ridge_weights(const Columns& features, const Columns& targets, float penalty);
/// The squared errors of each example as predicted from all the others, summed, for each penalty. The time
/// grows with the cube of the examples.
std::vector<double> leave_one_out_errors(const Columns& features, const Columns& targets,
                                         std::span<const float> penalties);

}  // namespace tapline::tally
