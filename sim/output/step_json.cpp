#include "sim/output/step_json.hpp"

#include <fmt/core.h>

#include "sim/text/json.hpp"

namespace tapline {

StepJson::StepJson(const Netlist& netlist, FrameNames& names)
    : netlist_(netlist), names_(names), voters_(Voters::of(netlist)) {}

std::string StepJson::item(const StepRecord& step) const {
  return fmt::format(
      R"({{"entry":{},"step":{},"mode":"{}","start":{},"cycles":{},"cs":{},"us":{},"out":{},)"
      R"("networks":{{{}}},"comparators":{{{}}}}})",
      step.entry + 1, step.position, name_of(step.mode), step.start.count, step.cycles.count,
      token(step, netlist_.cs), token(step, netlist_.us), netlist_.out ? token(step, *netlist_.out) : "null",
      json_items(voters_.networks, [&](const auto& voter) { return network(step, voter); }),
      json_items(voters_.comparators, [&](const auto& voter) { return comparator(step, voter); }));
}

std::string StepJson::value_keys(std::size_t net, Content content, FrameId frame) const {
  std::string keys = R"("content":)" + json_text(name_of(content));
  if (content != Content::frame) return keys;
  const FrameNames::Identity identity = names_.identify(net, frame);
  keys += R"(,"name":)" + json_text(identity.name);
  if (!identity.name) keys += R"(,"nearest":)" + json_text(identity.nearest);
  return keys;
}

std::string StepJson::token(const StepRecord& step, std::size_t net) const {
  const Token& value = step.nets[net].token;
  return fmt::format("{{{}}}", value_keys(net, value.content, value.frame));
}

std::string StepJson::offer(const Offer& offered, std::size_t net) const {
  std::string keys = value_keys(net, offered.content, offered.frame);
  if (offered.place_count > 0) {
    keys += fmt::format(R"(,"places":[{}],"place_count":{})",
                        json_items(offered.first_places, [](Place place) { return json_text(place); }),
                        offered.place_count);
  }
  return fmt::format("{{{}}}", keys);
}

std::string StepJson::network(const StepRecord& step, const Voters::Network& voter) const {
  const Crossing& out = step.nets[voter.out];
  const bool matched = step.mode == Mode::recall && !out.offers.empty();
  return fmt::format(R"({}:{{"inputs":[{}],"answers":[{}],"winner":{}{}}})", json_text(voter.name),
                     json_items(voter.inputs, [&](std::size_t net) { return token(step, net); }),
                     json_items(out.offers, [&](const Offer& offered) { return offer(offered, voter.out); }),
                     json_text(out.winner),
                     matched ? R"(,"match":)" + json_text(out.offers.front().match) : "");
}

std::string StepJson::comparator(const StepRecord& step, const Voters::Comparator& voter) const {
  const Crossing& out = step.nets[voter.out];
  return fmt::format(R"({}:{{{},"votes":{},"voters":{},"winner":{}}})", json_text(voter.name),
                     value_keys(voter.out, out.token.content, out.token.frame), out.token.votes,
                     out.token.voters, json_text(out.winner));
}

}  // namespace tapline
