#pragma once

#include <span>
#include <string>
#include <vector>

#include "modules/core/hardware.hpp"
#include "sim/rtl/design.hpp"
#include "sim/targets/target.hpp"

/// The area and delay formulas, whose coefficients `tapline calibrate` fits.
namespace tapline {

/// The FPGA resources for one copy of a RAM. With no blocks and no LUTs, it takes one flip-flop per bit.
struct RamLayout {
  std::uint64_t blocks = 0;
  std::uint64_t luts = 0;
  std::uint64_t banks = 1;  ///< Address ranges, whose outputs need a multiplexer.

  bool in_flip_flops() const { return blocks + luts == 0; }
};

/// The layout that Yosys would choose.
RamLayout layout_of(const Ram& ram, const Family& family);

/// The name under which targets and results list what `tapline_stream` adds to a design.
inline constexpr const char* stream_kind = "stream";

/// The parts of the stream interface: tapline_commands.v and tapline_replies.v.
Hardware stream_parts(const rtl::Design& design, Bits word);

/// An amount of one type of logic. A target has a price (cells or area per unit) for each name.
struct Term {
  std::string name;
  double amount = 0;
};

/// A module's parts, reduced to what the area and delay formulas need.
struct ModelInputs {
  std::string kind;
  std::vector<Term> terms{};
  std::vector<Path> paths{};
  double rough_gates = 0;  ///< On any target. Wire delay and fan-out grow with it.
  Size blocks{};           ///< What is counted, and not priced: an FPGA's RAMs and DSP blocks.
};

/// For each module, and then for the stream interface.
std::vector<ModelInputs> model_inputs_of(const rtl::Design& design, Bits word, const Target& target);
Term term_of(const Lanes& lanes);

double priced(std::span<const Term> terms, const Coefficients& prices);

/// The shortest clock period that these paths allow, in a design of about `rough_gates` gates.
double period_ns(std::span<const Path> paths, double rough_gates, const Coefficients& delay);

}  // namespace tapline
