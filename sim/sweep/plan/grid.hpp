#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/sweep/plan/plan.hpp"
#include "topologies/config/node.hpp"

namespace tapline::sweeps {

/// A seeded random choice of designs. With the same seed, a larger sample contains a smaller one.
struct Sampling {
  std::uint64_t designs = 0;
  std::uint64_t seed = 1;
};

/// What `vary` expands to.
struct Grid {
  std::vector<Axis> axes;
  std::vector<std::vector<Node>> nodes;  ///< Each value of each axis, with its location in the file.
  std::vector<Point> points;             ///< The last key changes fastest.
};

/// Throws InputError.
Grid expand_grid(const Node& vary, const std::optional<Sampling>& sample);

}  // namespace tapline::sweeps
