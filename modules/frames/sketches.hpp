#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "modules/frames/basis.hpp"
#include "modules/frames/blocks.hpp"
#include "modules/frames/closeness.hpp"
#include "modules/frames/search_kernels.hpp"

namespace tapline {

/// A row's *sketch* is its coordinates in a Basis, rounded to one byte each. Its *rest* is the length of what
/// the coordinates leave out. By the Cauchy-Schwarz inequality, the product of two frames is at most the
/// product of their coordinates plus the product of their rests.
/// A sketch comes in parts. The first is scanned for every row. Each further part has more coordinates and a
/// smaller rest, and tightens the bounds of the rows that remain.
class Sketches {
 public:
  /// How many frames of this size to learn the basis from.
  static std::size_t sample_size(std::size_t pixels);

  Sketches(std::span<const Row> sample, std::size_t pixels, Metric metric, std::size_t most_directions);

  std::size_t parts() const { return parts_.size(); }
  std::size_t size() const { return parts_[0].rows.size(); }
  void resize(std::size_t rows);
  void set(std::size_t row, Row frame);

  /// Whether some rows are more alike than others, and there are later parts to gain by that.
  bool gains_by_order() const { return basis_.is_learned() && parts() > 1; }
  /// If so, an order of the rows in which each block holds similar ones, so that few blocks survive a scan.
  std::vector<std::uint32_t> similar_rows_together() const;
  void reorder(std::span<const std::uint32_t> order);

  /// Sets the query for the calls below.
  void prepare(Row query);
  /// Writes an upper bound on each row's closeness, and returns the row that looks best.
  std::size_t bound(const kernels::Scan& scan) const;
  /// Whether there is such a part, and it costs less than reading this many rows.
  bool worth_refining(std::size_t part, std::size_t rows) const;
  /// Tightens the bounds by parts 1, 2 and so on, in turn. Drops the survivors below `least`, and returns
  /// the row that looks best.
  std::size_t refine(std::size_t part, float least, kernels::Survivors& survivors);

 private:
  struct Part {
    std::size_t first = 0;  ///< The first of its directions.
    std::size_t count = 0;
    Blocks rows;
    kernels::SketchQuery query;
  };

  /// A frame whose parts are worked out one after another.
  struct Projection {
    Row frame;
    double centre = 0;
    double scale = 0;
    float energy_left = 0;  ///< The square of the rest.
    std::size_t parts_done = 0;
  };

  using Coordinates = std::array<float, Basis::most_directions>;

  Projection start_projection(Row frame, bool as_row) const;
  /// Writes the coordinates of the next part, and returns their length.
  float project_part(Projection& projection, float* coordinates) const;
  void prepare_next_part();

  std::size_t pixels_;
  Metric metric_;
  Basis basis_;
  Coordinates steps_{};  ///< For each direction, what one level of a byte stands for.
  std::vector<Part> parts_;
  Projection query_;
  Coordinates coordinates_{};  ///< Of the latest part of a row or the query.
};

}  // namespace tapline
