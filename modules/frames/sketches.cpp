#include "modules/frames/sketches.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace tapline {
namespace {

constexpr int middle_level = 128;
/// Where each part ends, in a learned basis. Any other basis has two equal parts.
constexpr std::array<std::size_t, 9> part_ends{16, 32, 64, 96, 128, 160, 192, 224, Basis::most_directions};

/// Each squared rest grows by this share of its frame's squared length. That adds at least this share of the
/// two lengths' product to a bound, which is several times what the rounding of floats can take away.
constexpr double safety = 5e-5;

float length_of(const float* values, std::size_t count) {
  return std::sqrt(std::transform_reduce(values, values + count, values, 0.0F));
}

float rest_from(float energy_left) { return std::sqrt(std::max(0.0F, energy_left)); }

/// The upper 16 bits of a float that is not negative, rounded up.
std::uint32_t upper_half(float value) { return (std::bit_cast<std::uint32_t>(value) + 0xffffU) >> 16U; }

/// A row with the coordinates of its first part.
struct Point {
  std::array<std::uint8_t, part_ends[0]> levels{};
  std::uint32_t row = 0;
};

/// The order of a k-d tree: splits the points in half along the direction in which they vary most, then does
/// the same to each half, until a half is one block.
void split(std::span<Point> points, const float* steps) {
  if (points.size() <= block_rows) return;
  std::array<int, part_ends[0]> sums{};
  std::array<int, part_ends[0]> squares{};
  int count = 0;
  for (std::size_t at = 0; at < points.size(); at += 1 + points.size() / 64, ++count) {
    for (std::size_t axis = 0; axis < sums.size(); ++axis) {
      sums[axis] += points[at].levels[axis];
      squares[axis] += points[at].levels[axis] * points[at].levels[axis];
    }
  }
  std::array<float, part_ends[0]> spreads{};
  for (std::size_t axis = 0; axis < sums.size(); ++axis)
    spreads[axis] =
        static_cast<float>(count * squares[axis] - sums[axis] * sums[axis]) * steps[axis] * steps[axis];
  const std::size_t widest = std::ranges::max_element(spreads) - spreads.begin();

  const std::size_t half = blocks_for(points.size()) / 2 * block_rows;
  std::ranges::nth_element(points, points.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const Point& point) { return point.levels[widest]; });
  split(points.first(half), steps);
  split(points.subspan(half), steps);
}

}  // namespace

std::size_t Sketches::sample_size(std::size_t pixels) {
  constexpr std::size_t most_pixels = 4U << 20U;
  return std::clamp<std::size_t>(most_pixels / pixels, 16, 1024);
}

Sketches::Sketches(std::span<const Row> sample, std::size_t pixels, Metric metric,
                   std::size_t most_directions)
    : pixels_(pixels), metric_(metric), basis_(sample, pixels, metric, most_directions) {
  const std::size_t half = (basis_.directions() + 7) / 8 * 4;
  for (std::size_t first = 0; first < basis_.directions(); first += parts_.back().count) {
    const std::size_t end = basis_.is_learned() ? part_ends[parts()] : first + half;
    const std::size_t count = std::min(end, basis_.directions()) - first;
    const bool has_offset = first > 0 || metric == Metric::euclidean;
    parts_.push_back({first, count, Blocks(count / 4 + (has_offset ? 2 : 1)), {}});
  }
  steps_.fill(1e-9F);
  for (const Row& row : sample) {
    Projection projection = start_projection(row, true);
    for (const Part& part : parts_) project_part(projection, &coordinates_[part.first]);
    for (std::size_t at = 0; at < steps_.size(); ++at)
      steps_[at] = std::max(steps_[at], std::abs(coordinates_[at]) / 127);
  }
}

Sketches::Projection Sketches::start_projection(Row frame, bool as_row) const {
  const Closeness closeness(metric_, pixels_, frame.sums);
  const double scale = as_row ? closeness.exact_scale() : 1;
  return {frame, closeness.centre(), scale,
          static_cast<float>(closeness.energy() * scale * scale * (1 + safety))};
}

float Sketches::project_part(Projection& projection, float* coordinates) const {
  const Part& part = parts_[projection.parts_done++];
  basis_.project(projection.frame, projection.centre, projection.scale, part.first,
                 {coordinates, part.count});
  const float length = length_of(coordinates, part.count);
  projection.energy_left -= length * length;
  return length;
}

void Sketches::resize(std::size_t rows) {
  for (Part& part : parts_) part.rows.resize(rows);
}

void Sketches::set(std::size_t row, Row frame) {
  Projection projection = start_projection(frame, true);
  // A later part takes back the product of the rests that the part before it added.
  auto offset = std::bit_cast<std::uint32_t>(Closeness(metric_, pixels_, frame.sums).offset());
  std::array<std::uint32_t, Basis::most_directions / 4 + 2> words{};
  std::array<std::uint8_t, Basis::most_directions> levels{};
  for (Part& part : parts_) {
    project_part(projection, coordinates_.data());
    const float* steps = &steps_[part.first];
    for (std::size_t at = 0; at < part.count; ++at) {
      const auto level = static_cast<int>(
          std::min(std::max(coordinates_[at] / steps[at] + middle_level + 0.5F, 0.0F), 255.0F));
      levels[at] = static_cast<std::uint8_t>(level);
      coordinates_[at] -= static_cast<float>(level - middle_level) * steps[at];
    }
    const std::uint32_t rest = upper_half(rest_from(projection.energy_left)) << 16U;
    std::memcpy(words.data(), levels.data(), part.count);
    words[part.count / 4] = rest | upper_half(length_of(coordinates_.data(), part.count));
    words[part.count / 4 + 1] = std::exchange(offset, rest);
    part.rows.set(row, words.data());
  }
}

std::vector<std::uint32_t> Sketches::similar_rows_together() const {
  std::vector<Point> points(size());
  for (std::uint32_t row = 0; row < size(); ++row) {
    points[row].row = row;
    for (std::size_t word = 0; word < part_ends[0] / 4; ++word)
      std::memcpy(&points[row].levels[4 * word],
                  &parts_[0].rows.block(row / block_rows)[word][row % block_rows], 4);
  }
  split(points, steps_.data());
  std::vector<std::uint32_t> order(size());
  std::ranges::transform(points, order.begin(), &Point::row);
  return order;
}

void Sketches::reorder(std::span<const std::uint32_t> order) {
  for (Part& part : parts_) part.rows.reorder(order);
}

void Sketches::prepare(Row query) {
  query_ = start_projection(query, false);
  prepare_next_part();
}

void Sketches::prepare_next_part() {
  Part& part = parts_[query_.parts_done];
  kernels::SketchQuery& terms = part.query;
  terms.words = part.count / 4;
  if (part.first == 0) {
    terms.weight = metric_ == Metric::euclidean ? 1 : 0;
  } else {
    terms.weight = rest_from(query_.energy_left);
  }
  terms.length = project_part(query_, coordinates_.data());
  terms.rest = rest_from(query_.energy_left);

  float largest = 1e-15F;
  for (std::size_t at = 0; at < part.count; ++at) {
    coordinates_[at] *= steps_[part.first + at];
    largest = std::max(largest, std::abs(coordinates_[at]));
  }
  // No factor passes 32,000, so 256 of them times a byte fit in 31 bits.
  terms.unit = largest / 32'000;
  int sum = 0;
  for (std::size_t at = 0; at < part.count; ++at) {
    terms.factors[at] = static_cast<std::int16_t>(coordinates_[at] / terms.unit);
    sum += terms.factors[at];
  }
  // Rounding moved each factor by less than 1, and a level is at most `middle_level` from the middle.
  terms.start = middle_level * (static_cast<int>(part.count) - sum);
}

std::size_t Sketches::bound(const kernels::Scan& scan) const {
  return kernels::scan_sketches(scan, parts_[0].query, parts_[0].rows);
}

bool Sketches::worth_refining(std::size_t part, std::size_t rows) const {
  // Each direction costs the query one product, as reading a row does.
  return part < parts() && rows > parts_[part].count;
}

std::size_t Sketches::refine(std::size_t part, float least, kernels::Survivors& survivors) {
  if (part == query_.parts_done) prepare_next_part();
  return kernels::refine(parts_[part].query, parts_[part].rows, least, survivors);
}

}  // namespace tapline
