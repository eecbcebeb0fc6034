#include "modules/frames/screen.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "modules/frames/sketches.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_runs = 64;
constexpr std::size_t fewest_rows_for_bits = 4;
/// Summing the query's runs costs about as much as reading this many rows.
constexpr std::size_t fewest_rows_for_runs = 48;

constexpr std::size_t fewest_rows_to_sketch = 512;
constexpr std::size_t fewest_pixels_to_sketch = 48;
/// A sketch scan first projects the query, which costs as much as reading 64 rows.
constexpr std::size_t fewest_rows_to_bound = 256;

/// Each detail of a sketch costs every query a projection, which only a table of this many rows repays.
constexpr std::array<std::size_t, 2> fewest_rows_for_detail{1'500, 20'000};

// Costs, in rows searched in full.
constexpr std::size_t cost_to_sample_a_row = 1000;
constexpr std::size_t cost_to_sketch_a_row = 30;

}  // namespace

Screen::Screen(std::size_t pixels, Metric metric)
    : pixels_(pixels), run_((pixels + most_runs - 1) / most_runs), metric_(metric) {}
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

bool Screen::prepare(Row query, Score threshold, std::size_t first) {
  const std::size_t count = size() - first;
  const bool as_bits = all_binary_ && query.sums.binary();
  if (as_bits || metric_ == Metric::manhattan) {
    if (count < (as_bits ? fewest_rows_for_bits : fewest_rows_for_runs)) return false;
    prepare_packed(query, threshold, as_bits);
  } else {
    consider_sketches(count);
    if (!sketches_ || count < fewest_rows_to_bound) return false;
    while (sketches_->size() < size()) sketches_->append(rows_[sketches_->size()]);
    sketches_->prepare(query);
    packed_query_.reset();
  }
  bounds_.resize(scales_.size());
  return true;
}

kernels::Scan Screen::scan_of(RowRange rows) {
  return {rows.first - rows.first % kernels::block_rows,
          kernels::in_whole_blocks(rows.end),
          scales_.data(),
          offsets_.data(),
          weight_,
          bounds_.data()};
}

std::size_t Screen::bound(RowRange rows) {
  const kernels::Scan scan = scan_of(rows);
  const std::size_t likeliest =
      packed_query_
          ? kernels::scan_packed(scan, *packed_query_, (packed_query_->bits ? bits_ : runs_).words.data())
          : sketches_->bound(scan);
  std::fill(scan.bounds + scan.first, scan.bounds + rows.first, kernels::no_chance);
  std::fill(scan.bounds + rows.end, scan.bounds + scan.end, kernels::no_chance);
  return std::clamp(likeliest, rows.first, rows.end - 1);
}

kernels::Candidates Screen::pick(RowRange rows, float least) {
  picked_rows_.resize(size());
  picked_bounds_.resize(picked_rows_.size());
  kernels::Candidates picked{picked_rows_.data(), picked_bounds_.data()};
  kernels::pick(scan_of(rows), least, picked);
  if (!packed_query_) sketches_->refine(least, picked);
  return picked;
}

void Screen::pack(Row frame, bool as_bits) {
  frame_words_.assign(1 + (pixels_ - 1) / (as_bits ? 32 : 4 * run_), 0);
  if (as_bits) {
    kernels::pack_bits(frame.pixels, pixels_, frame_words_.data());
    return;
  }
  const auto run = static_cast<std::uint32_t>(run_);
  for (std::size_t first = 0, byte = 0; first < pixels_; first += run, ++byte) {
    const std::uint32_t sum =
        std::accumulate(frame.pixels + first, frame.pixels + std::min(first + run, pixels_), run - 1);
    frame_words_[byte / 4] |= sum / run << (byte % 4 * 8);
  }
}

void Screen::prepare_packed(Row query, Score threshold, bool as_bits) {
  for (Packed& packed = as_bits ? bits_ : runs_; packed.rows < size(); ++packed.rows) {
    pack(rows_[packed.rows], as_bits);
    const std::size_t words = frame_words_.size();
    packed.words.resize(scales_.size() * words);
    for (std::size_t word = 0; word < words; ++word)
      packed.words[kernels::word_at(packed.rows, word, words)] = frame_words_[word];
  }
  pack(query, as_bits);
  const Closeness closeness(metric_, pixels_, query.sums);
  // Two runs overlap by no more than the smaller of their sums.
  const float unit = as_bits ? 255 * static_cast<float>(overlap_per_ink()) : static_cast<float>(run_);
  packed_query_ = {frame_words_, as_bits, unit, closeness.cutoff_for(threshold)};
  weight_ = closeness.weight();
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
  const std::size_t details =
      std::ranges::count_if(fewest_rows_for_detail, [&](std::size_t rows) { return size() >= rows; });
  sketches_ = std::make_unique<Sketches>(sample, pixels_, metric_, details);
  size_when_sketched_ = size();
  searched_since_ = 0;
}

}  // namespace tapline
