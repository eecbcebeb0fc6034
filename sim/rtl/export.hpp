#pragma once

#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "sim/rtl/design.hpp"

namespace tapline::rtl {

/// A folder of Verilog with its test bench.
struct Export {
  std::string folder;
  std::vector<std::string> sources;  ///< The Verilog, file lists and scripts, relative to the folder.
  Result run;
  StepTimes stream_recall;  ///< An upper bound on the script's recall steps through `tapline_stream`.
};

/// Simulates an experiment that has passed `check_exportable`, and writes the folder. With `keep_design`, a
/// design file that is there already stays as it is.
Export write_export(const Experiment& experiment, const Target& target, const std::string& folder,
                    bool keep_design);

/// A table of what each module is built to hold.
std::string capacities_of(const Netlist& netlist, const Result& run);

}  // namespace tapline::rtl
