#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "modules/frames/key_chains.hpp"
#include "modules/frames/screen.hpp"

namespace tapline {

/// A frame that a search found, and how well it matches.
struct Hit {
  FrameId frame;
  Fit fit;
};

/// The frames of one or more indexes. Indexes with nearly the same frames share a table, so that one search
/// serves them all. Frames are only ever added: an index moves to another table when too many of these are
/// not its own.
class SearchTable final : public FrameHolder {
 public:
  /// A table with all of an index's `own` frames and not many more: an existing one if possible. `old` is
  /// null, or the table that the index leaves.
  static std::shared_ptr<SearchTable> suited_to(const KeyChains<FrameId>& own, FrameStore::Contents& store,
                                                Metric metric, const SearchTable* old);

  SearchTable(const FrameStore::Contents& store, Metric metric);

  std::size_t size() const { return frames_.size(); }
  void list_frames(HeldFrames& held) const override;
  void include(FrameId frame);

  /// A list that includes the best matches among the `own` frames, if they reach `threshold`. Those frames
  /// must all be in the table, and must not include the query. The result lasts until the next search.
  std::span<const Hit> search(FrameId query, Score threshold, const KeyChains<FrameId>& own);

 private:
  /// What one query found: every row among the first `rows` that `bar` admits. It stays true as the table
  /// grows.
  struct PastSearch {
    std::uint32_t rows = 0;
    Bar bar;
    std::uint32_t first_hit = 0;
    std::uint32_t hits = 0;
    std::uint32_t generation = 0;  ///< Of the query's handle.
  };

  bool suits(const KeyChains<FrameId>& own) const;
  void sort();
  void drop_unused_hits();
  PastSearch& past_search_for(FrameId query);
  std::span<const Hit> hits_of(const PastSearch& past) const;

  const FrameStore::Contents* store_;
  Metric metric_;
  KeyChains<FrameId> frames_;
  Screen screen_;
  std::size_t size_when_sorted_ = 0;

  KeyChains<FrameId> queries_;
  std::vector<PastSearch> past_searches_;
  std::vector<Hit> hits_;
  std::size_t hits_in_use_ = 0;  ///< When the unused ones were last dropped.
};

}  // namespace tapline
