#include "sim/output/step_recorder.hpp"

#include <algorithm>
#include <utility>

#include "modules/core/detection.hpp"

namespace tapline {

StepRecorder::StepRecorder(const Netlist& netlist, Sink sink)
    : netlist_(netlist),
      sink_(std::move(sink)),
      step_on_(netlist.nets.size()),
      fixating_(netlist.nets.size()),
      winners_(netlist.modules.size()) {}

void StepRecorder::wires(Cycles /*edge*/, std::size_t channel, Handshake control, const Answer& /*data*/) {
  fixating_[channel] = control.fixate;
}

void StepRecorder::transfer(Cycles /*edge*/, std::size_t channel, const Token& token) {
  net_record(channel).token = token;
  ++step_on_[channel];
}

void StepRecorder::transfer(Cycles /*edge*/, std::size_t channel, const Answer& answer) {
  constexpr std::size_t most_places = 16;
  const auto places = answer.places.first(std::min(answer.places.size(), most_places));
  net_record(channel).answers.push_back(
      {answer.content, answer.frame, answer.match, answer.places.size(), {places.begin(), places.end()}});
  if (answer.last || fixating_[channel]) ++step_on_[channel];
}

void StepRecorder::module_state(Cycles /*edge*/, std::size_t module, Phase /*phase*/,
                                std::optional<std::uint32_t> winner) {
  winners_[module] = winner;
}

void StepRecorder::step(Cycles edge, std::size_t script_entry, const Token& /*cs*/, const Token& us) {
  end_step(edge);
  hand_over_until(std::min(begun_, std::ranges::min(step_on_)));
  position_ = us.mode == Mode::learn || us.mode == Mode::recall ? position_ + 1 : 0;
  StepRecord& record = record_of(begun_++);
  record.entry = script_entry;
  record.position = position_;
  record.mode = us.mode;
  record.start = edge;
  if (detector != nullptr) record.full_score = detector->full_score();
}

void StepRecorder::finish(Cycles edge) {
  end_step(edge);
  hand_over_until(begun_);
}

void StepRecorder::list_frames(HeldFrames& held) const {
  for (const StepRecord& step : open_) {
    for (const NetRecord& net : step.nets) {
      held.add(net.token.frame);
      for (const RecordedAnswer& answer : net.answers) held.add(answer.frame);
    }
  }
}

StepRecord& StepRecorder::record_of(std::uint64_t step) {
  while (first_open_ + open_.size() <= step) open_.emplace_back().nets.resize(netlist_.nets.size());
  return open_[step - first_open_];
}

NetRecord& StepRecorder::net_record(std::size_t channel) {
  NetRecord& record = record_of(step_on_[channel]).nets[channel];
  if (const auto& driver = netlist_.nets[channel].driver.module) record.winner = winners_[*driver];
  return record;
}

void StepRecorder::end_step(Cycles edge) {
  if (begun_ == 0) return;
  StepRecord& record = record_of(begun_ - 1);
  record.cycles = edge - record.start;
}

void StepRecorder::hand_over_until(std::uint64_t step) {
  for (; first_open_ < step; ++first_open_, open_.pop_front()) {
    if (open_.front().position > 0) sink_(open_.front());
  }
}

VotingModules VotingModules::of(const Netlist& netlist) {
  VotingModules voters;
  for (const Instance& module : netlist.modules) {
    std::vector<std::size_t> inputs = nets_of(module, Direction::input);
    std::erase_if(inputs, [&](std::size_t net) {
      return carries_us(netlist, net) || netlist.nets[net].type == ChannelType::answer;
    });
    std::vector<std::size_t> outputs = nets_of(module, Direction::output);
    // A comparator's other outputs only repeat its answer, or its input.
    if (is_comparator(*module.kind) && std::ranges::count(outputs, netlist.answer) > 0)
      outputs = {*netlist.answer};
    for (const std::size_t out : outputs) {
      const std::string& name = outputs.size() == 1 ? module.name : netlist.nets[out].name;
      if (netlist.nets[out].type == ChannelType::answer) {
        if (netlist.nets[out].has_frames()) voters.networks.push_back({name, inputs, out});
      } else if (is_comparator(*module.kind) || module.kind->detects) {
        voters.comparators.push_back({name, out, module.kind->needs == Extra::places});
      }
    }
  }
  return voters;
}

}  // namespace tapline
