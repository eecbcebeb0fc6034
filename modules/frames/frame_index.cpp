#include "modules/frames/frame_index.hpp"

#include <algorithm>

#include "modules/frames/search_table.hpp"

namespace tapline {

struct FrameIndex::Rows {
  /// Up to this size, scoring every row is cheaper than keeping a table.
  static constexpr std::size_t few = 3;

  Rows(FrameStore& store, Metric ranked_by) : frames(&store), metric(ranked_by) {}

  FrameStore* frames;
  Metric metric;
  std::uint32_t size_at_joining = 0;
  KeyChains<FrameId> slots;
  std::vector<Slot> winners;
  /// Null until a search needs one. It has every frame of `slots`.
  std::shared_ptr<SearchTable> table;

  void add_winners(FrameId frame) {
    for (Slot slot = slots.find(frame); slot != no_position; slot = slots.next(slot)) winners.push_back(slot);
  }

  void score_every_row(FrameId query, Bar& bar) {
    for (Slot slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] == no_frame) continue;
      const Fit fit = frames->fit(metric, query, slots[slot]);
      if (!bar.admits(fit)) continue;
      if (bar.raise_to(fit)) winners.clear();
      winners.push_back(slot);
    }
  }

  SearchTable& current_table() {
    // The index changes tables when most of the table's frames are not its own, or when it has doubled, since
    // it may then be able to share with others. Either way, growth has paid for the change.
    const std::size_t doubled = std::size_t{2} * slots.size();
    if (!table || table->size() > doubled + 32 || slots.size() / 2 > size_at_joining) {
      table = SearchTable::suited_to(slots, frames->contents(), metric, table.get());
      size_at_joining = slots.size();
    }
    return *table;
  }

  void search_table(FrameId query, Bar& bar) {
    for (const Hit& hit : current_table().search(query, bar.score, slots)) {
      if (!bar.admits(hit.fit) || !slots.contains(hit.frame)) continue;
      if (bar.raise_to(hit.fit)) winners.clear();
      add_winners(hit.frame);
    }
  }
};

FrameIndex::FrameIndex(FrameStore& frames, Metric metric) : rows_(std::make_unique<Rows>(frames, metric)) {}
FrameIndex::FrameIndex(FrameIndex&& other) noexcept = default;
FrameIndex& FrameIndex::operator=(FrameIndex&& other) noexcept = default;
FrameIndex::~FrameIndex() = default;

Slot FrameIndex::add(FrameId frame) {
  if (rows_->table) rows_->table->include(frame);
  return rows_->slots.append(frame);
}

void FrameIndex::replace(Slot slot, FrameId frame) {
  if (rows_->slots[slot] == frame) return;
  // Replacing without searching would fill the table with frames that are gone.
  if (rows_->table && rows_->table->size() > 4 * size() + 64) rows_->table.reset();
  if (rows_->table) rows_->table->include(frame);
  rows_->slots.replace(slot, frame);
}

FrameId FrameIndex::operator[](Slot slot) const { return rows_->slots[slot]; }
std::size_t FrameIndex::size() const { return rows_->slots.size(); }

void FrameIndex::list_frames(HeldFrames& held) const {
  for (Slot slot = 0; slot < size(); ++slot) held.add(rows_->slots[slot]);
}

Match FrameIndex::best(FrameId query, Score threshold) {
  if (query == no_frame) return {};
  std::vector<Slot>& winners = rows_->winners;
  winners.clear();
  rows_->add_winners(query);
  Bar bar{rows_->metric, winners.empty() ? std::max(threshold, Score{1}) : Score::identical};
  if (bar.score < Score::identical) {
    if (size() <= Rows::few) {
      rows_->score_every_row(query, bar);
    } else {
      rows_->search_table(query, bar);
    }
  }
  if (winners.empty()) return {};
  if (winners.size() > 1) std::ranges::sort(winners);
  if (bar.metric != Metric::manhattan) return {bar.score, winners};
  return {rows_->frames->score(bar.metric, query, rows_->slots[winners.front()]), winners};
}

std::vector<std::pair<Score, Slot>> FrameIndex::reaching(FrameId query, Score threshold) {
  std::vector<std::pair<Score, Slot>> reached;
  if (query == no_frame) return reached;
  const KeyChains<FrameId>& slots = rows_->slots;
  const auto add = [&](FrameId frame, Score score) {
    for (Slot slot = slots.find(frame); slot != no_position; slot = slots.next(slot))
      reached.emplace_back(score, slot);
  };
  add(query, Score::identical);
  if (threshold == Score::identical) return reached;
  // Given no frames that may raise the bar, a search lists every frame that reaches the threshold.
  for (const Hit& hit : rows_->current_table().search(query, std::max(threshold, Score{1}), {}))
    if (hit.fit.score >= threshold && hit.frame != query) add(hit.frame, hit.fit.score);
  return reached;
}

}  // namespace tapline
