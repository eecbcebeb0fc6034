#pragma once

#include <string>

#include "sim/board/board.hpp"
#include "sim/cost/estimate.hpp"
#include "sim/rtl/tools.hpp"

namespace tapline {

/// Throws an InputError at the key that nextpnr would refuse, as for a pin that the package lacks.
void check_pins_exist(const Board& board, const rtl::Nextpnr& nextpnr);

/// Says whether an export runs on its board and, if not, why and what to do.
class BoardVerdict {
 public:
  /// `search` is the command that looks for a design for this board.
  BoardVerdict(const Board& board, const Experiment& experiment, const rtl::Export& design,
               std::string search);

  /// With the link.
  const Estimate& estimate() const { return estimate_; }
  /// If it has too few RAM blocks: `KEY=VALUE` for a count that trades accuracy for size, and that the user
  /// has left at its default. The design comes closer to fitting with it. Otherwise empty.
  std::string smaller_setting(const Node& users_config) const;
  /// What is certain without synthesis. If it passes, the report is empty.
  rtl::CheckResult before_synthesis() const;
  rtl::CheckResult after(const rtl::Routing& routing) const;

 private:
  double cycles_per_step() const;
  /// The share of the time between two frames of its stream that a step takes at this clock.
  double load_at(double hertz) const;
  rtl::CheckResult too_large(const Size& size, const std::string& excess) const;
  rtl::CheckResult too_slow_for_stream() const;
  rtl::CheckResult misses_clock(double reached_mhz) const;
  std::string rates() const;

  const Board& board_;
  const Experiment& experiment_;
  const rtl::Export& design_;
  std::string search_;
  Estimate estimate_;
  double rate_;  ///< Of its stream, in frames per second, or else 0.
};

}  // namespace tapline
