#include "modules/frames/basis.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

#include "modules/frames/closeness.hpp"
#include "modules/frames/search_kernels.hpp"

namespace tapline {
namespace {

constexpr int zero_level = 128;
/// Whether frames have structure is judged by this many components. More would fit any sample well.
constexpr Eigen::Index telling_components = 64;

/// A vector rounded to bytes, and padded with zeros as `multiply_block` wants it.
struct Rounded {
  explicit Rounded(std::size_t size) : length(size), words((size + 15) / 16 * 4) {}

  void assign(const float* values) {
    const float largest =
        Eigen::Map<const Eigen::ArrayXf>(values, static_cast<Eigen::Index>(length)).abs().maxCoeff();
    const float gain = largest > 1e-20F ? 127 / largest : 0;
    auto* bytes = reinterpret_cast<std::uint8_t*>(words.data());
    int sum = 0;
    for (std::size_t at = 0, end = length; at < end; ++at) {
      const auto level = static_cast<int>(zero_level + 0.5F + values[at] * gain);
      bytes[at] = static_cast<std::uint8_t>(level);
      sum += level;
    }
    frame = {bytes, {static_cast<std::uint64_t>(sum)}};
    step = largest / 127;
  }

  std::size_t length;
  std::vector<std::uint32_t> words;
  Row frame;
  double step = 0;
};

ByteVectors columns_of(const Eigen::MatrixXf& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.cols()), static_cast<std::size_t>(matrix.rows())};
}

/// The product of each column of `a` (down) with each column of `b` (across), with both rounded to bytes.
Eigen::MatrixXf products_of(const Eigen::MatrixXf& a, const Eigen::MatrixXf& b) {
  const ByteVectors vectors = columns_of(a);
  Rounded column(b.rows());
  Eigen::MatrixXf products(a.cols(), b.cols());
  for (Eigen::Index at = 0; at < b.cols(); ++at) {
    column.assign(b.col(at).data());
    vectors.multiply(column.frame, zero_level, column.step, 0, std::span(products.col(at).data(), a.cols()));
  }
  return products;
}

/// One column per frame, centred as the metric does, and of length 1.
Eigen::MatrixXf as_columns(std::span<const Row> sample, std::size_t pixels, Metric metric) {
  Eigen::MatrixXf columns(pixels, sample.size());
  float* value = columns.data();
  for (const Row& row : sample) {
    const Closeness closeness(metric, pixels, row.sums);
    const auto centre = static_cast<float>(closeness.centre());
    const auto gain = static_cast<float>(closeness.energy() > 0 ? 1 / std::sqrt(closeness.energy()) : 0);
    for (const std::uint8_t pixel : Pixels(row.pixels, pixels))
      *value++ = (static_cast<float>(pixel) - centre) * gain;
  }
  return columns;
}

/// Modified Gram-Schmidt. A column that nearly vanishes is far from orthogonal, so it gets a second pass.
void orthonormalise(Eigen::MatrixXf& columns) {
  for (Eigen::Index at = 0; at < columns.cols(); ++at) {
    for (int pass = 0; pass < 2; ++pass) {
      const float before = columns.col(at).norm();
      for (Eigen::Index earlier = 0; earlier < at; ++earlier)
        columns.col(at) -= columns.col(earlier).dot(columns.col(at)) * columns.col(earlier);
      const float after = columns.col(at).norm();
      columns.col(at) *= after > 1e-6F ? 1 / after : 0;
      if (after > 1e-3F * before) break;
    }
  }
}

struct Components {
  Eigen::MatrixXf directions;
  double share = 0;  ///< The share of the frames' squared length that the first `telling_components` hold.
};

/// Subspace iteration. Two rounds rule out nearly as many rows as the exact principal components would.
Components principal_components(const Eigen::MatrixXf& sample, Eigen::Index count) {
  const Eigen::MatrixXf by_pixel = sample.transpose();
  Eigen::MatrixXf directions(sample.rows(), count);
  for (Eigen::Index at = 0; at < count; ++at) directions.col(at) = sample.col(at * sample.cols() / count);
  Eigen::MatrixXf coordinates;
  for (int round = 0; round < 2; ++round) {
    coordinates = products_of(directions, sample).transpose();
    directions = products_of(coordinates, by_pixel).transpose();
    orthonormalise(directions);
  }
  return {std::move(directions), coordinates.leftCols(std::min(count, telling_components)).squaredNorm() /
                                     static_cast<double>(sample.cols())};
}

/// Rounding to bytes leaves the directions not quite orthonormal. This shortens them until projecting cannot
/// lengthen a vector. With unit lengths, their products are I + E, so they stretch a squared length by at
/// most 1 + |E|, and the norm |E| is at most the fourth root of the Frobenius norm of E^4.
ByteVectors without_stretch(const Eigen::MatrixXf& orthonormal) {
  ByteVectors directions = columns_of(orthonormal);
  Eigen::MatrixXf overlap = products_of(orthonormal, orthonormal);
  const Eigen::ArrayXf squares = overlap.diagonal();
  const Eigen::VectorXf gains = (squares > 0).select(squares.sqrt().inverse(), 0);
  overlap = gains.asDiagonal() * overlap * gains.asDiagonal();
  overlap.diagonal().setZero();
  for (int squaring = 0; squaring < 2; ++squaring) overlap = overlap * overlap;
  const double stretch = 1.0001 + 1.01 * std::pow(overlap.norm(), 0.25);
  for (Eigen::Index at = 0; at < gains.size(); ++at) directions.steps[at] *= gains[at] / std::sqrt(stretch);
  return directions;
}

}  // namespace

ByteVectors::ByteVectors(const float* values, std::size_t count, std::size_t size) : length(size) {
  Rounded vector(size);
  blocks = Blocks(vector.words.size());
  blocks.resize(count);
  for (std::size_t at = 0; at < count; ++at) {
    vector.assign(values + at * size);
    blocks.set(at, vector.words.data());
    sums.push_back(static_cast<double>(vector.frame.sums.pixels));
    steps.push_back(vector.step);
  }
}

void ByteVectors::multiply(Row frame, double centre, double scale, std::size_t first,
                           std::span<float> products) const {
  const double shift =
      zero_level * (static_cast<double>(frame.sums.pixels) - centre * static_cast<double>(length));
  PerRow<double> raw{};
  for (std::size_t done = 0; done < products.size(); done += block_rows, first += block_rows) {
    kernels::multiply_block(frame.pixels, blocks, first / block_rows, raw);
    for (std::size_t at = 0; at < std::min(block_rows, products.size() - done); ++at)
      products[done + at] =
          static_cast<float>((raw[at] - centre * sums[first + at] - shift) * steps[first + at] * scale);
  }
}

Basis::Basis(std::span<const Row> sample, std::size_t pixels, Metric metric, std::size_t most_components)
    : pixels_(pixels), count_(std::min(most_directions, pixels / 3) / 4 * 4) {
  const std::size_t components = std::min({most_components, count_, sample.size() / 2}) / 4 * 4;
  const auto [found, share] =
      principal_components(as_columns(sample, pixels, metric), static_cast<Eigen::Index>(components));
  if (share * static_cast<double>(pixels) < static_cast<double>(count_)) return;
  count_ = components;
  components_ = without_stretch(found);
}

void Basis::project(Row frame, double centre, double scale, std::size_t first,
                    std::span<float> coordinates) const {
  if (is_learned()) {
    components_.multiply(frame, centre, scale, first, coordinates);
    return;
  }
  const std::size_t spacing = pixels_ / count_;
  for (std::size_t at = 0; at < coordinates.size(); ++at)
    coordinates[at] = static_cast<float>((frame.pixels[(first + at) * spacing] - centre) * scale);
}

}  // namespace tapline
