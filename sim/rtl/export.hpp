#pragma once

#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "sim/rtl/blocks.hpp"

namespace tapline::rtl {

/// A folder of Verilog with its test bench.
struct Export {
  std::string folder;
  std::vector<std::string> sources;  ///< The Verilog, file lists and scripts, relative to the folder.
  std::vector<Block> blocks;
  Cycles cycles;
  std::vector<std::string> warnings;
};

/// Simulates an experiment that has passed `check_exportable`, and writes the folder. With `keep_design`, a
/// design file that is there already stays as it is.
Export write_export(const Experiment& experiment, const std::string& folder, bool keep_design);

}  // namespace tapline::rtl
