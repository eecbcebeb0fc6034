#include "modules/frames/screen.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "modules/frames/sketches.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_runs = 64;
/// A packed row ends with its scale and its offset.
constexpr std::size_t packed_terms = 2;

constexpr std::size_t fewest_rows_for_bits = 4;
/// Summing the query's runs costs about as much as reading this many rows.
constexpr std::size_t fewest_rows_for_runs = 48;
/// A search by sketches first projects the query, which costs as much as reading about 100 rows.
constexpr std::size_t fewest_rows_for_sketches = 256;
constexpr std::size_t fewest_rows_to_learn_from = 512;
constexpr std::size_t fewest_pixels_to_sketch = 48;

// Sketches cost about as much as reading this many rows in full, per row sampled and per row sketched.
constexpr std::size_t reads_per_sampled_row = 400;
constexpr std::size_t reads_per_sketched_row = 60;

constexpr std::size_t fewest_rows_to_sort = 512;
/// Sorting costs about as much as scanning every row this many times.
constexpr std::size_t scans_per_sort = 300;

/// More directions make bounds tighter, but each costs every row a product. Larger tables repay more of them.
std::size_t directions_for(std::size_t rows) {
  if (rows < 1'500) return 64;
  if (rows < 5'000) return 96;
  return rows < 20'000 ? 160 : Basis::most_directions;
}

}  // namespace

Screen::Screen(std::size_t pixels, Metric metric)
    : pixels_(pixels),
      run_((pixels + most_runs - 1) / most_runs),
      metric_(metric),
      bits_(1 + (pixels - 1) / 32 + packed_terms),
      runs_(1 + (pixels - 1) / (4 * run_) + packed_terms) {}
Screen::~Screen() = default;

void Screen::append(Row row) {
  const Closeness terms(metric_, pixels_, row.sums);
  rows_.push_back({row, terms.scale(), terms.offset()});
  all_binary_ = all_binary_ && row.sums.binary();
}

void Screen::inherit(const Screen& other) {
  size_when_sketched_ = other.size_when_sketched_;
  searched_since_sketched_ = other.searched_since_sketched_;
  if (!other.sketches_) return;
  sketches_ = std::make_unique<Sketches>(*other.sketches_);
  sketches_->resize(0);
}

Screen::Form Screen::form_for(std::size_t rows_to_search) {
  if (all_binary_ && query_.sums.binary())
    return rows_to_search >= fewest_rows_for_bits ? Form::bits : Form::pixels;
  if (metric_ == Metric::manhattan) return rows_to_search >= fewest_rows_for_runs ? Form::runs : Form::pixels;
  consider_sketches(rows_to_search);
  return sketches_ && rows_to_search >= fewest_rows_for_sketches ? Form::sketches : Form::pixels;
}

bool Screen::prepare(Row query, Score threshold, std::size_t first) {
  query_ = query;
  form_ = form_for(size() - first);
  if (form_ == Form::pixels) return false;
  if (is_packed()) {
    prepare_packed(threshold);
  } else {
    std::size_t row = sketches_->size();
    for (sketches_->resize(size()); row < size(); ++row) sketches_->set(row, rows_[row].frame);
    sketches_->prepare(query);
  }
  bounds_.resize(blocks_for(size()));
  const std::size_t unsorted = size() - std::max(first, sorted_for_ == form_ ? sorted_ : 0);
  if (unsorted >= fewest_rows_to_sort && (is_packed() || sketches_->gains_by_order()))
    searched_unsorted_ += unsorted;
  return true;
}

void Screen::find_overlaps(std::span<const std::uint32_t> rows, std::uint64_t* overlaps) const {
  if (form_ == Form::bits) {
    for (const std::uint32_t row : rows)
      *overlaps++ = 255 * overlap_per_ink() * kernels::common_bits(packed_query_.words, bits_, row);
    return;
  }
  // NOLINTNEXTLINE(cppcoreguidelines-init-variables): clearing it would double the cost of a small search.
  std::array<const std::uint8_t*, most_rows_to_read> starts;
  for (std::size_t at = 0; at < rows.size(); ++at) starts[at] = rows_[rows[at]].frame.pixels;
  overlap_kernel(metric_)(query_.pixels, {starts.data(), rows.size()}, pixels_, overlaps);
}

kernels::Scan Screen::scan_of(RowRange rows) {
  return {rows.first / block_rows, blocks_for(rows.end), bounds_.data()};
}

std::size_t Screen::bound(RowRange rows) {
  const kernels::Scan scan = scan_of(rows);
  const std::size_t likeliest =
      is_packed() ? kernels::scan_packed(scan, packed_query_, form_ == Form::bits ? bits_ : runs_)
                  : sketches_->bound(scan);
  // The first and the last block may reach outside the range.
  for (std::size_t row = scan.first * block_rows; row < rows.first; ++row) take_bound(row);
  for (std::size_t row = rows.end; row < scan.end * block_rows; ++row) take_bound(row);
  return std::clamp(likeliest, rows.first, rows.end - 1);
}

const kernels::Survivors& Screen::pick(RowRange rows, float least) {
  kernels::pick(scan_of(rows), least, survivors_);
  next_part_ = 1;
  return survivors_;
}

std::optional<std::size_t> Screen::tighten(float least) {
  if (is_packed() || !sketches_->worth_refining(next_part_, survivors_.rows)) return std::nullopt;
  return sketches_->refine(next_part_++, least, survivors_);
}

bool Screen::worth_sorting() const {
  // A table that is searched at all is usually searched often, so its first sort does not wait.
  return searched_unsorted_ > (sorted_ == 0 ? 0 : scans_per_sort * size());
}

std::vector<std::uint32_t> Screen::sort() {
  std::vector<std::uint32_t> order(size());
  if (is_packed()) {
    std::vector<std::uint64_t> by_ink(size());
    for (std::size_t row = 0; row < size(); ++row) by_ink[row] = rows_[row].frame.sums.pixels << 32U | row;
    std::ranges::sort(by_ink);
    std::ranges::transform(by_ink, order.begin(), [](auto key) { return static_cast<std::uint32_t>(key); });
  } else {
    order = sketches_->similar_rows_together();
  }
  // A form that lacks some rows is built again if a search needs it.
  const auto reorder = [&](auto& form) { form.size() == size() ? form.reorder(order) : form.resize(0); };
  reorder(bits_);
  reorder(runs_);
  if (sketches_) reorder(*sketches_);
  std::vector<Entry> rows(size());
  std::ranges::transform(order, rows.begin(), [&](std::uint32_t row) { return rows_[row]; });
  rows_ = std::move(rows);

  sorted_for_ = form_;
  sorted_ = size() - size() % block_rows;
  searched_unsorted_ = 0;
  return order;
}

void Screen::pack(Row frame) {
  if (form_ == Form::bits) {
    kernels::pack_bits(frame.pixels, pixels_, frame_words_.data());
    return;
  }
  std::ranges::fill(frame_words_, 0);
  const auto run = static_cast<std::uint32_t>(run_);
  for (std::size_t first = 0, byte = 0; first < pixels_; first += run, ++byte) {
    const std::uint32_t sum =
        std::accumulate(frame.pixels + first, frame.pixels + std::min(first + run, pixels_), run - 1);
    frame_words_[byte / 4] |= sum / run << (byte % 4 * 8);
  }
}

void Screen::prepare_packed(Score threshold) {
  const bool as_bits = form_ == Form::bits;
  Blocks& packed = as_bits ? bits_ : runs_;
  const std::size_t words = packed.words_per_row() - packed_terms;
  frame_words_.resize(packed.words_per_row());
  std::size_t row = packed.size();
  for (packed.resize(size()); row < size(); ++row) {
    pack(rows_[row].frame);
    frame_words_[words] = std::bit_cast<std::uint32_t>(rows_[row].scale);
    frame_words_[words + 1] = std::bit_cast<std::uint32_t>(rows_[row].offset);
    packed.set(row, frame_words_.data());
  }
  pack(query_);
  const Closeness closeness(metric_, pixels_, query_.sums);
  // Two runs overlap by no more than the smaller of their sums.
  const auto unit = static_cast<float>(as_bits ? 255 * overlap_per_ink() : run_);
  packed_query_ = {
      {frame_words_.data(), words}, as_bits, unit, closeness.weight(), closeness.cutoff_for(threshold)};
}

void Screen::consider_sketches(std::size_t rows_to_search) {
  // A basis is learned again when most rows are newer than it is.
  if (pixels_ < fewest_pixels_to_sketch ||
      size() < std::max(fewest_rows_to_learn_from, 4 * size_when_sketched_))
    return;
  const std::size_t count = std::min(size(), Sketches::sample_size(pixels_));
  searched_since_sketched_ += rows_to_search;
  const std::size_t cost = count * reads_per_sampled_row + size() * reads_per_sketched_row;
  // A table that has been searched for a quarter of that is usually searched again, unless the run is ending.
  const bool ends_soon = steps_ahead_.count < cost / size();
  if (searched_since_sketched_ < (ends_soon ? 2 * cost : cost / 4)) return;

  std::vector<Row> sample(count);
  for (std::size_t at = 0; at < count; ++at) sample[at] = rows_[at * size() / count].frame;
  sketches_ = std::make_unique<Sketches>(sample, pixels_, metric_, directions_for(size()));
  size_when_sketched_ = size();
  searched_since_sketched_ = 0;
}

}  // namespace tapline
