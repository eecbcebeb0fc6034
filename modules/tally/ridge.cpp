#include "modules/tally/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modules/core/heartbeat.hpp"
#include "modules/core/units.hpp"
#include "modules/parts/dense_kernels.hpp"

namespace tapline::tally {
namespace {

constexpr std::size_t vector_floats = 16;

/// Adds to column `target` of `sums`, from about the diagonal down, columns of `source` from `first` on, each
/// times `sign` and its own entry in row `target`. `factors` is room for one number for each.
void add_to_lower(Columns& sums, std::size_t target, const Columns& source, std::size_t first,
                  std::span<float> factors, float sign) {
  for (std::size_t term = 0; term < factors.size(); ++term)
    factors[term] = sign * source[first + term][target];
  const std::size_t top = target - target % vector_floats;
  kernels::add_columns(sums.padded(target).subspan(top), &source[first][top], source.stride(), factors);
}

/// The products of each pair of rows. Only the lower triangle is valid.
Columns gram(const Columns& matrix) {
  constexpr std::size_t cached_columns = 64;
  Columns products(matrix.rows(), matrix.rows());
  for (std::size_t first = 0; first < matrix.size(); first += cached_columns) {
    std::vector<float> factors(std::min(cached_columns, matrix.size() - first));
    for (std::size_t row = 0; row < matrix.rows(); ++row)
      add_to_lower(products, row, matrix, first, factors, 1);
    heartbeat();
  }
  return products;
}

/// The lower triangle L for which L L' is a Gram matrix with a ridge added to its diagonal.
class Cholesky {
 public:
  Cholesky(Columns products, float ridge) : lower_(std::move(products)) {
    std::vector<float> factors;
    for (std::size_t column = 0; column < lower_.size(); ++column, factors.emplace_back()) {
      add_to_lower(lower_, column, lower_, 0, factors, -1);
      const std::span<float> values = lower_[column];
      // Only rounding can take a pivot below the ridge.
      const float pivot = std::sqrt(std::max(values[column], 0.F) + ridge);
      std::ranges::fill(values.first(column), 0.F);
      for (float& value : values.subspan(column)) value /= pivot;
      values[column] = pivot;
      heartbeat();
    }
  }

  void solve(std::span<float> values) const {
    for (std::size_t at = 0; at < values.size(); ++at) {
      const float factor = -(values[at] /= lower_[at][at]);
      kernels::add_columns(values.subspan(at + 1), lower_[at].data() + at + 1, 0, {&factor, 1});
    }
    for (std::size_t at = values.size(); at-- > 0;)
      values[at] =
          (values[at] - kernels::dot(values.subspan(at + 1), lower_[at].data() + at + 1)) / lower_[at][at];
  }

  /// The diagonal of the inverse of L L'.
  std::vector<float> inverse_diagonal() const {
    Columns inverse_rows(lower_.size(), lower_.size());
    std::vector<float> diagonal(lower_.size());
    std::vector<float> factors;
    for (std::size_t row = 0; row < lower_.size(); ++row, factors.emplace_back()) {
      for (std::size_t at = 0; at < row; ++at) factors[at] = -lower_[at][row];
      const std::span<float> values =
          inverse_rows.padded(row).first(ceil_div(row + 1, vector_floats) * vector_floats);
      kernels::add_columns(values, inverse_rows[0].data(), inverse_rows.stride(), factors);
      values[row] = 1;
      for (std::size_t at = 0; at <= row; ++at) {
        values[at] /= lower_[row][row];
        diagonal[at] += values[at] * values[at];
      }
    }
    return diagonal;
  }

 private:
  Columns lower_;
};

/// The products of each column of `left` with each of `right`, which gives the result its columns.
Columns column_products(const Columns& left, const Columns& right) {
  Columns products(left.size(), right.size());
  for (std::size_t row = 0; row < left.size(); ++row) {
    for (std::size_t column = 0; column < right.size(); ++column)
      products[column][row] = kernels::dot(left.padded(row), right.padded(column).data());
    heartbeat();
  }
  return products;
}

Columns solved(const Cholesky& system, Columns sides) {
  for (std::size_t column = 0; column < sides.size(); ++column) {
    system.solve(sides[column]);
    heartbeat();
  }
  return sides;
}

}  // namespace

Columns::Columns(std::size_t rows, std::size_t columns)
    : rows_(rows),
      columns_(columns),
      stride_(ceil_div(rows, vector_floats) * vector_floats),
      values_(stride_ * columns) {}

Columns Columns::transposed() const {
  Columns result(columns_, rows_);
  for (std::size_t first = 0; first < rows_; first += vector_floats) {
    for (std::size_t column = 0; column < columns_; ++column) {
      for (std::size_t row = first; row < std::min(first + vector_floats, rows_); ++row)
        result[row][column] = (*this)[column][row];
    }
  }
  return result;
}

Columns Columns::with_rows(std::span<const std::size_t> rows) const {
  Columns result(rows.size(), columns_);
  for (std::size_t column = 0; column < columns_; ++column)
    std::ranges::transform(rows, result[column].begin(),
                           [&](std::size_t row) { return (*this)[column][row]; });
  return result;
}

Columns Columns::with_columns(std::span<const std::size_t> columns) const {
  Columns result(rows_, columns.size());
  for (std::size_t at = 0; at < columns.size(); ++at)
    std::ranges::copy((*this)[columns[at]], result[at].begin());
  return result;
}

std::vector<float> Columns::centre() {
  std::vector<float> means(columns_);
  for (std::size_t column = 0; column < columns_; ++column) {
    const std::span<float> values = (*this)[column];
    const auto mean =
        static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(rows_));
    for (float& value : values) value -= mean;
    means[column] = mean;
  }
  return means;
}

float mean_square(const Columns& features) {
  double sum = 0;
  for (std::size_t column = 0; column < features.size(); ++column)
    sum += kernels::dot(features.padded(column), features.padded(column).data());
  return sum > 0 ? static_cast<float>(sum / static_cast<double>(features.rows())) : 1;
}

Columns ridge_weights(const Columns& features, const Columns& targets, float penalty) {
  const float ridge = penalty * mean_square(features);
  // The two forms are equal. Each solves a system as large as the smaller side of `features`.
  if (features.rows() <= features.size())
    return column_products(features, solved({gram(features), ridge}, targets));
  return solved({gram(features.transposed()), ridge}, column_products(features, targets));
}

std::vector<double> leave_one_out_errors(const Columns& features, const Columns& targets,
                                         std::span<const float> penalties) {
  const float unit = mean_square(features);
  const auto examples = static_cast<float>(features.rows());
  // Centring leaves the constant direction empty. Filling it keeps the system well conditioned, and its known
  // share of the inverse is then taken out, which leaves the intercept free of any penalty.
  Columns products = gram(features);
  for (std::size_t column = 0; column < products.size(); ++column) {
    for (float& product : products[column]) product += unit;
  }
  std::vector<double> errors;
  for (const float penalty : penalties) {
    const Cholesky system{products, penalty * unit};
    const float constant_share = 1 / (examples * unit * (examples + penalty));
    const std::vector<float> diagonal = system.inverse_diagonal();
    const Columns duals = solved(system, targets);
    double sum = 0;
    for (std::size_t target = 0; target < duals.size(); ++target) {
      for (std::size_t example = 0; example < duals.rows(); ++example) {
        const double error = duals[target][example] / (diagonal[example] - constant_share);
        sum += error * error;
      }
    }
    errors.push_back(sum);
  }
  return errors;
}

}  // namespace tapline::tally
