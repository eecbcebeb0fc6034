#pragma once

#include <vector>

#include "modules/core/observer.hpp"

namespace tapline {

/// Who was busy when, in a fixed amount of memory however long the run.
class Timeline final : public Observer {
 public:
  /// Cycles of one bin. A module's lane counts busy and stalled ones; the script's, recalling and learning.
  struct Bin {
    std::uint64_t lower = 0;
    std::uint64_t upper = 0;
  };
  using Lane = std::vector<Bin>;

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

  Cycles bin_cycles() const { return bin_cycles_; }
  /// The modules', and then the script's.
  const std::vector<Lane>& lanes() const { return lanes_; }
  /// The slowest step of recall, or of any kind if there was no recall.
  const CloseUp& slowest() const { return slowest_; }

 private:
  using Share = std::uint64_t Bin::*;  ///< Null for cycles that are not counted.

  struct Stretch {
    Cycles start;
    Share share = nullptr;
  };

  void switch_to(std::size_t lane, Cycles edge, Share share);
  void widen_bins();
  void end_step(Cycles edge);

  std::size_t bins_;
  Cycles bin_cycles_{1};
  std::vector<Lane> lanes_;
  std::vector<Stretch> stretches_;
  std::vector<Phase> phases_;
  CloseUp current_;
  CloseUp slowest_;
};

}  // namespace tapline
