#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "modules/frames/store_contents.hpp"

namespace tapline {

/// A few directions that hold much of some frames: their principal components or, where the frames have no
/// structure to find, simply a third of their pixels. Whatever those frames were, projecting onto the
/// directions never lengthens a vector, and that alone is what makes the bounds of Sketches hold.
class Basis {
 public:
  static constexpr std::size_t most_directions = 256;
  using Coordinates = std::array<double, most_directions>;

  Basis(std::span<const Row> sample, std::size_t pixels, Metric metric, std::size_t most_components);

  /// A multiple of 4.
  std::size_t directions() const { return count_; }
  /// If so, the directions that hold the most come first.
  bool is_learned() const { return !directions_.empty(); }
  /// Of the frame with `centre` subtracted from each pixel.
  Coordinates project(Row frame, double centre) const;

 private:
  /// Kept as a frame, so that the search's own kernel projects exactly. A pixel of 128 stands for 0.
  struct Direction {
    std::vector<std::uint8_t> pixels;
    double sum = 0;  ///< Of the pixels.
    double gain = 0;
  };

  void set_gains();

  std::size_t pixels_;
  std::size_t count_;
  std::vector<Direction> directions_;  ///< None if pixels serve as directions.
};

}  // namespace tapline
