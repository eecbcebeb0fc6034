#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/run/simulate.hpp"

namespace tapline {
namespace {

ExitStatus run(const Arguments& arguments, const Registry& registry) {
  const Experiment experiment = experiment_from(arguments, registry);
  const Result result = simulate(experiment, {.every_edge = arguments.has("--every-edge")});
  const auto name = [&](FrameId frame) {
    const auto found = frame == no_frame ? std::nullopt : experiment.workload->us_patterns->name_of(frame);
    return found ? nlohmann::json(*found) : nlohmann::json();
  };
  nlohmann::json json{{"cycles", result.cycles.count}};
  for (const RecallResult& recall : result.recalls) {
    nlohmann::json output = nlohmann::json::array();
    for (const FrameId frame : recall.output) output.push_back(name(frame));
    json["recalls"].push_back(
        {{"output", output}, {"stop", name_of(recall.stop)}, {"cycles", recall.cycles.count}});
  }
  for (const PredictionResult& prediction : result.predictions) {
    nlohmann::json output = nlohmann::json::array();
    for (const Token& answer : prediction.answers) output.push_back(name(answer.frame));
    json["predictions"].push_back({{"output", output}});
  }
  print_result(json.dump() + "\n");
  return result.unmet_expectations == 0 ? ExitStatus::done : ExitStatus::unmet;
}

}  // namespace

Command run_command() {
  return {"run", "Simulate an experiment",
          with_config_options(
              {{"--json", "Print the result as JSON", Option::Takes::nothing},
               {"--every-edge", "Wake every module on every clock edge", Option::Takes::nothing}}),
          run};
}

}  // namespace tapline
