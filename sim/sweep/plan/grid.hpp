#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/sweep/plan/plan.hpp"
#include "topologies/config/node.hpp"

namespace tapline::sweeps {

/// A seeded choice of designs. A larger one with the same seed holds a smaller.
struct Sample {
  std::uint64_t designs = 0;
  std::uint64_t seed = 1;
};

/// What `vary` expands to.
struct Grid {
  std::vector<Axis> axes;
  std::vector<std::vector<Node>> nodes;  ///< Each value of each axis, with its place in the sweep file.
  std::vector<Point> points;             ///< The last key changes fastest.
};

/// Throws InputError.
Grid expand_grid(const Node& vary, const std::optional<Sample>& sample);

}  // namespace tapline::sweeps
