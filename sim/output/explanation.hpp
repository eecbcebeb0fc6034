#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/output/frame_names.hpp"
#include "sim/output/place_origins.hpp"
#include "sim/output/step_recorder.hpp"
#include "sim/output/terminal.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// How to read the cells of this design's table.
std::string_view step_legend(const Netlist& netlist);
constexpr std::string_view frame_legend =
    "· is no signal, ~A a frame that only resembles A, and ? one that resembles no pattern.";

/// Steps as rows of printable cells, after Tables I to III of Wang (1999).
class StepTable {
 public:
  StepTable(const Experiment& experiment, FrameNames& names);

  std::vector<std::string> headings(Mode mode) const;
  std::vector<std::string> row(const StepRecord& step) const;

 private:
  std::string token_cell(const StepRecord& step, std::size_t net) const;
  std::string vote_cell(const StepRecord& step, const VotingModules::Comparator& comparator) const;
  std::string network_cell(const StepRecord& step, const VotingModules::Network& network) const;
  std::string answer_text(const RecordedAnswer& answer, std::size_t net) const;

  const Netlist& netlist_;
  FrameNames& names_;
  VotingModules voters_;
  PlaceOrigins origins_;
  std::vector<std::string> stream_labels_;  ///< By number.
};

/// Prints `--explain` while the simulation runs, one table at a time, so memory does not grow with the run.
class Explanation {
 public:
  Explanation(const Experiment& experiment, FrameNames& names, Terminal terminal);

  void add(const StepRecord& step);
  void finish();

 private:
  void print_rows();

  const Experiment& experiment_;
  StepTable table_;
  Terminal terminal_;
  std::optional<std::size_t> entry_;
  std::string heading_;  ///< Not yet printed.
  TextRows rows_;        ///< The headings, then the steps not yet printed.
};

}  // namespace tapline
