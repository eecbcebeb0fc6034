#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "modules/frames/blocks.hpp"
#include "modules/frames/store_contents.hpp"

namespace tapline {

/// Vectors of reals, each rounded to bytes with a step of its own. The search's kernel then multiplies them
/// as if they were frames, exactly and far faster than floats.
struct ByteVectors {
  ByteVectors() = default;
  /// `values` holds one vector after another.
  ByteVectors(const float* values, std::size_t count, std::size_t size);

  /// Multiplies the vectors from `first` on by (frame - centre) * scale. `first` must start a block.
  void multiply(Row frame, double centre, double scale, std::size_t first, std::span<float> products) const;

  std::size_t length = 0;
  Blocks blocks{0};          ///< A byte of 128 stands for 0.
  std::vector<double> sums;  ///< Of each vector's bytes.
  std::vector<double> steps;
};

/// A few directions that describe some frames well: their principal components or, if the frames have no
/// structure to find, simply a third of their pixels. Whatever those frames were, projecting onto the
/// directions never lengthens a vector, and that alone makes the bounds of Sketches hold.
class Basis {
 public:
  static constexpr std::size_t most_directions = 256;

  Basis(std::span<const Row> sample, std::size_t pixels, Metric metric, std::size_t most_components);

  /// A multiple of 4.
  std::size_t directions() const { return count_; }
  /// Whether the directions are principal components. If so, those that describe the most come first.
  bool is_learned() const { return components_.length > 0; }
  /// The coordinates of (frame - centre) * scale, along the directions from `first` on. In a learned basis,
  /// `first` must start a block.
  void project(Row frame, double centre, double scale, std::size_t first, std::span<float> coordinates) const;

 private:
  std::size_t pixels_;
  std::size_t count_;
  ByteVectors components_;
};

}  // namespace tapline
