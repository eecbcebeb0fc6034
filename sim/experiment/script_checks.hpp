#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// Refuses a script that needs a terminal which the design lacks or wider pixels than were chosen, or
/// that is past a limit.
void check_script(const Experiment& experiment);

enum class OutputTerminal : std::uint8_t { out, answer, sets };
/// Throws an InputError if the design does not connect the terminal.
void require_output(const Netlist& netlist, OutputTerminal terminal, const Location& where);

/// Upper bounds on the steps before each entry, and lastly on those of the whole script.
std::vector<Steps> most_steps_before_entries(const Experiment& experiment);
/// An upper bound on the frames that all recalls and predictions give.
std::size_t most_output_frames(const Experiment& experiment);

}  // namespace tapline
