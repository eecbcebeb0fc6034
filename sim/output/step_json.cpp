#include "sim/output/step_json.hpp"

#include <fmt/format.h>

#include "modules/core/fields.hpp"
#include "sim/text/json.hpp"

namespace tapline {
namespace {

std::string key_of(ChannelField field) { return fmt::format(R"("{}":)", spec_of(field).name); }

/// A field that is a number or a word, with its key.
std::string json_field(ChannelField field, const ChannelSample& sample) {
  const FieldSpec& spec = spec_of(field);
  const std::uint64_t value = spec.read(sample);
  if (spec.form == FieldSpec::Form::word) return key_of(field) + json_text(spec.word(value));
  return key_of(field) + (spec.form == FieldSpec::Form::real ? json_text(real_of(value)) : json_text(value));
}

}  // namespace

StepJson::StepJson(const Netlist& netlist, FrameNames& names)
    : netlist_(netlist), names_(names), voters_(Voters::of(netlist)) {}

std::string StepJson::item(const StepRecord& step) const {
  return fmt::format(
      R"({{"entry":{},"step":{},{},"start":{},"cycles":{},"cs":{},"us":{},"out":{},)"
      R"("networks":{{{}}},"comparators":{{{}}}}})",
      step.entry + 1, step.position, json_field(ChannelField::mode, {.token = {step.mode}}), step.start.count,
      step.cycles.count, token(step, netlist_.cs), token(step, netlist_.us),
      netlist_.out ? token(step, *netlist_.out) : "null",
      json_items(voters_.networks, [&](const auto& voter) { return network(step, voter); }),
      json_items(voters_.comparators, [&](const auto& voter) { return comparator(step, voter); }));
}

std::string StepJson::value_keys(std::size_t net, Content content, FrameId frame) const {
  std::string keys = json_field(ChannelField::content, {.token = {.content = content}});
  if (content != Content::frame) return keys;
  const FrameNames::Identity identity = names_.identify(net, frame);
  keys += "," + key_of(ChannelField::name) + json_text(identity.name);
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
  return fmt::format(
      R"({}:{{"inputs":[{}],"answers":[{}],"winner":{}{}}})", json_text(voter.name),
      json_items(voter.inputs, [&](std::size_t net) { return token(step, net); }),
      json_items(out.offers, [&](const Offer& offered) { return offer(offered, voter.out); }),
      json_text(out.winner),
      matched ? "," + json_field(ChannelField::match, {.match = out.offers.front().match}) : "");
}

std::string StepJson::comparator(const StepRecord& step, const Voters::Comparator& voter) const {
  const Crossing& out = step.nets[voter.out];
  return fmt::format(R"({}:{{{},{},{},"winner":{}}})", json_text(voter.name),
                     value_keys(voter.out, out.token.content, out.token.frame),
                     json_field(ChannelField::votes, {.token = out.token}),
                     json_field(ChannelField::voters, {.token = out.token}), json_text(out.winner));
}

}  // namespace tapline
