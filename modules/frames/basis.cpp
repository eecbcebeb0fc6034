#include "modules/frames/basis.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

#include "modules/frames/closeness.hpp"
#include "modules/frames/search_kernels.hpp"

namespace tapline {
namespace {

constexpr double zero_level = 128;
/// Whether frames have structure is judged by this many components. More would fit any sample well.
constexpr Eigen::Index telling_components = 64;

/// One column a frame, centred and of length 1.
Eigen::MatrixXf as_columns(std::span<const Row> sample, std::size_t pixels, Metric metric) {
  Eigen::MatrixXf columns(pixels, sample.size());
  float* value = columns.data();
  for (const Row& row : sample) {
    const Closeness closeness(metric, pixels, row.sums);
    const double centre = closeness.centre();
    const double gain = closeness.energy() > 0 ? 1 / std::sqrt(closeness.energy()) : 0;
    for (const std::uint8_t pixel : Pixels(row.pixels, pixels))
      *value++ = static_cast<float>((pixel - centre) * gain);
  }
  return columns;
}

/// Gram-Schmidt, twice over, since once leaves nearly parallel columns far from orthogonal.
void orthonormalise(Eigen::MatrixXf& columns) {
  for (Eigen::Index at = 0; at < columns.cols(); ++at) {
    for (int pass = 0; pass < 2; ++pass) {
      for (Eigen::Index earlier = 0; earlier < at; ++earlier)
        columns.col(at) -= columns.col(earlier).dot(columns.col(at)) * columns.col(earlier);
      const float length = columns.col(at).norm();
      columns.col(at) *= length > 1e-6F ? 1 / length : 0;
    }
  }
}

struct Components {
  Eigen::MatrixXf directions;
  double share = 0;  ///< Of the frames' squared length, in the first `telling_components`.
};

/// Subspace iteration. Two rounds prune nearly as well as the exact principal components.
Components principal_components(const Eigen::MatrixXf& frames, Eigen::Index count) {
  Eigen::MatrixXf directions(frames.rows(), count);
  for (Eigen::Index at = 0; at < count; ++at) directions.col(at) = frames.col(at * frames.cols() / count);
  Eigen::MatrixXf coordinates;
  for (int round = 0; round < 2; ++round) {
    coordinates.noalias() = frames.transpose() * directions;
    directions.noalias() = frames * coordinates;
    orthonormalise(directions);
  }
  return {std::move(directions), coordinates.leftCols(std::min(count, telling_components)).squaredNorm() /
                                     static_cast<double>(frames.cols())};
}

}  // namespace

Basis::Basis(std::span<const Row> sample, std::size_t pixels, Metric metric, std::size_t most_components)
    : pixels_(pixels), count_(std::min(most_directions, pixels / 3) / 4 * 4) {
  const std::size_t components = std::min({most_components, pixels / 6, sample.size() / 2}) / 4 * 4;
  const auto [found, share] =
      principal_components(as_columns(sample, pixels, metric), static_cast<Eigen::Index>(components));
  if (share * static_cast<double>(pixels) < static_cast<double>(count_)) return;

  count_ = components;
  for (Eigen::Index at = 0; at < found.cols(); ++at) {
    const double largest = found.col(at).cwiseAbs().maxCoeff();
    const double gain = largest > 0 ? 127 / largest : 0;
    Direction& direction = directions_.emplace_back();
    for (const float value : std::span(found.col(at).data(), pixels)) {
      direction.pixels.push_back(static_cast<std::uint8_t>(zero_level + 0.5 + value * gain));
      direction.sum += direction.pixels.back();
    }
    direction.pixels.resize(pixels + kernels::overrun);
  }
  set_gains();
}

// Rounding to bytes leaves the directions slightly oblique. With unit lengths, their products are I + E, so
// they stretch a squared length by at most 1 + |E|, and the norm |E| is at most the fourth root of E^4's
// Frobenius norm.
void Basis::set_gains() {
  for (Direction& direction : directions_) direction.gain = 1;
  std::vector<Coordinates> products;
  products.reserve(directions());
  for (const Direction& direction : directions_)
    products.push_back(
        project({direction.pixels.data(), {static_cast<std::uint64_t>(direction.sum)}}, zero_level));
  for (std::size_t at = 0; at < directions(); ++at)
    directions_[at].gain = products[at][at] > 0 ? 1 / std::sqrt(products[at][at]) : 0;

  Eigen::MatrixXf overlap(directions(), directions());
  float* value = overlap.data();
  for (std::size_t a = 0; a < directions(); ++a) {
    for (std::size_t b = 0; b < directions(); ++b)
      *value++ = a == b ? 0 : static_cast<float>(products[a][b] * directions_[a].gain * directions_[b].gain);
  }
  overlap = overlap * overlap;
  overlap = overlap * overlap;
  const double stretch = 1.0001 + 1.01 * std::pow(overlap.norm(), 0.25);
  for (Direction& direction : directions_) direction.gain /= std::sqrt(stretch);
}

Basis::Coordinates Basis::project(Row frame, double centre) const {
  Coordinates coordinates{};
  if (directions_.empty()) {
    const std::size_t spacing = pixels_ / count_;
    for (std::size_t at = 0; at < count_; ++at) coordinates[at] = frame.pixels[at * spacing] - centre;
    return coordinates;
  }
  std::array<const std::uint8_t*, most_directions> rows{};
  for (std::size_t at = 0; at < directions(); ++at) rows[at] = directions_[at].pixels.data();
  std::array<std::uint64_t, most_directions> products{};
  kernels::multiply(frame.pixels, {rows.data(), directions()}, pixels_, products.data());

  const double shift =
      zero_level * (static_cast<double>(frame.sums.pixels) - centre * static_cast<double>(pixels_));
  for (std::size_t at = 0; at < directions(); ++at) {
    const Direction& direction = directions_[at];
    coordinates[at] = (static_cast<double>(products[at]) - centre * direction.sum - shift) * direction.gain;
  }
  return coordinates;
}

}  // namespace tapline
