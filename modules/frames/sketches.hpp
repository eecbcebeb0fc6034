#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "modules/frames/basis.hpp"
#include "modules/frames/search_kernels.hpp"

namespace tapline {

/// A byte for each of a row's coordinates in a Basis, and the length of all that these leave out.
/// By Cauchy and Schwarz, what is left out adds at most the product of two such lengths to a closeness.
/// The first coordinates are scanned for every row. The others are in *details*, each of which tightens the
/// bounds of the rows that are left.
class Sketches {
 public:
  /// How many frames of this size to learn the basis from.
  static std::size_t sample_size(std::size_t pixels);

  /// A row gets at most `details` of them.
  Sketches(std::span<const Row> sample, std::size_t pixels, Metric metric, std::size_t details);

  std::size_t size() const { return size_; }
  void append(Row row);
  /// Forgets the rows, and keeps the basis.
  void clear();

  /// Sets the query for `bound` and `refine`.
  void prepare(Row query);
  /// Writes an upper bound on each row's closeness, and returns the row that looks best.
  std::size_t bound(kernels::Scan scan) const;
  /// Tightens those bounds by each detail in turn, and drops the candidates below `least`.
  void refine(float least, kernels::Candidates& candidates) const;

 private:
  struct Projection {
    Basis::Coordinates coordinates;
    double length;

    /// The squared length of some of the coordinates.
    double energy(std::size_t first, std::size_t end) const;
    /// The length of all but the first `count` coordinates, rounded up.
    float rest_after(std::size_t count) const;
  };

  Projection project(Row frame, bool as_row) const;
  /// Part 0 is what is scanned, and the details follow.
  std::size_t start_of(std::size_t part) const;
  /// Rounds a part to bytes, and returns the length of what that lost.
  float encode(const Projection& row, std::size_t part, std::uint32_t* words, std::size_t stride) const;

  std::size_t pixels_;
  Metric metric_;
  Basis basis_;
  std::size_t scanned_;
  Basis::Coordinates steps_{};  ///< What one level of each byte stands for.
  std::size_t size_ = 0;
  std::vector<std::uint32_t> words_;
  std::vector<float> errors_;  ///< The length of what rounding to bytes lost.
  std::vector<float> rests_;   ///< The length of what lies outside the scanned coordinates.
  std::vector<std::vector<kernels::Detail>> details_;

  std::vector<kernels::SketchQuery> query_;  ///< For each part.
  float weight_ = 0;
};

}  // namespace tapline
