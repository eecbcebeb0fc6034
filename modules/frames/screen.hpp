#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modules/frames/closeness.hpp"
#include "modules/frames/search_kernels.hpp"
#include "modules/frames/store_contents.hpp"

namespace tapline {

class Sketches;

/// Some consecutive rows.
struct RowRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// A growing list of rows, which rules most of them out without reading their pixels. It keeps a compact form
/// of each row: bits while all are binary, and otherwise the sums of runs of pixels under `manhattan`, or
/// sketches. It builds a form only when a search needs it.
class Screen {
 public:
  Screen(std::size_t pixels, Metric metric);
  ~Screen();

  std::size_t size() const { return rows_.size(); }
  const Row& operator[](std::size_t row) const { return rows_[row]; }
  void append(Row row);
  /// Goes on with the basis of a screen of similar rows, or with what that has saved up for one.
  void inherit(const Screen& other);

  /// An upper bound on a row's closeness, given its exact overlap with a query.
  float closeness(std::size_t row, std::uint64_t overlap, float weight) const {
    return static_cast<float>(static_cast<std::int64_t>(overlap)) * scales_[row] - weight * offsets_[row];
  }

  /// Readies `bound` for a query and the rows from `first` on. False if reading them all is as cheap.
  bool prepare(Row query, Score threshold, std::size_t first);
  /// Writes an upper bound on the closeness of each of these rows, and returns the row that looks best.
  std::size_t bound(RowRange rows);
  float& bound_of(std::size_t row) { return bounds_[row]; }
  /// Those of the bounded rows that reach `least`, even by the tightest bounds that there are. The list lasts
  /// until the next is made.
  kernels::Candidates pick(RowRange rows, float least);

  /// Whether the sum of a row's pixels, its *ink*, limits how well it can match this frame.
  bool limited_by_ink(Row query) const {
    return metric_ == Metric::manhattan || (all_binary_ && query.sums.binary());
  }
  /// If so, the closeness of a row whose ink all lies within the query's, or the reverse.
  float closeness_by_ink(std::size_t row, Row query) const {
    return closeness(row, overlap_per_ink() * std::min(query.sums.pixels, rows_[row].sums.pixels), weight_);
  }

 private:
  struct Packed {
    std::size_t rows = 0;
    std::vector<std::uint32_t> words;
  };

  std::uint64_t overlap_per_ink() const { return metric_ == Metric::manhattan ? 1 : 255; }
  kernels::Scan scan_of(RowRange rows);
  /// Into `frame_words_`, as bits or as the mean of each run, rounded up.
  void pack(Row frame, bool as_bits);
  void prepare_packed(Row query, Score threshold, bool as_bits);
  /// Makes sketches once searches without them have cost as much as making them does.
  void consider_sketches(std::size_t rows_to_search);

  std::size_t pixels_;
  std::size_t run_;  ///< Pixels in each run.
  Metric metric_;
  std::vector<Row> rows_;
  std::vector<float> scales_;
  std::vector<float> offsets_;
  std::vector<float> bounds_;
  std::vector<std::uint32_t> picked_rows_;
  std::vector<float> picked_bounds_;

  bool all_binary_ = true;
  Packed bits_;
  Packed runs_;
  std::vector<std::uint32_t> frame_words_;
  std::optional<kernels::PackedQuery> packed_query_;  ///< None while the query goes by sketches.
  float weight_ = 0;

  std::unique_ptr<Sketches> sketches_;
  std::size_t size_when_sketched_ = 0;
  std::size_t searched_since_ = 0;
};

}  // namespace tapline
