#include <map>

#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/memory/memory_file.hpp"
#include "sim/output/destinations.hpp"
#include "sim/output/json_result.hpp"
#include "sim/output/summary.hpp"
#include "sim/patterns/file_names.hpp"
#include "sim/patterns/frame_writer.hpp"
#include "sim/run/simulate.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

void check_output_paths(const Arguments& arguments, const Experiment& experiment) {
  const std::string loaded = arguments.value("--load").value_or("");
  std::vector<Destination> destinations;
  if (const auto path = arguments.value("--save")) destinations.push_back({"--save", *path, false, loaded});
  if (const auto path = arguments.value("--frames")) {
    const std::string extension = extension_of(*path);
    destinations.push_back(
        {"--frames", *path, extension != ".npy" && extension != ".csv" && extension != ".tsv"});
  }
  std::vector<std::string> inputs = keys_of(experiment.inputs.hashes());
  check_destinations(destinations, inputs);
}

Sequence output_frames(const Result& result) {
  std::map<std::size_t, Sequence> by_entry;
  for (const RecallResult& recall : result.recalls) by_entry[recall.entry] = recall.output;
  for (const PredictionResult& prediction : result.predictions) {
    for (const Token& answer : prediction.answers) by_entry[prediction.entry].push_back(answer.frame);
  }
  Sequence frames;
  for (const auto& entry : by_entry) frames.insert(frames.end(), entry.second.begin(), entry.second.end());
  return frames;
}

ExitStatus run(const Arguments& arguments, const Registry& registry) {
  Experiment experiment = experiment_from(arguments, registry);
  if (const auto path = arguments.value("--load")) load_memory(*path, experiment);
  check_output_paths(arguments, experiment);
  const Result result = simulate(
      experiment, {.every_edge = arguments.has("--every-edge"), .keep_memory = arguments.has("--save")});
  if (const auto path = arguments.value("--save")) save_memory(*path, experiment, result);
  if (const auto path = arguments.value("--frames")) {
    const Patterns& patterns = *experiment.workload->us_patterns;
    write_frames(*path, output_frames(result), patterns.frames(), patterns.shape());
  }
  print_warnings(warnings_of(experiment, result));
  print_result(json_result(experiment, result));
  return result.unmet_expectations == 0 ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace

Command run_command() {
  return {"run", "Simulate an experiment",
          with_config_options(
              {{"--json", "Print the result as JSON", Option::Takes::nothing},
               {"--frames", "Write the output frames", Option::Takes::one_value, "PATH"},
               {"--save", "Save what has been learned", Option::Takes::one_value, "FILE"},
               {"--load", "Start from a saved memory", Option::Takes::one_value, "FILE"},
               {"--every-edge", "Wake every module on every clock edge", Option::Takes::nothing}}),
          run};
}

}  // namespace tapline
