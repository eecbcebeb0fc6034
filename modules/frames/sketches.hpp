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
class Sketches {
 public:
  /// How many frames of this size to learn the basis from.
  static std::size_t sample_size(std::size_t pixels);

  Sketches(std::span<const Row> sample, std::size_t pixels, Metric metric);

  std::size_t size() const { return size_; }
  void append(Row row);
  /// Forgets the rows, and keeps the basis.
  void clear();
  /// Writes an upper bound on each row's closeness, and returns the row that looks best.
  std::size_t bound(Row query, kernels::Scan scan) const;

 private:
  struct Projection {
    Basis::Coordinates coordinates;
    double length;
    double rest;
  };

  Projection project(Row frame, bool as_row) const;

  std::size_t pixels_;
  Metric metric_;
  Basis basis_;
  Basis::Coordinates steps_{};  ///< What one level of each byte stands for.
  std::size_t size_ = 0;
  std::vector<std::uint32_t> words_;
  std::vector<float> errors_;  ///< The length of what rounding to bytes lost.
  std::vector<float> rests_;   ///< The length of what lies outside the basis.
};

}  // namespace tapline
