#pragma once

#include <string>

#include "sim/output/frame_names.hpp"
#include "sim/output/step_recorder.hpp"
#include "sim/output/voters.hpp"

namespace tapline {

/// Steps as the items of a result's `explanation`.
class StepJson {
 public:
  StepJson(const Netlist& netlist, FrameNames& names);

  std::string item(const StepRecord& step) const;

 private:
  /// Without braces, so that more keys can follow.
  std::string value_keys(std::size_t net, Content content, FrameId frame) const;
  std::string token(const StepRecord& step, std::size_t net) const;
  std::string offer(const Offer& offered, std::size_t net) const;
  std::string network(const StepRecord& step, const Voters::Network& voter) const;
  std::string comparator(const StepRecord& step, const Voters::Comparator& voter) const;

  const Netlist& netlist_;
  FrameNames& names_;
  Voters voters_;
};

}  // namespace tapline
