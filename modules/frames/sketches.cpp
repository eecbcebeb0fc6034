#include "modules/frames/sketches.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "modules/frames/closeness.hpp"

namespace tapline {
namespace {

constexpr int middle_level = 128;

/// Far more than all the rounding of doubles and floats in a bound, as a share of the lengths multiplied.
constexpr double safety = 1e-5;

}  // namespace

std::size_t Sketches::sample_size(std::size_t pixels) {
  constexpr std::size_t most_pixels = 4U << 20U;
  return std::clamp<std::size_t>(most_pixels / pixels, 16, 1024);
}

Sketches::Sketches(std::span<const Row> sample, std::size_t pixels, Metric metric)
    : pixels_(pixels), metric_(metric), basis_(sample, pixels, metric) {
  steps_.fill(1e-9);
  for (const Row& row : sample) {
    const Projection projection = project(row, true);
    for (std::size_t at = 0; at < basis_.directions(); ++at)
      steps_[at] = std::max(steps_[at], std::abs(projection.coordinates[at]) / 100);
  }
}

Sketches::Projection Sketches::project(Row frame, bool as_row) const {
  const Closeness closeness(metric_, pixels_, frame.sums);
  const double scale = as_row ? closeness.exact_scale() : 1;
  const double energy = closeness.energy() * scale * scale;
  Basis::Coordinates coordinates = basis_.project(frame, closeness.centre());
  double inside = 0;
  for (double& coordinate : std::span(coordinates.data(), basis_.directions())) {
    coordinate *= scale;
    inside += coordinate * coordinate;
  }
  return {coordinates, std::sqrt(energy), std::sqrt(std::max(0.0, energy * (1 + safety) - inside))};
}

void Sketches::append(Row row) {
  const std::size_t words = basis_.directions() / 4;
  const std::size_t padded = kernels::in_whole_blocks(size_ + 1);
  words_.resize(padded * words);
  errors_.resize(padded);
  rests_.resize(padded);

  const Projection projection = project(row, true);
  double lost = 0;
  for (std::size_t at = 0; at < basis_.directions(); ++at) {
    const double coordinate = projection.coordinates[at];
    const auto level = static_cast<int>(std::clamp(coordinate / steps_[at] + middle_level + 0.5, 0.0, 255.0));
    const double error = coordinate - (level - middle_level) * steps_[at];
    lost += error * error;
    words_[kernels::word_at(size_, at / 4, words)] |= static_cast<std::uint32_t>(level) << (8 * (at % 4));
  }
  errors_[size_] = static_cast<float>(std::sqrt(lost) + safety * projection.length);
  rests_[size_] = static_cast<float>(projection.rest);
  ++size_;
}

void Sketches::clear() {
  size_ = 0;
  words_.clear();
}

std::size_t Sketches::bound(Row query, kernels::Scan scan) const {
  Projection projection = project(query, false);
  // No factor passes 32,000, so 256 of them times a byte fit in 31 bits.
  double unit = 1e-20;
  for (std::size_t at = 0; at < basis_.directions(); ++at) {
    projection.coordinates[at] *= steps_[at];
    unit = std::max(unit, std::abs(projection.coordinates[at]) / 32'000);
  }
  std::array<std::uint32_t, Basis::most_directions / 2> factors{};
  std::int32_t start = 0;
  for (std::size_t at = 0; at < basis_.directions(); ++at) {
    const auto factor = static_cast<std::int16_t>(projection.coordinates[at] / unit);
    factors[at / 4 * 2 + at % 2] |= std::uint32_t{static_cast<std::uint16_t>(factor)} << (at / 2 % 2 * 16);
    // The factor is short by less than 1, and a level is at most `middle_level` from the middle.
    start += middle_level - middle_level * factor;
  }
  scan.weight = Closeness(metric_, pixels_, query.sums).centred_weight();
  return kernels::scan_sketches(scan,
                                {{factors.data(), basis_.directions() / 2},
                                 start,
                                 static_cast<float>(unit),
                                 static_cast<float>(projection.length),
                                 static_cast<float>(projection.rest)},
                                {words_.data(), errors_.data(), rests_.data()});
}

}  // namespace tapline
