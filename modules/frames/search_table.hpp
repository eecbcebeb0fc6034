#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "modules/frames/key_chains.hpp"
#include "modules/frames/screen.hpp"

namespace tapline {

struct Hit {
  FrameId frame;
  Fit fit;
};

/// The frames of one or more indexes that are nearly alike, so that one search serves them all.
/// Frames are only ever added: an index moves to another table when too many of these are not its own.
class SearchTable final : public FrameHolder {
 public:
  /// A table with all of `held` and not many more: an existing one if possible. `old` is null, or the table
  /// that `held` leaves.
  static std::shared_ptr<SearchTable> suited_to(const KeyChains<FrameId>& held, FrameStore::Contents& store,
                                                Metric metric, const SearchTable* old);

  SearchTable(const FrameStore::Contents& store, Metric metric);

  std::size_t size() const { return frames_.size(); }
  void list_frames(HeldFrames& held) const override;
  void include(FrameId frame);

  /// The best of `held`, if they reach `threshold`, among other frames. `held` must all be in the table, and
  /// must not hold the query. The result lasts until the next search.
  std::span<const Hit> search(FrameId query, Score threshold, const KeyChains<FrameId>& held);

 private:
  /// All of the first `rows` rows that `bar` admits for a query. This stays true as the table
  /// grows.
  struct Finding {
    std::uint32_t rows = 0;
    Bar bar;
    std::uint32_t first_hit = 0;
    std::uint32_t hits = 0;
    std::uint32_t generation = 0;  ///< Of the query's handle.
  };

  bool suits(const KeyChains<FrameId>& held) const;
  void sort();
  void drop_unused_hits();
  Finding& finding_for(FrameId query);
  std::span<const Hit> hits_of(const Finding& finding) const;

  const FrameStore::Contents* store_;
  Metric metric_;
  KeyChains<FrameId> frames_;
  Screen screen_;
  std::size_t size_when_sorted_ = 0;

  KeyChains<FrameId> queries_;
  std::vector<Finding> findings_;
  std::vector<Hit> hits_;
  std::size_t hits_in_use_ = 0;  ///< When the unused ones were last dropped.
};

}  // namespace tapline
