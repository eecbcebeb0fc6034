#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/error.hpp"
#include "sim/board/link.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/rtl/design.hpp"

namespace tapline::rtl {

/// A folder of Verilog with its test bench.
struct Export {
  std::string folder;
  std::vector<std::string> sources;  ///< The Verilog, file lists and scripts, relative to the folder.
  Result run;                        ///< That of the test bench.
  StepTimes stream_recall;  ///< An upper bound on the script's recall steps through `tapline_stream`.
  std::optional<double> clock_mhz{};  ///< The config's `clock`, if it sets one.
  bool is_trained = false;            ///< Whether the hardware starts with anything in it.
  std::vector<std::string> kept{};    ///< The files that `keep_design` kept, although they differ.
  std::optional<SerialLink> link{};   ///< With a board.
  bool is_sample = false;             ///< Whether the test bench leaves out some of the script's questions.
};

struct ExportOptions {
  /// The hardware starts without the script's lessons, and learns them in the test bench.
  bool untrained = false;
  bool keep_design = false;  ///< The design's files that are in the folder stay as they are, as do any edits.
  const Board* board =
      nullptr;  ///< If set, the top is `tapline_board`. The experiment must have its settings.
  /// Long questions are shortened, in the experiment's own script. Its pixel bits must have been chosen.
  bool samples = false;
  std::function<void(Steps done, Steps most)> progress{};
};

/// The Verilog of one of the design's kinds cannot start with a memory in it.
struct CannotPreload : InputError {
  using InputError::InputError;
};

/// Simulates an experiment that has passed `check_exportable`, and replaces the folder's export.
Export write_export(const Experiment& experiment, const Target& target, const std::string& folder,
                    const ExportOptions& options = {});

/// The first module whose Verilog cannot learn, or else null.
const Instance* taught_by_host(const Netlist& netlist);

/// A table of what each module is built to hold.
std::string capacities_of(const Netlist& netlist, const Result& run);

}  // namespace tapline::rtl
