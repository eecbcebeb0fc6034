// A search gives the answer of scoring every row, but reads few of them. A scan of the screen's compact rows
// gives each an upper bound on how well it can match. The row that looks best is read at once, and then only
// the rows whose bound reaches the best match so far. Poor bounds cost time, and never change the answer.
#include "modules/frames/search_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

namespace tapline {
namespace {

constexpr std::size_t most_tables_to_join = 16;
/// Past searches are forgotten all at once. These sizes keep that rare even for networks 10,000 steps apart.
constexpr std::size_t most_past_searches = 1U << 17U;
constexpr std::size_t most_hits = 1U << 20U;

/// One search of a table's rows. It lists each row that reaches the bar. Only the searching index's own
/// frames raise the bar.
struct Search {
  static constexpr std::size_t batch = Screen::most_rows_to_read;
  /// Rows in order of ink are bounded this many at a time.
  static constexpr std::size_t ink_step = 16 * block_rows;

  std::size_t pixels;
  Metric metric;
  const KeyChains<FrameId>& frames;
  Screen& screen;
  const KeyChains<FrameId>& own;
  Row query;
  Bar bar;
  std::vector<Hit>& hits;
  Closeness closeness{metric, pixels, query.sums};
  float least = closeness.least_for(bar);
  Bar highest = bar;  ///< Raised by every row, the index's own or not.

  // Clearing the batches would double the cost of a small search.
  // NOLINTBEGIN(cppcoreguidelines-init-variables)

  /// Searches the rows from `first` on.
  void run(std::size_t first) {
    if (closeness.matches_nothing()) return;
    if (!screen.prepare(query, bar.score, first)) {
      std::array<std::uint32_t, batch> rows;
      for (; first < screen.size(); first += batch) {
        const std::span part(rows.data(), std::min(batch, screen.size() - first));
        std::iota(part.begin(), part.end(), static_cast<std::uint32_t>(first));
        read(part);
      }
      return;
    }
    const std::size_t sorted = screen.rows_in_ink_order();
    const bool by_ink = first < sorted;
    const RowRange unsorted{by_ink ? sorted : first, screen.size()};
    if (unsorted.first < unsorted.end) bound(unsorted);
    const RowRange near = by_ink ? bound_by_ink(sorted) : RowRange{};
    // If the best row so far is not the index's own, it is usually an outdated running mean. The mean that
    // replaced it matches about as well, so reading the rows that might do so first raises the bar quickly.
    if (const float floor = closeness.least_for(highest); floor > least)
      for (const RowRange range : {unsorted, near}) read_above(floor, range);
    for (const RowRange range : {unsorted, near}) read_above(least, range);
  }

  void bound(RowRange range) { read_likeliest(screen.bound(range)); }

  /// Reading the row that looks best at once raises the bar for all the others.
  void read_likeliest(std::size_t likeliest) {
    const auto row = static_cast<std::uint32_t>(likeliest);
    if (screen.take_bound(row) >= least) read({&row, 1});
  }

  /// Works outwards from the rows with as much ink as the query, until ink alone rules out the others.
  RowRange bound_by_ink(std::size_t sorted) {
    const auto ends_with_less_ink = [&](std::size_t step) {
      return screen[(step + 1) * ink_step - 1].sums.pixels < query.sums.pixels;
    };
    const auto steps = std::views::iota(std::size_t{0}, (sorted - 1) / ink_step + 1);
    const std::size_t middle =
        *std::ranges::partition_point(steps.begin(), steps.end() - 1, ends_with_less_ink);
    RowRange done{middle * ink_step, std::min((middle + 1) * ink_step, sorted)};
    bound(done);
    for (bool grew = true; std::exchange(grew, false);) {
      if (done.end < sorted && screen.closeness_by_ink(done.end) >= least) {
        const std::size_t first = std::exchange(done.end, std::min(done.end + ink_step, sorted));
        bound({first, done.end});
        grew = true;
      }
      if (done.first > 0 && screen.closeness_by_ink(done.first - 1) >= least) {
        done.first -= ink_step;
        bound({done.first, done.first + ink_step});
        grew = true;
      }
    }
    return done;
  }

  /// Reads the rows whose bound reaches both the bar and `floor`.
  void read_above(float floor, RowRange range) {
    if (range.first == range.end) return;
    const kernels::Survivors& left = screen.pick(range, std::max(floor, least));
    while (const auto likeliest = screen.tighten(std::max(floor, least))) read_likeliest(*likeliest);
    std::array<std::uint32_t, batch> rows;
    for (std::size_t at = 0; at < left.count;) {
      std::size_t count = 0;
      for (; at < left.count && count + block_rows <= batch; ++at) {
        for (std::uint32_t lanes = left.blocks[at].lanes; lanes != 0; lanes &= lanes - 1) {
          const std::size_t lane = std::countr_zero(lanes);
          rows[count] = static_cast<std::uint32_t>(left.blocks[at].index * block_rows + lane);
          count += std::min(left.bounds[at][lane], screen.take_bound(rows[count])) >= least ? 1 : 0;
        }
      }
      read({rows.data(), count});
    }
  }

  void read(std::span<const std::uint32_t> rows) {
    std::array<std::uint64_t, batch> overlaps;
    screen.find_overlaps(rows, overlaps.data());
    const float weight = closeness.weight();
    for (std::size_t at = 0; at < rows.size(); ++at)
      if (screen.closeness(rows[at], overlaps[at], weight) >= least) score(rows[at], overlaps[at]);
  }
  // NOLINTEND(cppcoreguidelines-init-variables)

  void score(std::uint32_t row, std::uint64_t overlap) {
    const Hit hit{frames[row], fit_from(metric, pixels, query.sums, screen[row].sums, overlap)};
    if (!bar.admits(hit.fit)) return;
    hits.push_back(hit);
    if (highest.admits(hit.fit)) highest.raise_to(hit.fit);
    if (own.contains(hit.frame) && bar.raise_to(hit.fit)) least = closeness.least_for(bar);
  }
};

}  // namespace

std::shared_ptr<SearchTable> SearchTable::suited_to(const KeyChains<FrameId>& own,
                                                    FrameStore::Contents& store, Metric metric,
                                                    const SearchTable* old) {
  auto& tables = store.tables;
  std::erase_if(tables, [](const auto& table) { return table.expired(); });
  const auto found = std::ranges::find_if(tables, [&](const auto& entry) {
    const std::shared_ptr<SearchTable> table = entry.lock();
    return table->metric_ == metric && table->suits(own);
  });
  const bool is_new = found == tables.end();
  auto table = is_new ? std::make_shared<SearchTable>(store, metric) : found->lock();
  for (std::uint32_t slot = 0; slot < own.size(); ++slot) table->include(own[slot]);
  if (is_new && old) table->screen_.inherit(old->screen_);
  if (is_new) {
    tables.push_back(table);
    store.add_table(table);
  }
  if (tables.size() > most_tables_to_join)
    tables.erase(
        std::ranges::min_element(tables, {}, [](const auto& entry) { return entry.lock()->size(); }));
  return table;
}

SearchTable::SearchTable(const FrameStore::Contents& store, Metric metric)
    : store_(&store), metric_(metric), screen_(store.pixels, metric) {}

bool SearchTable::suits(const KeyChains<FrameId>& own) const {
  if (size() > own.size() + own.size() / 2 + 16) return false;
  std::size_t missing = 0;
  for (std::uint32_t slot = 0; slot < own.size(); ++slot)
    if (own[slot] != no_frame && !frames_.contains(own[slot]) && ++missing > own.size() / 4) return false;
  return true;
}

void SearchTable::list_frames(HeldFrames& held) const {
  for (std::uint32_t row = 0; row < frames_.size(); ++row) held.add(frames_[row]);
}

void SearchTable::include(FrameId frame) {
  if (frame == no_frame || frames_.contains(frame)) return;
  frames_.append(frame);
  screen_.append(store_->row(frame));
}

void SearchTable::sort() {
  KeyChains<FrameId> sorted;
  for (const std::uint32_t row : screen_.sort()) sorted.append(frames_[row]);
  frames_ = std::move(sorted);
  size_when_sorted_ = size();
}

void SearchTable::drop_unused_hits() {
  std::vector<Hit> used;
  for (PastSearch& past : past_searches_) {
    const std::span<const Hit> hits = hits_of(past);
    past.first_hit = static_cast<std::uint32_t>(used.size());
    used.insert(used.end(), hits.begin(), hits.end());
  }
  hits_ = std::move(used);
  hits_in_use_ = hits_.size();
}

SearchTable::PastSearch& SearchTable::past_search_for(FrameId query) {
  if (past_searches_.size() >= most_past_searches || hits_.size() >= most_hits) {
    queries_.clear();
    past_searches_.clear();
    hits_.clear();
  }
  if (hits_.size() > 2 * (hits_in_use_ + past_searches_.size()) + 1024) drop_unused_hits();
  const std::uint32_t known = queries_.find(query);
  if (known == no_position) queries_.append(query);
  PastSearch& past = known == no_position ? past_searches_.emplace_back() : past_searches_[known];
  if (past.generation != store_->generation(query)) past = {};
  return past;
}

std::span<const Hit> SearchTable::hits_of(const PastSearch& past) const {
  return std::span(hits_).subspan(past.first_hit, past.hits);
}

std::span<const Hit> SearchTable::search(FrameId query, Score threshold, const KeyChains<FrameId>& own) {
  PastSearch& past = past_search_for(query);
  Bar bar{metric_, threshold};
  for (const Hit& hit : hits_of(past))
    if (bar.admits(hit.fit) && own.contains(hit.frame)) bar.raise_to(hit.fit);
  // The index that searched before had a better match than this one has, so its list may be too short.
  if (bar.score < past.bar.score || bar.distance > past.bar.distance) past = {};
  // Sorting has mixed the rows that the past search covered with newer ones.
  if (past.rows < size_when_sorted_) past = {};
  if (past.rows == size()) return hits_of(past);

  const auto first_hit = static_cast<std::uint32_t>(hits_.size());
  for (std::uint32_t at = 0; at < past.hits; ++at) hits_.push_back(hits_[past.first_hit + at]);
  screen_.expect_at_most(store_->steps_ahead);
  Search fresh{store_->pixels, metric_, frames_, screen_, own, store_->row(query), bar, hits_};
  fresh.run(past.rows);
  if (screen_.worth_sorting()) sort();
  const auto beaten = [&](const Hit& hit) { return !fresh.bar.admits(hit.fit); };
  hits_.erase(std::remove_if(hits_.begin() + first_hit, hits_.end(), beaten), hits_.end());
  past = {frames_.size(), fresh.bar, first_hit, static_cast<std::uint32_t>(hits_.size()) - first_hit,
          store_->generation(query)};
  return hits_of(past);
}

}  // namespace tapline
