#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/cost/model.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/rtl/tools.hpp"

namespace tapline {

/// A design, and what synthesis and timing analysis measured for it.
struct Sample {
  std::vector<ModelInputs> model_inputs;  ///< Of each module, and then of the stream.
  std::vector<Size> sizes{};              ///< In the same order. Empty if the design was skipped.
  rtl::Timing timing{};                   ///< Its period is 0 if the design could not be routed.
  double flip_flop_um2 = 0;
};

struct SamplingOptions {
  std::string cache;               ///< The folder that keeps each tool's results, by a hash of its inputs.
  std::vector<std::string> kinds;  ///< If not empty, a design with none of these is skipped.
  std::uint64_t jobs = 1;
};

/// The versions of the programs that a target needs. Throws if one is missing.
std::string tools_for(const Target& target);

/// Throws InputError, also for a design that has no Verilog.
Experiment design_to_sample(const Node& config, const Registry& registry);

/// Simulates and measures each design in a process of its own.
std::vector<Sample> take_samples(const std::vector<Experiment>& designs, const Target& target,
                                 const SamplingOptions& options);

}  // namespace tapline
