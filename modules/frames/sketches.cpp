#include "modules/frames/sketches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modules/frames/closeness.hpp"

namespace tapline {
namespace {

constexpr int middle_level = 128;
constexpr std::size_t most_scanned = 32;
constexpr std::size_t per_detail = sizeof(kernels::Detail::words);

/// Each squared rest grows by this share of its frame's squared length. That adds at least this share of the
/// two lengths' product to a bound, which is far more than all the rounding of doubles and floats takes away.
constexpr double safety = 1e-5;

}  // namespace

std::size_t Sketches::sample_size(std::size_t pixels) {
  constexpr std::size_t most_pixels = 4U << 20U;
  return std::clamp<std::size_t>(most_pixels / pixels, 16, 1024);
}

Sketches::Sketches(std::span<const Row> sample, std::size_t pixels, Metric metric, std::size_t details)
    : pixels_(pixels),
      metric_(metric),
      basis_(sample, pixels, metric, most_scanned + details * per_detail),
      scanned_(basis_.is_learned() ? std::min(most_scanned, basis_.directions()) : basis_.directions()),
      details_((basis_.directions() - scanned_ + per_detail - 1) / per_detail),
      query_(1 + details_.size()) {
  steps_.fill(1e-9);
  for (const Row& row : sample) {
    const Projection projection = project(row, true);
    for (std::size_t at = 0; at < basis_.directions(); ++at)
      steps_[at] = std::max(steps_[at], std::abs(projection.coordinates[at]) / 127);
  }
}

double Sketches::Projection::energy(std::size_t first, std::size_t end) const {
  const double* all = coordinates.data();
  return std::transform_reduce(all + first, all + end, all + first, 0.0);
}

float Sketches::Projection::rest_after(std::size_t count) const {
  return static_cast<float>(std::sqrt(std::max(0.0, length * length * (1 + safety) - energy(0, count))));
}

Sketches::Projection Sketches::project(Row frame, bool as_row) const {
  const Closeness closeness(metric_, pixels_, frame.sums);
  const double scale = as_row ? closeness.exact_scale() : 1;
  Projection projection{basis_.project(frame, closeness.centre()), std::sqrt(closeness.energy()) * scale};
  for (double& coordinate : std::span(projection.coordinates.data(), basis_.directions()))
    coordinate *= scale;
  return projection;
}

std::size_t Sketches::start_of(std::size_t part) const {
  return part == 0 ? 0 : std::min(scanned_ + (part - 1) * per_detail, basis_.directions());
}

float Sketches::encode(const Projection& row, std::size_t part, std::uint32_t* words,
                       std::size_t stride) const {
  double lost = 0;
  for (std::size_t at = start_of(part), end = start_of(part + 1), byte = 0; at < end; ++at, ++byte) {
    const double coordinate = row.coordinates[at];
    const auto level = static_cast<int>(std::clamp(coordinate / steps_[at] + middle_level + 0.5, 0.0, 255.0));
    const double error = coordinate - (level - middle_level) * steps_[at];
    lost += error * error;
    words[byte / 4 * stride] |= static_cast<std::uint32_t>(level) << (8 * (byte % 4));
  }
  return static_cast<float>(std::sqrt(lost));
}

void Sketches::append(Row row) {
  const std::size_t words = scanned_ / 4;
  const std::size_t padded = kernels::in_whole_blocks(size_ + 1);
  words_.resize(padded * words);
  errors_.resize(padded);
  rests_.resize(padded);

  const Projection projection = project(row, true);
  errors_[size_] = encode(projection, 0, &words_[kernels::word_at(size_, 0, words)], kernels::block_rows);
  float rest = rests_[size_] = projection.rest_after(scanned_);
  for (std::size_t part = 1; part <= details_.size(); ++part) {
    kernels::Detail& detail = details_[part - 1].emplace_back();
    detail.error = encode(projection, part, detail.words.data(), 1);
    detail.rest_before = rest;
    detail.rest = rest = projection.rest_after(start_of(part + 1));
  }
  ++size_;
}

void Sketches::clear() {
  size_ = 0;
  words_.clear();
  for (auto& of_rows : details_) of_rows.clear();
}

void Sketches::prepare(Row query) {
  const Projection projection = project(query, false);
  weight_ = Closeness(metric_, pixels_, query.sums).centred_weight();
  for (std::size_t part = 0; part < query_.size(); ++part) {
    const std::size_t first = start_of(part);
    const std::size_t count = start_of(part + 1) - first;
    const auto per_level = [&](std::size_t at) {
      return projection.coordinates[first + at] * steps_[first + at];
    };
    // No factor passes 32,000, so 256 of them times a byte fit in 31 bits.
    double unit = 1e-20;
    for (std::size_t at = 0; at < count; ++at) unit = std::max(unit, std::abs(per_level(at)) / 32'000);

    kernels::SketchQuery& terms = query_[part];
    terms = {.words = count / 4,
             .unit = static_cast<float>(unit),
             .length = static_cast<float>(std::sqrt(projection.energy(first, first + count))),
             .rest_before = projection.rest_after(first),
             .rest = projection.rest_after(first + count)};
    for (std::size_t at = 0; at < count; ++at) {
      const auto factor = static_cast<std::int16_t>(per_level(at) / unit);
      (at % 2 == 0 ? terms.even : terms.odd)[at / 4] |= std::uint32_t{static_cast<std::uint16_t>(factor)}
                                                        << (at / 2 % 2 * 16);
      // The factor is short by less than 1, and a level is at most `middle_level` from the middle.
      terms.start += middle_level - middle_level * factor;
    }
  }
}

std::size_t Sketches::bound(kernels::Scan scan) const {
  scan.weight = weight_;
  return kernels::scan_sketches(scan, query_[0], {words_.data(), errors_.data(), rests_.data()});
}

void Sketches::refine(float least, kernels::Candidates& candidates) const {
  for (std::size_t detail = 0; detail < details_.size(); ++detail)
    kernels::refine(query_[detail + 1], details_[detail].data(), least, candidates);
}

}  // namespace tapline
