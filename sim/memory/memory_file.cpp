#include "sim/memory/memory_file.hpp"

#include <fmt/format.h>

#include "modules/core/limits.hpp"
#include "modules/core/out_of_memory.hpp"
#include "sim/experiment/script_checks.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/memory/design.hpp"

namespace tapline {
namespace {

/// Replaces frames throughout a script.
struct FrameReplacer {
  std::map<FrameId, FrameId> cs;
  std::map<FrameId, FrameId> us;

  static void replace(FrameId& frame, const std::map<FrameId, FrameId>& by) {
    if (const auto found = by.find(frame); found != by.end()) frame = found->second;
  }

  static void replace(Sequence& frames, const std::map<FrameId, FrameId>& by) {
    for (FrameId& frame : frames) replace(frame, by);
  }

  void operator()(StoredSequence& sequence) const {
    replace(sequence.cs, cs);
    replace(sequence.us, us);
    replace(sequence.label, us);
  }

  void operator()(Learn& learn) const { (*this)(learn.sequence); }

  void operator()(Evaluate& evaluate) const {
    for (TestSequence& test : evaluate.given) (*this)(test.sequence);
  }

  void operator()(SetThresholds& /*thresholds*/) const {}

  template <typename Question>
  void operator()(Question& question) const {
    replace(question.cue.frames, cs);
    if (question.expect) replace(*question.expect, us);
  }
};

std::map<FrameId, FrameId> adopt_names(const SavedPatterns& saved, Patterns& patterns, const Location& file) {
  std::vector<std::pair<std::string_view, FrameId>> names;
  names.reserve(saved.names.size());
  for (std::size_t i = 0; i < saved.names.size(); ++i) names.emplace_back(saved.names[i], saved.frames[i]);
  return patterns.adopt(names, file);
}

void adopt_names(const Memory& memory, Workload& workload, const Location& file) {
  FrameReplacer replacer;
  replacer.cs = adopt_names(memory.cs, *workload.patterns, file);
  replacer.us = workload.us_patterns == workload.patterns
                    ? replacer.cs
                    : adopt_names(memory.us, *workload.us_patterns, file);
  for (Entry& entry : workload.script) std::visit(replacer, entry.action);
}

/// A data file may name far more frames than were learned, so only the names of those are kept.
void keep_names(const Patterns& patterns, const UsedFrames& learned, SavedPatterns& saved) {
  for (auto& [name, frame] : patterns.all()) {
    if (patterns.is_listed() && !learned.contains(frame)) continue;
    saved.names.push_back(std::move(name));
    saved.frames.push_back(frame);
  }
}

}  // namespace

Memory read_memory(const std::string& path, Inputs& inputs, FrameStores& stores) {
  return while_doing("loading " + path, [&] {
    return decode_memory(inputs.read(path, Location::in("--load"), 4 * limits::data_bytes), stores,
                         Location::in(path));
  });
}

Past take_past(Memory& memory, const std::string& file) {
  return {.entries = memory.entries,
          .sequences = std::move(memory.sequences),
          .noisy_lessons = std::move(memory.noisy_lessons),
          .encoding = memory.cs.encoding,
          .us_encoding = memory.us.encoding,
          .file = file,
          .streams = std::move(memory.streams)};
}

void attach_memory(Experiment& experiment, Memory memory, Past past) {
  const Location file = Location::in(past.file);
  keep_saved_switches(memory, experiment.netlist);
  if (const std::string cause = design_mismatch(memory, experiment.netlist); !cause.empty()) {
    throw InputError(file, fmt::format("this memory was saved from another design (topology '{}'): {}",
                                       memory.topology, cause));
  }
  adopt_names(memory, *experiment.workload, file);
  for (std::size_t i = 0; i < memory.modules.size(); ++i) {
    if (!memory.states[i].arrays.empty()) past.modules[memory.modules[i].name] = std::move(memory.states[i]);
  }
  experiment.past = std::move(past);
  check_script(experiment);
}

Experiment load_with_memory(Node config, Inputs inputs, const Registry& registry,
                            const std::string& memory_path) {
  const auto workload = std::make_shared<Workload>();
  // First, since its encoding and its labels decide how the config's patterns are read.
  Memory memory = read_memory(memory_path, inputs, workload->stores);
  Past past = take_past(memory, memory_path);
  // A config that shows no frames, as one for an export may, needs no source of them.
  const Node* script = config.is_map() ? config.find("script") : nullptr;
  const bool shows_nothing = script != nullptr && (script->children.empty() || past.encoding.stream);
  if (shows_nothing && !config.find("data") && !config.find("patterns") &&
      (past.encoding.stream || !past.encoding.scales.empty())) {
    workload->patterns = std::make_shared<Patterns>(memory.cs.shape, workload->stores);
    workload->stream = past.encoding.stream;
  }
  fill_workload(*workload, config, inputs, past);
  if (!memory.us.names.empty() && workload->us_patterns == workload->patterns) {
    throw InputError(Location::in(memory_path),
                     "this memory was learned with `us_patterns`, so the config needs them too");
  }
  Experiment experiment = make_experiment(std::move(config), workload, std::move(inputs), registry);
  attach_memory(experiment, std::move(memory), std::move(past));
  return experiment;
}

void write_memory(const Experiment& experiment, std::vector<State> states, const ByteSink& sink) {
  const Workload& workload = *experiment.workload;
  const Past& past = experiment.past;
  Memory memory{.topology = experiment.netlist.name,
                .entries = past.entries + workload.script.size(),
                .cs = {.shape = workload.patterns->shape(), .encoding = experiment.encoding()},
                .us = {.shape = workload.us_patterns->shape(), .encoding = experiment.us_encoding()},
                .sequences = past.sequences,
                .noisy_lessons = past.noisy_lessons,
                .modules = describe_modules(experiment.netlist),
                .states = std::move(states),
                .streams = experiment.learned_streams()};
  for (std::size_t entry = 0; entry < workload.script.size(); ++entry) {
    const auto* learn = std::get_if<Learn>(&workload.script[entry].action);
    if (learn == nullptr || learn->stream) continue;
    if (!learn->noise.is_none()) {
      memory.noisy_lessons.push_back(
          {memory.sequences.size(), learn->noise, learn->presentations, experiment.random_key(entry)});
    }
    memory.sequences.emplace_back(learn->sequence).origin.presentations = learn->presentations;
  }
  auto learned = frames_in_use(memory, workload.stores);
  keep_names(*workload.patterns, learned[memory.cs.shape.pixels()], memory.cs);
  if (workload.us_patterns != workload.patterns)
    keep_names(*workload.us_patterns, learned[memory.us.shape.pixels()], memory.us);
  encode_memory(memory, workload.stores, sink);
}

void save_memory(const std::string& path, const Experiment& experiment, const Result& result) {
  AtomicFile file(path);
  write_memory(experiment, result.states, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

}  // namespace tapline
