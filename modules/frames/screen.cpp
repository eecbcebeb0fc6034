#include "modules/frames/screen.hpp"

#include <algorithm>
#include <limits>

#include "modules/frames/sketches.hpp"

namespace tapline {
namespace {

constexpr std::size_t fewest_rows_to_sketch = 512;
constexpr std::size_t fewest_pixels_to_sketch = 48;
/// A sketch scan first projects the query, which costs as much as reading 64 rows.
constexpr std::size_t fewest_rows_to_bound = 256;

// Costs, in rows searched in full.
constexpr std::size_t cost_to_sample_a_row = 1000;
constexpr std::size_t cost_to_sketch_a_row = 30;

}  // namespace

Screen::Screen(std::size_t pixels, Metric metric) : pixels_(pixels), metric_(metric) {}
Screen::~Screen() = default;

void Screen::append(Row row) {
  const Closeness terms(metric_, pixels_, row.sums);
  scales_.resize(kernels::in_whole_blocks(size() + 1));
  offsets_.resize(scales_.size());
  scales_[size()] = terms.scale();
  offsets_[size()] = terms.offset();
  rows_.push_back(row);
  all_binary_ = all_binary_ && row.sums.binary();
}

void Screen::inherit(const Screen& other) {
  size_when_sketched_ = other.size_when_sketched_;
  searched_since_ = other.searched_since_;
  if (!other.sketches_) return;
  sketches_ = std::make_unique<Sketches>(*other.sketches_);
  sketches_->clear();
}

std::optional<Screen::Bounds> Screen::bound(Row query, std::size_t first) {
  const std::size_t count = size() - first;
  const bool by_bits = all_binary_ && query.sums.binary();
  if (!by_bits && metric_ != Metric::manhattan) consider_sketches(count);
  if (by_bits ? count < 4 : !sketches_ || count < fewest_rows_to_bound) return std::nullopt;

  bounds_.resize(scales_.size());
  const kernels::Scan scan{first - first % kernels::block_rows,
                           bounds_.size(),
                           scales_.data(),
                           offsets_.data(),
                           Closeness(metric_, pixels_, query.sums).weight(),
                           bounds_.data()};
  const std::size_t likeliest = by_bits ? bound_by_bits(query, scan) : bound_by_sketches(query, scan);
  constexpr float never = -std::numeric_limits<float>::infinity();
  std::fill(scan.bounds + scan.first, scan.bounds + first, never);
  std::fill(scan.bounds + size(), scan.bounds + scan.end, never);
  return Bounds{scan.bounds, std::clamp(likeliest, first, size() - 1)};
}

std::size_t Screen::bound_by_bits(Row query, const kernels::Scan& scan) {
  const std::size_t words = (pixels_ + 31) / 32;
  frame_bits_.resize(words);
  bits_.resize(scan.end * words);
  for (; packed_ < size(); ++packed_) {
    kernels::pack_bits(rows_[packed_].pixels, pixels_, frame_bits_.data());
    for (std::size_t word = 0; word < words; ++word)
      bits_[kernels::word_at(packed_, word, words)] = frame_bits_[word];
  }
  kernels::pack_bits(query.pixels, pixels_, frame_bits_.data());
  return kernels::scan_bits(scan, frame_bits_, bits_.data(), metric_ == Metric::manhattan ? 255 : 255 * 255);
}

std::size_t Screen::bound_by_sketches(Row query, const kernels::Scan& scan) {
  while (sketches_->size() < size()) sketches_->append(rows_[sketches_->size()]);
  return sketches_->bound(query, scan);
}

void Screen::consider_sketches(std::size_t rows_to_search) {
  // A basis is learned again when most rows are newer than it is.
  if (pixels_ < fewest_pixels_to_sketch || size() < std::max(fewest_rows_to_sketch, 4 * size_when_sketched_))
    return;
  const std::size_t count = std::min(size(), Sketches::sample_size(pixels_));
  searched_since_ += rows_to_search;
  if (searched_since_ < count * cost_to_sample_a_row + size() * cost_to_sketch_a_row) return;

  std::vector<Row> sample(count);
  for (std::size_t at = 0; at < count; ++at) sample[at] = rows_[at * size() / count];
  sketches_ = std::make_unique<Sketches>(sample, pixels_, metric_);
  size_when_sketched_ = size();
  searched_since_ = 0;
}

}  // namespace tapline
