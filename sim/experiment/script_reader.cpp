#include "sim/experiment/script_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/experiment/data.hpp"
#include "sim/experiment/hold_out.hpp"
#include "sim/experiment/sequence_reader.hpp"
#include "sim/experiment/stream_script.hpp"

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

double optional_real(const Node& entry, std::string_view key, double minimum, double maximum,
                     double otherwise) {
  const Node* value = entry.find(key);
  return value ? value->as_real(minimum, maximum) : otherwise;
}

Pace read_pace(const Node& entry) {
  return {optional_real(entry, "speed", 0.01, 100, 1), optional_share(entry, "drop")};
}

/// `evaluate: all` and `evaluate: 200`, or a number that is mistyped. Anything else is a sequence.
bool means_stored(const Node& subject) {
  return subject.is_null() || (subject.is_scalar() && (lower_case(subject.text) == "all" ||
                                                       subject.text.find_first_of("0123456789+-.") == 0));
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
  const char* expected = "expected one of learn, recall, predict, classify, list, evaluate and thresholds";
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
      : cs_(*workload.patterns), us_(*workload.us_patterns), sequences_(workload, inputs) {}

  void define(const Node& sequence) {
    const Node name = Node::scalar(sequence.key, sequence.key_where);
    sequences_.read(sequence, cs_, &name);
  }

  void read(const Node& entry) {
    constexpr std::array readers{&ScriptReader::learn,    &ScriptReader::recall, &ScriptReader::predict,
                                 &ScriptReader::classify, &ScriptReader::list,   &ScriptReader::evaluate};
    const Verb& verb = verb_of(entry);
    entry.allow_keys(verb.keys);
    if (verb.name == "thresholds")
      entry.at(verb.name).fail(
          "only a design that listens has these; give the data `events`, or load such a memory");
    (this->*readers.at(&verb - script_verbs().data()))(entry, entry.at(verb.name));
  }

  Script take() { return std::move(script_); }

 private:
  Noise noise(const Node& entry) const {
    const Shape shape = cs_.shape();
    return {optional_share(entry, "noise"),
            optional_whole(entry, "move", 0, shape.pixels() / 2).value_or(0),
            optional_real(entry, "gaussian", 0, 1000, 0),
            optional_real(entry, "gain", 0, 255, 1),
            optional_share(entry, "occlusion"),
            optional_whole(entry, "shift", 0, std::max(shape.width, shape.height) - 1).value_or(0)};
  }

  static void check_frames(const Sequence& frames, const Node& node, bool allow_gaps) {
    if (frames.empty()) node.fail("the sequence is empty");
    if (!allow_gaps && std::ranges::count(frames, no_frame) > 0)
      node.fail("a sequence to learn or evaluate cannot have a gap (null)");
  }

  /// One for each recording or line.
  std::vector<Cue> cues(const Node& entry, const Node& subject) {
    Cue cue{.noise = noise(entry), .pace = read_pace(entry)};
    if (const Node* hold = entry.find("hold")) cue.hold = hold->as_range(1, 1000);
    std::vector<Cue> all;
    for (auto& [frames, source] : sequences_.read_parts(subject, entry.find("name"))) {
      check_frames(frames, subject, true);
      all.push_back({std::move(frames), cue.noise, cue.hold, cue.pace, source});
    }
    return all;
  }

  /// The sequences of a `learn` or an `evaluate`, each with its US or label.
  std::vector<TestSequence> with_answers(const Node& entry, const Node& subject) {
    const Node* label = entry.find("label");
    const Node* us = entry.find("us");
    if (label && us) us->fail("the label is the US; remove `us` or `label`");
    if (us && subject.is_map() && subject.find("lines"))
      us->fail("this needs one sequence, and `lines` gives many");
    const FrameId common_label = label ? us_.frame_of(label->as_text(), label->where) : no_frame;
    std::vector<TestSequence> all;
    for (auto& [frames, source] : sequences_.read_parts(subject, entry.find("name"))) {
      check_frames(frames, subject, false);
      StoredSequence sequence{.cs = std::move(frames), .label = common_label};
      if (source.set) sequence.origin = {recording_of(source).origin, frames_in(source).first};
      if (!label && !us && source.set && !recording_of(source).label.empty())
        sequence.label = us_.frame_of(recording_of(source).label, subject.where);
      if (!sequence.has_label() && !us && &cs_ != &us_) {
        entry.fail(fmt::format(
            "with `us_patterns` or labels in a config or its memory, every `{}` needs `us` or `label`",
            subject.key));
      }
      all.push_back({std::move(sequence), source});
    }
    if (us && all.size() > 1) us->fail("this needs one sequence, and `data` gives many");
    if (us) read_us(*us, all.front().sequence);
    return all;
  }

  void read_us(const Node& us, StoredSequence& sequence) {
    sequence.us = sequences_.read(us, us_);
    check_frames(sequence.us, us, false);
    if (sequence.us.size() != sequence.cs.size()) {
      us.fail(fmt::format("the US has {} frames and the CS {}; they pair up one to one", sequence.us.size(),
                          sequence.cs.size()));
    }
  }

  /// Adds the question once for each cue.
  template <typename Question>
  void ask(const Node& entry, std::vector<Cue> cues, const Question& question) {
    for (Cue& cue : cues) {
      script_.push_back({entry.where, question});
      std::get<Question>(script_.back().action).cue = std::move(cue);
    }
  }

  std::optional<Sequence> expected(const Node& entry) {
    const Node* expect = entry.find("expect");
    return expect ? std::optional{sequences_.read(*expect, us_)} : std::nullopt;
  }

  void learn(const Node& entry, const Node& subject) {
    const Ending ending = read_ending(entry);
    const Noise added = noise(entry);
    const std::uint64_t presentations = optional_whole(entry, "presentations", 1).value_or(1);
    for (auto& [sequence, source] : with_answers(entry, subject)) {
      sequence.ending = ending;
      script_.push_back({entry.where, Learn{std::move(sequence), added, presentations, source}});
    }
  }

  void recall(const Node& entry, const Node& subject) {
    std::vector<Cue> all = cues(entry, subject);
    Recall recall{.expect = expected(entry)};
    if (const auto steps = optional_whole(entry, "steps", 0)) recall.steps = Steps{*steps};
    if (const Node* stop = entry.find("expect_stop")) recall.expect_stop = read_stop(*stop);
    ask(entry, std::move(all), recall);
  }

  void predict(const Node& entry, const Node& subject) {
    std::vector<Cue> all = cues(entry, subject);
    ask(entry, std::move(all), Predict{.expect = expected(entry)});
  }

  void classify(const Node& entry, const Node& subject) {
    std::vector<Cue> all = cues(entry, subject);
    Classify classify;
    if (const Node* expect = entry.find("expect")) {
      classify.expect = expect->is_null() ? no_frame : us_.frame_of(expect->as_text(), expect->where);
    }
    ask(entry, std::move(all), classify);
  }

  void list(const Node& entry, const Node& subject) {
    std::vector<Cue> all = cues(entry, subject);
    ask(entry, std::move(all), List{.first = optional_whole(entry, "first", 1), .expect = expected(entry)});
  }

  void evaluate(const Node& entry, const Node& subject) {
    Evaluate evaluate{
        .noise = noise(entry), .gap_rate = optional_share(entry, "gap_rate"), .pace = read_pace(entry)};
    if (const auto length = optional_whole(entry, "cue_length", 1)) evaluate.cue_length = Steps{*length};
    if (const auto steps = optional_whole(entry, "steps", 1)) evaluate.steps = Steps{*steps};
    evaluate.tolerance = Steps{optional_whole(entry, "tolerance", 0, 1000).value_or(0)};
    if (means_stored(subject)) {
      if (subject.is_null()) subject.fail("expected `all`, a number of positions to sample, or a sequence");
      if (lower_case(subject.text) != "all") evaluate.samples = subject.as_whole(1, limits::script_frames);
      for (const char* key : {"us", "label"}) {
        if (const Node* value = entry.find(key))
          value->fail("what is stored has its own answers; remove this");
      }
    } else {
      evaluate.given = with_answers(entry, subject);
      evaluate.shows_whole = entry.find("cue_length") == nullptr;
      if (evaluate.shows_whole && entry.find("steps"))
        entry.at("steps").fail("this counts the frames that follow a cue, so it needs `cue_length`");
      // A recording may go on after its last frame, so no end is expected there.
      for (TestSequence& test : evaluate.given)
        test.sequence.ending = test.sequence.has_label() ? Ending::marker : Ending::open;
    }
    script_.push_back({entry.where, std::move(evaluate)});
  }

  Patterns& cs_;
  Patterns& us_;
  SequenceReader sequences_;
  Script script_;
};

Script read_stream_script(const Node& config, Data* data) {
  if (const Node* sequences = config.find("sequences"))
    sequences->fail("a stream cannot be sliced; choose its parts with `range`, `seconds` or `events`");
  Script script;
  for (const Node& entry : config.at("script").as_list()) {
    const Verb& verb = verb_of(entry);
    entry.allow_keys(verb.keys);
    read_stream_entry(script, entry, verb.name, data);
  }
  const Node* share = config.find("hold_out");
  return share ? hold_out_streams(std::move(script), *share) : script;
}

}  // namespace

const std::vector<Verb>& script_verbs() {
  const auto verb = [](const std::string& name, std::vector<std::string> keys) {
    keys.insert(keys.begin(), {"noise", "move", "gaussian", "gain", "occlusion", "shift"});
    keys.push_back(name);
    return Verb{name, std::move(keys)};
  };
  static const std::vector<Verb> verbs{
      verb("learn", {"name", "us", "label", "cyclic", "end", "presentations"}),
      verb("recall", {"speed", "drop", "name", "hold", "steps", "expect", "expect_stop"}),
      verb("predict", {"speed", "drop", "name", "hold", "expect"}),
      verb("classify", {"speed", "drop", "name", "hold", "expect"}),
      verb("list", {"first", "expect"}),
      verb("evaluate", {"speed", "drop", "us", "label", "cue_length", "gap_rate", "steps", "tolerance"}),
      {"thresholds", {"thresholds"}}};
  return verbs;
}

Script read_script(const Node& config, const Workload& workload, Inputs& inputs) {
  check_written_size(config, *workload.patterns, *workload.us_patterns);
  if (workload.data) workload.data->fit(config);
  if (workload.stream) return read_stream_script(config, workload.data.get());
  ScriptReader reader(workload, inputs);
  if (const Node* sequences = config.find("sequences")) {
    for (const Node& sequence : sequences->as_map()) reader.define(sequence);
  }
  for (const Node& entry : config.at("script").as_list()) reader.read(entry);
  const Node* share = config.find("hold_out");
  return share ? hold_out(reader.take(), *share, workload.seed) : reader.take();
}

bool uses_labels(const Node& config) {
  return std::ranges::any_of(config.at("script").as_list(), [](const Node& entry) {
    return entry.is_map() && (entry.find("label") || entry.find("classify"));
  });
}

}  // namespace tapline
