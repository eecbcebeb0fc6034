#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/output/frame_names.hpp"
#include "sim/output/step_recorder.hpp"
#include "sim/output/voters.hpp"

namespace tapline {

constexpr std::string_view key_to_steps =
    "Each network shows its input → what it learns (#neuron) or recalls (@places). A vote is votes/voters.";
constexpr std::string_view key_to_frames =
    "· is no signal, ~A a frame that is only like A, and ? one that is like no pattern.";

/// Steps as rows of printable cells, after Tables I to III of Wang (1999).
class StepTable {
 public:
  StepTable(const Netlist& netlist, FrameNames& names);

  std::vector<std::string> headings(Mode mode) const;
  std::vector<std::string> row(const StepRecord& step) const;

 private:
  std::string token_cell(const StepRecord& step, std::size_t net) const;
  std::string vote_cell(const StepRecord& step, const Voters::Comparator& comparator) const;
  std::string network_cell(const StepRecord& step, const Voters::Network& network) const;
  std::string offer_text(const Offer& offer, std::size_t net) const;

  const Netlist& netlist_;
  FrameNames& names_;
  Voters voters_;
};

}  // namespace tapline
