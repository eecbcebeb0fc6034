#pragma once

#include "modules/core/channel_signals.hpp"
#include "sim/output/frame_names.hpp"
#include "sim/output/place_origins.hpp"
#include "sim/output/step_recorder.hpp"
#include "sim/text/json.hpp"

namespace tapline {

/// Writes steps as the items of a result's `explanation`.
class StepJson {
 public:
  StepJson(JsonWriter& json, const Experiment& experiment, FrameNames& names);

  void write(const StepRecord& step);

 private:
  void add_field(ChannelSignal field, const ChannelSample& sample);
  void add_content(std::size_t net, Content content, FrameId frame);
  void write_token(const StepRecord& step, std::size_t net);
  void write_answer(const RecordedAnswer& answer, std::size_t net);
  void add_network(const StepRecord& step, const VotingModules::Network& network);
  void add_comparator(const StepRecord& step, const VotingModules::Comparator& comparator);

  JsonWriter& json_;
  const Netlist& netlist_;
  FrameNames& names_;
  VotingModules voters_;
  PlaceOrigins origins_;
  std::vector<std::string> stream_labels_;  ///< By number.
};

}  // namespace tapline
