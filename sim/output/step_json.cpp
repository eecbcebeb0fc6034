#include "sim/output/step_json.hpp"

#include "sim/output/scores.hpp"

namespace tapline {

StepJson::StepJson(JsonWriter& json, const Experiment& experiment, FrameNames& names)
    : json_(json),
      netlist_(experiment.netlist),
      names_(names),
      voters_(VotingModules::of(netlist_)),
      origins_(experiment),
      stream_labels_(experiment.learned_streams().labels) {}

void StepJson::write(const StepRecord& step) {
  json_.begin_object();
  json_.add("entry", step.entry + 1);
  json_.add("step", step.position);
  add_field(ChannelSignal::mode, {.token = {step.mode}});
  json_.add("start", step.start.count);
  json_.add("cycles", step.cycles.count);
  json_.key("cs");
  write_token(step, netlist_.cs);
  json_.key("us");
  write_token(step, netlist_.us);
  json_.key("out");
  netlist_.out ? write_token(step, *netlist_.out) : json_.null();
  json_.key("networks").object([&] {
    for (const VotingModules::Network& network : voters_.networks) add_network(step, network);
  });
  json_.key("comparators").object([&] {
    for (const VotingModules::Comparator& comparator : voters_.comparators) add_comparator(step, comparator);
  });
  json_.end_object();
}

/// For a field that is a number or a word.
void StepJson::add_field(ChannelSignal field, const ChannelSample& sample) {
  const SignalSpec& spec = spec_of(field);
  const std::uint64_t value = spec.read(sample);
  if (spec.form == SignalSpec::Form::word) {
    json_.add(spec.name, spec.word(value));
  } else if (spec.form == SignalSpec::Form::real) {
    json_.add(spec.name, double{real_of(value)});
  } else {
    json_.add(spec.name, value);
  }
}

void StepJson::add_content(std::size_t net, Content content, FrameId frame) {
  add_field(ChannelSignal::content, {.token = {.content = content}});
  if (content != Content::frame) return;
  const FrameNames::Identity identity = names_.identify(net, frame);
  json_.add(spec_of(ChannelSignal::name).name, identity.name);
  if (!identity.name) json_.add("nearest", identity.nearest);
}

void StepJson::write_token(const StepRecord& step, std::size_t net) {
  const Token& token = step.nets[net].token;
  json_.object([&] { add_content(net, token.content, token.frame); });
}

void StepJson::write_answer(const RecordedAnswer& answer, std::size_t net) {
  json_.object([&] {
    add_content(net, answer.content, answer.frame);
    if (answer.place_count == 0) return;
    json_.key("places").list(answer.first_places);
    json_.add("place_count", answer.place_count);
  });
}

void StepJson::add_network(const StepRecord& step, const VotingModules::Network& network) {
  const NetRecord& out = step.nets[network.out];
  json_.key(network.name).object([&] {
    json_.key("inputs").list(network.inputs, [&](std::size_t net) { write_token(step, net); });
    json_.key("answers").list(out.answers,
                              [&](const RecordedAnswer& answer) { write_answer(answer, network.out); });
    json_.add("winner", out.winner);
    if (step.mode == Mode::recall && !out.answers.empty())
      add_field(ChannelSignal::match, {.match = out.answers.front().match});
  });
}

void StepJson::add_comparator(const StepRecord& step, const VotingModules::Comparator& comparator) {
  const NetRecord& out = step.nets[comparator.out];
  json_.key(comparator.name).object([&] {
    add_content(comparator.out, out.token.content, out.token.frame);
    add_field(ChannelSignal::votes, {.token = out.token});
    add_field(ChannelSignal::voters, {.token = out.token});
    json_.add("winner", out.winner);
    if (out.token.label < stream_labels_.size()) json_.add("label", stream_labels_[out.token.label]);
    add_scores(json_, score_on(netlist_, comparator.out), out.token, step.full_score);
    origins_.write(json_.key("origin"), out.token.place);
  });
}

}  // namespace tapline
