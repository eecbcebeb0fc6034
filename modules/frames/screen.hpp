#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "modules/frames/blocks.hpp"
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

/// A growing list of rows, which rules most of them out of a search without reading their pixels. For this it
/// keeps a compact form of each row, which it builds when a search first needs it.
class Screen {
 public:
  static constexpr std::size_t most_rows_to_read = 128;

  Screen(std::size_t pixels, Metric metric);
  ~Screen();

  std::size_t size() const { return rows_.size(); }
  const Row& operator[](std::size_t row) const { return rows_[row].frame; }
  void append(Row row);
  /// Takes over the basis of a screen of similar rows, and its count of the work done without a better one.
  void inherit(const Screen& other);
  void expect_at_most(Steps steps) { steps_ahead_ = steps; }

  /// Starts a search of the rows from `first` on; the calls below are about this query. Returns false if
  /// reading all those rows is cheaper than bounding them.
  bool prepare(Row query, Score threshold, std::size_t first);
  /// The exact overlap, as `fit_from` wants it, of each of up to `most_rows_to_read` rows.
  void find_overlaps(std::span<const std::uint32_t> rows, std::uint64_t* overlaps) const;
  /// An upper bound on a row's closeness, given its overlap.
  float closeness(std::size_t row, std::uint64_t overlap, float weight) const {
    return static_cast<float>(static_cast<std::int64_t>(overlap)) * rows_[row].scale -
           weight * rows_[row].offset;
  }

  /// Works out an upper bound on the closeness of each of these rows, and returns the row that looks best.
  std::size_t bound(RowRange rows);
  /// Returns a row's bound and rules the row out, so that it is read only once.
  float take_bound(std::size_t row) { return std::exchange(bound_of(row), kernels::no_chance); }
  /// Lists those of the bounded rows that reach `least`. The list lasts until the next is made.
  const kernels::Survivors& pick(RowRange rows, float least);
  /// Shortens that list by tighter bounds, and returns the row that looks best. Returns nothing once there
  /// are no tighter bounds, or they would cost more than reading the rows.
  std::optional<std::size_t> tighten(float least);

  /// A frame's *ink* is the sum of its pixels. This many rows, in whole blocks, are in rising order of ink.
  /// It is 0 unless ink limits how well a row can match the query.
  std::size_t rows_in_ink_order() const { return is_packed() && sorted_for_ == form_ ? sorted_ : 0; }
  /// The closeness that a row would have if its ink all lay within the query's, or the reverse.
  float closeness_by_ink(std::size_t row) const {
    const std::uint64_t ink = std::min(query_.sums.pixels, rows_[row].frame.sums.pixels);
    return closeness(row, overlap_per_ink() * ink, packed_query_.weight);
  }

  /// Whether searches of unsorted rows have by now cost as much as sorting would.
  bool worth_sorting() const;
  /// If so, puts the rows in the order that suits the latest query. Returns each row's old position.
  std::vector<std::uint32_t> sort();

 private:
  /// What a search scans.
  enum class Form : std::uint8_t {
    pixels,    ///< Nothing: every row is read.
    bits,      ///< One bit per pixel, if all the rows and the query are binary.
    runs,      ///< The mean of each run of consecutive pixels, rounded up, under `manhattan`.
    sketches,  ///< Otherwise.
  };

  struct Entry {
    Row frame;
    float scale = 0;  ///< See Closeness.
    float offset = 0;
  };

  bool is_packed() const { return form_ == Form::bits || form_ == Form::runs; }
  std::uint64_t overlap_per_ink() const { return metric_ == Metric::manhattan ? 1 : 255; }
  float& bound_of(std::size_t row) { return bounds_[row / block_rows][row % block_rows]; }
  kernels::Scan scan_of(RowRange rows);
  Form form_for(std::size_t rows_to_search);
  /// Writes a frame's bits or runs into `frame_words_`.
  void pack(Row frame);
  void prepare_packed(Score threshold);
  /// Learns a basis for sketches once searches without one have cost enough.
  void consider_sketches(std::size_t rows_to_search);

  std::size_t pixels_;
  std::size_t run_;  ///< Pixels per run.
  Metric metric_;
  std::vector<Entry> rows_;
  bool all_binary_ = true;

  Blocks bits_;
  Blocks runs_;
  std::unique_ptr<Sketches> sketches_;
  std::size_t size_when_sketched_ = 0;
  std::size_t searched_since_sketched_ = 0;
  Steps steps_ahead_{UINT32_MAX};

  Form sorted_for_ = Form::pixels;
  std::size_t sorted_ = 0;
  std::size_t searched_unsorted_ = 0;

  // The search under way.
  Row query_;
  Form form_ = Form::pixels;
  std::vector<std::uint32_t> frame_words_;
  kernels::PackedQuery packed_query_;
  std::vector<PerRow<float>> bounds_;
  kernels::Survivors survivors_;
  std::size_t next_part_ = 0;
};

}  // namespace tapline
