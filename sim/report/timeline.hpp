#pragma once

#include <string>
#include <vector>

#include "modules/core/observer.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Records when each module was busy, in bins of equal length. Bins merge as the run grows, so memory is
/// fixed.
class Timeline final : public Observer {
 public:
  /// Two stacked counts of cycles. For a module, `lower` is busy and `upper` stalled. For the script, `lower`
  /// is recalling and `upper` learning.
  struct Bin {
    std::uint64_t lower = 0;
    std::uint64_t upper = 0;
  };
  using Row = std::vector<Bin>;

  struct Change {
    std::size_t module = 0;
    Cycles edge;
    Phase phase = Phase::idle;
  };

  /// One step, cycle by cycle.
  struct CloseUp {
    std::size_t entry = 0;
    Mode mode = Mode::clear;
    Cycles start;
    Cycles cycles;
    std::vector<Change> changes{};  ///< Each module's phase at the start, and then its changes in order.
    bool whole = true;              ///< False if there were too many changes to keep.
  };

  /// With very many modules, each gets fewer bins.
  explicit Timeline(std::size_t modules);

  void module_state(Cycles edge, std::size_t module, Phase phase,
                    std::optional<std::uint32_t> winner) override;
  void step(Cycles edge, std::size_t script_entry, const Token& cs, const Token& us) override;
  void finish(Cycles edge) override;
  void list_frames(HeldFrames& /*held*/) const override {}

  Cycles bin_cycles() const { return bin_cycles_; }
  /// One per module, then one for the script.
  const std::vector<Row>& rows() const { return rows_; }
  /// The slowest step of recall, or of any kind if there was no recall.
  const CloseUp& slowest() const { return slowest_; }

 private:
  using Counter = std::uint64_t Bin::*;  ///< Null for cycles that are not counted.

  struct Interval {
    Cycles start;
    Counter share = nullptr;
  };

  void switch_to(std::size_t row, Cycles edge, Counter share);
  void widen_bins();
  void end_step(Cycles edge);

  std::size_t bins_;
  Cycles bin_cycles_{1};
  std::vector<Row> rows_;
  std::vector<Interval> intervals_;
  std::vector<Phase> phases_;
  CloseUp current_;
  CloseUp slowest_;
};

/// The report's timeline as HTML, with a row for each module in `shown`, which must be sorted.
std::string timeline_html(const Experiment& experiment, const Timeline& timeline, const Result& result,
                          const std::vector<std::size_t>& shown);

}  // namespace tapline
