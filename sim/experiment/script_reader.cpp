#include "sim/experiment/script_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "modules/core/limits.hpp"
#include "sim/experiment/sequence_reader.hpp"

namespace tapline {
namespace {

std::optional<std::uint64_t> optional_whole(const Node& entry, std::string_view key, std::uint64_t minimum,
                                            std::uint64_t maximum = limits::sequence_frames) {
  const Node* value = entry.find(key);
  return value ? std::optional{value->as_whole(minimum, maximum)} : std::nullopt;
}

double optional_share(const Node& entry, std::string_view key) {
  const Node* value = entry.find(key);
  return value ? value->as_real(0, 1) : 0;
}

Ending read_ending(const Node& entry) {
  const Node* cyclic = entry.find("cyclic");
  const Node* end = entry.find("end");
  if (cyclic && cyclic->as_switch()) {
    if (end) end->fail("a cyclic sequence has no end; remove `end` or `cyclic`");
    return Ending::cyclic;
  }
  return end && end->as_choice({"marker", "open"}) == "open" ? Ending::open : Ending::marker;
}

Stop read_stop(const Node& node) {
  std::vector<std::string> names;
  for (const Stop stop : {Stop::steps, Stop::end, Stop::unknown, Stop::ambiguous})
    names.emplace_back(name_of(stop));
  return static_cast<Stop>(node.as_choice_index(names));
}

const Verb& verb_of(const Node& entry) {
  const char* expected = "expected one of learn, recall, predict, classify, list and evaluate";
  if (!entry.is_map()) entry.fail(fmt::format("{}, as in `- learn: ABC`", expected));
  const Verb* found = nullptr;
  for (const Verb& verb : script_verbs()) {
    if (!entry.find(verb.name)) continue;
    if (found)
      entry.fail(
          fmt::format("one entry has both `{}` and `{}`; start each with a dash", found->name, verb.name));
    found = &verb;
  }
  if (found) return *found;
  // A misspelt verb is the likely cause, so the verbs go first.
  std::vector<std::string> keys;
  for (const Verb& verb : script_verbs()) {
    keys.insert(keys.begin(), verb.name);
    keys.insert(keys.end(), verb.keys.begin(), verb.keys.end());
  }
  entry.allow_keys(keys);
  entry.fail(expected);
}

class ScriptReader {
 public:
  ScriptReader(const Workload& workload, Inputs& inputs)
      : cs_(*workload.patterns), us_(*workload.us_patterns), sequences_(workload.seed, inputs) {}

  void define(const Node& sequence) {
    const Node name = Node::scalar(sequence.key, sequence.key_where);
    sequences_.read(sequence, cs_, &name);
  }

  void read(const Node& entry) {
    constexpr std::array readers{&ScriptReader::learn,    &ScriptReader::recall, &ScriptReader::predict,
                                 &ScriptReader::classify, &ScriptReader::list,   &ScriptReader::evaluate};
    const Verb& verb = verb_of(entry);
    entry.allow_keys(verb.keys);
    (this->*readers.at(&verb - script_verbs().data()))(entry, entry.at(verb.name));
  }

  Script take() { return std::move(script_); }

 private:
  Noise noise(const Node& entry) const {
    return {optional_share(entry, "noise"),
            optional_whole(entry, "move", 0, cs_.shape().pixels() / 2).value_or(0)};
  }

  Sequence frames(const Node& node, Patterns& patterns, const Node* name = nullptr) {
    Sequence sequence = sequences_.read(node, patterns, name);
    if (sequence.empty()) node.fail("the sequence is empty");
    return sequence;
  }

  Sequence frames_to_learn(const Node& node, Patterns& patterns, const Node* name = nullptr) {
    Sequence sequence = frames(node, patterns, name);
    if (std::ranges::count(sequence, no_frame) > 0) node.fail("a sequence to learn cannot have a gap (null)");
    return sequence;
  }

  Cue cue(const Node& entry, const Node& subject) {
    Cue cue{frames(subject, cs_, entry.find("name")), noise(entry)};
    if (const Node* hold = entry.find("hold")) cue.hold = hold->as_range(1, 1000);
    return cue;
  }

  std::optional<Sequence> expected(const Node& entry) {
    const Node* expect = entry.find("expect");
    return expect ? std::optional{sequences_.read(*expect, us_)} : std::nullopt;
  }

  void learn(const Node& entry, const Node& subject) {
    Learn learn{
        {.ending = read_ending(entry)}, noise(entry), optional_whole(entry, "presentations", 1).value_or(1)};
    const Node* label = entry.find("label");
    const Node* us = entry.find("us");
    if (label && us) us->fail("the label is the US; remove `us` or `label`");
    if (label) learn.sequence.label = us_.frame_of(label->as_text(), label->where);
    if (!label && !us && &cs_ != &us_) {
      entry.fail(
          "with `us_patterns` or labels in a config or its memory, every `learn` needs `us` or `label`");
    }
    if (subject.is_map() && subject.find("lines")) {
      learn_lines(entry, subject, learn);
      return;
    }
    learn.sequence.cs = frames_to_learn(subject, cs_, entry.find("name"));
    if (us) {
      learn.sequence.us = frames_to_learn(*us, us_);
      if (learn.sequence.us.size() != learn.sequence.cs.size()) {
        us->fail(fmt::format("the US has {} frames and the CS {}; they pair up one to one",
                             learn.sequence.us.size(), learn.sequence.cs.size()));
      }
    }
    script_.push_back({entry.where, std::move(learn)});
  }

  void learn_lines(const Node& entry, const Node& subject, Learn& learn) {
    for (const char* key : {"us", "name"}) {
      if (const Node* value = entry.find(key)) value->fail("this needs one sequence, and `lines` gives many");
    }
    for (Sequence& line : sequences_.read_lines(subject, cs_)) {
      learn.sequence.cs = std::move(line);
      script_.push_back({entry.where, learn});
    }
  }

  void recall(const Node& entry, const Node& subject) {
    Recall recall{cue(entry, subject), std::nullopt, expected(entry)};
    if (const auto steps = optional_whole(entry, "steps", 0)) recall.steps = Steps{*steps};
    if (const Node* stop = entry.find("expect_stop")) recall.expect_stop = read_stop(*stop);
    script_.push_back({entry.where, std::move(recall)});
  }

  void predict(const Node& entry, const Node& subject) {
    script_.push_back({entry.where, Predict{cue(entry, subject), expected(entry)}});
  }

  void classify(const Node& entry, const Node& subject) {
    Classify classify{cue(entry, subject)};
    if (const Node* expect = entry.find("expect")) {
      classify.expect = expect->is_null() ? no_frame : us_.frame_of(expect->as_text(), expect->where);
    }
    script_.push_back({entry.where, std::move(classify)});
  }

  void list(const Node& entry, const Node& subject) {
    script_.push_back(
        {entry.where, List{cue(entry, subject), optional_whole(entry, "first", 1), expected(entry)}});
  }

  void evaluate(const Node& entry, const Node& subject) {
    Evaluate evaluate{.noise = noise(entry), .gap_rate = optional_share(entry, "gap_rate")};
    if (const auto length = optional_whole(entry, "cue_length", 1)) evaluate.cue_length = Steps{*length};
    if (const auto steps = optional_whole(entry, "steps", 1)) evaluate.steps = Steps{*steps};
    if (!subject.is_scalar()) subject.fail("expected `all`, or a number of positions to sample");
    if (subject.text.find_first_of("0123456789") == std::string::npos) {
      subject.as_choice({"all"});
    } else {
      evaluate.samples = subject.as_whole(1, limits::script_frames);
    }
    script_.push_back({entry.where, evaluate});
  }

  Patterns& cs_;
  Patterns& us_;
  SequenceReader sequences_;
  Script script_;
};

}  // namespace

const std::vector<Verb>& script_verbs() {
  static const std::vector<Verb> verbs{
      {"learn", {"noise", "move", "name", "us", "label", "cyclic", "end", "presentations", "learn"}},
      {"recall", {"noise", "move", "name", "hold", "steps", "expect", "expect_stop", "recall"}},
      {"predict", {"noise", "move", "name", "hold", "expect", "predict"}},
      {"classify", {"noise", "move", "name", "hold", "expect", "classify"}},
      {"list", {"noise", "move", "first", "expect", "list"}},
      {"evaluate", {"noise", "move", "cue_length", "gap_rate", "steps", "evaluate"}}};
  return verbs;
}

Script read_script(const Node& config, const Workload& workload, Inputs& inputs) {
  check_written_size(config, *workload.patterns, *workload.us_patterns);
  ScriptReader reader(workload, inputs);
  if (const Node* sequences = config.find("sequences")) {
    for (const Node& sequence : sequences->as_map()) reader.define(sequence);
  }
  for (const Node& entry : config.at("script").as_list()) reader.read(entry);
  return reader.take();
}

bool uses_labels(const Node& config) {
  return std::ranges::any_of(config.at("script").as_list(), [](const Node& entry) {
    return entry.is_map() && (entry.find("label") || entry.find("classify"));
  });
}

}  // namespace tapline
