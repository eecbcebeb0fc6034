#include "sim/sweep/plan/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>

#include "modules/core/text.hpp"
#include "sim/experiment/script_reader.hpp"
#include "sim/experiment/stream_script.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::sweeps {
namespace {

bool is_scored(const Entry& entry) {
  const auto scores = []<typename Action>(const Action& action) {
    if constexpr (std::is_same_v<Action, Recall>) {
      return action.expect || action.expect_stop;
    } else if constexpr (requires { action.expect; }) {
      return action.expect.has_value();
    } else {
      return std::is_same_v<Action, Evaluate>;
    }
  };
  return std::visit(scores, entry.action);
}

Node without_script(Node config) {
  config.set("script", {.type = Node::Type::list});
  std::erase_if(config.children, [](const Node& child) { return child.key == "sequences"; });
  return config;
}

}  // namespace

PointChecker::PointChecker(const Node& base, const std::vector<Setting>& fixed, const Registry& registry)
    : registry_(registry) {
  Inputs inputs;
  base_ = inputs.read_yaml(base.as_path(), base.where);
  if (base_.is_map() && base_.find("vary")) base.fail("this names a sweep, where an experiment is needed");
  note_inputs(inputs);
  for (const Setting& setting : fixed) apply_setting(base_, setting);
  // Hashes the values and not the text, so that editing a comment does not rerun the sweep.
  base_hash_ = content_hash(emit_yaml(base_, true));
  design_base_ = without_script(base_);
}

std::uint64_t PointChecker::seed() const { return seed_of(base_); }

Experiment PointChecker::experiment(const std::vector<Setting>& settings,
                                    const std::vector<std::string>& texts) {
  prepare_workload(settings, texts);
  Node config = design_base_;
  for (const Setting& setting : settings) {
    if (!changes_workload(setting)) apply_setting(config, setting);
  }
  Experiment made = make_experiment(std::move(config), workload_, {}, registry_);
  targets_.try_emplace(made.target->name, made.target);
  return made;
}

std::string PointChecker::check(const std::vector<Setting>& settings, const std::vector<std::string>& texts) {
  const Experiment made = experiment(settings, texts);
  warnings_.insert(made.netlist.warnings.begin(), made.netlist.warnings.end());
  return content_hash(joined({base_hash_, joined(texts, "\n"), workload_files_, note_inputs(made.inputs)}));
}

void PointChecker::prepare_workload(const std::vector<Setting>& settings,
                                    const std::vector<std::string>& texts) {
  std::string text;
  std::string sources;
  for (std::size_t number = 0; number < settings.size(); ++number) {
    if (changes_workload(settings[number])) text += texts[number] + "\n";
    if (changes_sources(settings[number])) sources += texts[number] + "\n";
  }
  if (workload_ && text == workload_text_) return;
  Node config = base_;
  for (const Setting& setting : settings) {
    // A base may leave its topology to the sweep.
    if (changes_workload(setting) || setting.key == "topology") apply_setting(config, setting);
  }
  read_workload(config, sources + (uses_labels(config) ? "labels" : ""));
  workload_text_ = text;
  measures_accuracy_ = measures_accuracy_ || std::ranges::any_of(workload_->script, is_scored);
}

void PointChecker::read_workload(const Node& config, const std::string& sources) {
  const auto take_script = [&] {
    Inputs inputs = source_inputs_;
    workload_->script = read_script(config, *workload_, inputs);
    if (workload_->stream) note_stream_labels(*workload_, {});
    workload_files_ = note_inputs(inputs);
    for (const std::string& warning : workload_->warnings()) warnings_.insert(warning);
  };
  if (workload_ && sources == sources_text_) {
    try {
      take_script();
      return;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a fresh load tells whether it is real
      // Earlier scripts may have used up a small set of random codes.
    }
  }
  workload_.reset();
  source_inputs_ = {};
  // The script is left out, so that its files do not count as inputs of later scripts. It stays if it uses
  // labels, since that affects how the patterns are loaded.
  workload_ = load_workload(uses_labels(config) ? config : without_script(config), source_inputs_);
  sources_text_ = sources;
  take_script();
}

std::string PointChecker::note_inputs(const Inputs& inputs) {
  std::string files;
  for (const auto& [path, hash] : inputs.hashes()) {
    const bool changed = inputs_.try_emplace(path, hash).first->second != hash;
    if (changed) throw InputError(in_quotes(path) + " changed while the sweep was reading it");
    // The file's name is hashed, since a PNG's name is its pattern's name. Its folder is not, so a project
    // can be moved.
    files += fmt::format("{} {}\n", stem_of(path), hash);
  }
  return content_hash(files);
}

}  // namespace tapline::sweeps
