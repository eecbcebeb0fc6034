// Freeing frames during a run changes no output, and keeps memory flat.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "modules/networks/network.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

struct FreeingDesign {
  std::string name;
  std::string head;  ///< The config's `topology` and `set`.
  /// Whether it learns noisy presentations in a fixed amount of room.
  bool has_fixed_size = true;
  std::string label{};

  bool lists() const { return name == "associator"; }
  friend std::ostream& operator<<(std::ostream& out, const FreeingDesign& design) {
    return out << design.name;
  }
};

std::vector<FreeingDesign> freeing_designs() {
  return {
      {"mann", "topology: mann", false},
      {"averaging", "topology: mann\nset: {net.vigilance: 0.6, delays: [1, 2, 9]}"},
      {"rounding", "topology: mann\nset: {net.vigilance: 0.6, net.weight_bits: 3}"},
      {"evicting",
       "topology: mann\nset: {net.capacity: 12, net.association_capacity: 12, net.when_full: evict}"},
      // No output waits for the second network and comparator, so they are still busy when a step ends.
      {"lagging", R"(set: {late.vigilance: 0.6, net.vigilance: 0.6}
topology:
  modules:
    gate: {kind: input_gate}
    line: {kind: delay_line}
    net: {kind: mcpn, lanes: 64, bus: 64}
    vote: {kind: set_comparator, lanes: 64}
    late: {kind: focpn, neurons: 12, lanes: 1, bus: 1}
    late_vote: {kind: average_comparator, lanes: 1}
  connections: [cs -> gate.external, gate.out -> line.in, line.out -> net.cs, us -> net.us, net.out -> vote.in,
                vote.out -> gate.feedback, gate.out -> out, vote.out -> answer,
                line.out -> late.cs, us -> late.us, late.out -> late_vote.in])"},
      {"tagged", "topology: tagged\nset: {net.vigilance: 0.6}"},
      {"tracker", "topology: tracker\nset: {net.vigilance: 0.6}"},
      {"exact_tracker", "topology: tracker", false},
      {"classifier", "topology: classifier\nset: {net.vigilance: 0.6}", true, ", label: yes"},
      {"associator", "topology: associator\nset: {net.vigilance: 0.6}"},
      {"rate_independent", "topology: rate_independent\nset: {vigilance: 0.6}"},
      {"coded", "topology: coded\nset: {dictionary.vigilance: 0.7}"},
      {"coded_tracker", "topology: coded\nset: {core: tracker, dictionary.capacity: 12}"},
      {"aligner", "topology: aligner\nset: {align.vigilance: 0.7, align.neighbours: 2}"},
      {"labelling_aligner", "topology: aligner", false, ", label: yes"},
      {"tally", "topology: tally\nset: {networks: 2, net.groups: 2}", false, ", label: yes"},
      {"dystal", "topology: dystal\nset: {net.vigilance: 0.6}"},
      {"windowed_dystal", "topology: dystal\nset: {networks: 2, net.vigilance: 0.3, net.field: 7}"},
      {"focpn", "topology: focpn\nset: {net.neurons: 12, net.vigilance: 0.6}"},
      {"hopfield", "topology: hopfield"},
      {"fukushima", "topology: fukushima"},
      {"delayed_hopfield", "topology: delayed_hopfield"},
      {"backprop", "topology: backprop\nset: {net.epochs: 2, net.hidden: 8}", false},
  };
}

constexpr const char* small_codes = "patterns: {random: {size: 8x8, active: 32}}";

/// Every kind of question that the design can answer, all with noise.
std::string noisy_questions(const FreeingDesign& design) {
  if (design.lists()) return "{list: AB, noise: 0.05}, {list: C, gaussian: 30}";
  std::string questions =
      "{predict: [A, B, null, D, E, F, G, H, Z, A, B], noise: 0.1, hold: 1..2}, "
      "{predict: ABCDEFGH, gaussian: 60, hold: 2}, "
      "{evaluate: all, noise: 0.05, steps: 2}";
  return questions + (design.label.empty() ? ", {recall: ABC, noise: 0.05, speed: 0.5, steps: 9}"
                                           : ", {classify: BCD, noise: 0.05, speed: 0.5}");
}

class Freeing : public ::testing::TestWithParam<FreeingDesign> {
 protected:
  /// All that three runs print and write: a plain one that saves, one with observers, and one that loads.
  static std::map<std::string, std::string> outputs_when_freeing(const char* when) {
    ::setenv("TAPLINE_FREE_FRAMES", when, 1);
    const FreeingDesign& design = GetParam();
    const std::string config = fmt::format(
        "{0}\n{1}\nscript: [{{learn: ABCDEFGH, noise: 0.04, presentations: 4{2}}}, {3}, "
        "{{learn: IJAK, cyclic: {4}, noise: 0.04, presentations: 3{2}}}, {3}]",
        design.head, small_codes, design.label, noisy_questions(design), design.label.empty());
    const Sandbox box;
    std::map<std::string, std::string> outputs;
    const auto run = [&](const std::string& name, const std::vector<std::string>& options) {
      const ProcessResult result = box.run(config, options);
      EXPECT_EQ(result.status, 0) << result.err;
      outputs[name] = result.out + result.err;
    };
    run("plain", {"--json", "--save", "first", "--frames", "frames.npy"});
    run("observed", {"--explain", "--report", "report.html", "--vcd", "waves.vcd", "--trace", "*.frame",
                     "--trace", "*.name"});
    run("loaded", {"--json", "--explain", "--load", "first", "--save", "second"});
    for (const char* file : {"first", "second", "frames.npy", "report.html", "waves.vcd"})
      outputs[file] = box.read(file);
    return outputs;
  }
};

TEST_P(Freeing, AfterEveryStepChangesNoOutput) {
  const auto expected = outputs_when_freeing("never");
  for (const auto& [name, bytes] : outputs_when_freeing("always"))
    EXPECT_TRUE(bytes == expected.at(name)) << name;
}

struct CountedRun {
  Result result;
  std::size_t most_frames = 0;  ///< In the store at once.
};

CountedRun run_and_count(const std::string& text, const Registry& registry = shipped_kinds(),
                         const RunOptions& options = {}) {
  const Node config = parse_yaml(text, "config");
  Inputs inputs;
  const auto workload = load_workload(config, inputs);
  return {simulate(make_experiment(config, workload, inputs, registry), options),
          workload->patterns->frames().size()};
}

TEST_P(Freeing, FewOfManyNoisyFramesAreHeldAtOnce) {
  ::setenv("TAPLINE_FREE_FRAMES", "always", 1);
  const FreeingDesign& design = GetParam();
  // 2,000 noisy frames in the cue, and as many in the lessons. Only the last answer is a result.
  std::string question = design.label.empty() ? "steps: 1, recall" : "classify";
  question = design.lists() ? "list: ABCDEFGH" : question + ": ABCDEFGH, hold: 250";
  const CountedRun run = run_and_count(fmt::format(
      "{}\n{}\nscript: [{{learn: ABCDEFGH, noise: 0.04, presentations: {}{}}}, {{{}, noise: 0.1}}]",
      design.head, small_codes, design.has_fixed_size ? 250 : 1, design.label, question));
  EXPECT_LT(run.most_frames, 500U);
}

INSTANTIATE_TEST_SUITE_P(, Freeing, ::testing::ValuesIn(freeing_designs()),
                         [](const auto& test) { return test.param.name; });

TEST(FreeingByDefault, TenTimesTheStepsHoldAboutAsManyFrames) {
  const auto most_frames = [](int times) {
    return run_and_count(fmt::format(R"(
topology: mann
set: {{net.vigilance: 0.6}}
patterns: {{random: {{size: 28x28, active: 392}}}}
script:
  - {{learn: ABCDEFGHIJ, noise: 0.05, presentations: {0}}}
  - {{predict: ABCDEFGHIJ, noise: 0.05, hold: {0}}})",
                                     times))
        .most_frames;
  };
  EXPECT_LT(most_frames(1000), 2 * most_frames(100));
}

/// Keeps handles, and does not list them: it answers with the US of the first CS that it learned.
class SilentNetwork final : public Network {
 public:
  Lesson learn(FrameId /*cs*/, FrameId us, Place /*place*/) override {
    if (first_ == no_frame) first_ = us;
    return {};
  }
  Cycles recall(FrameId /*cs*/, Response& response) override {
    response.associations.push_back({first_});
    return {};
  }

 private:
  FrameId first_ = no_frame;
};

constexpr const char* hundred_noisy_frames =
    "script: [{learn: ABCDEFGHIJ, noise: 0.05, presentations: 10}, list: A]\npatterns: {random: {size: "
    "400}}\n";

TEST(FreeingByDefault, AKindThatListsNoFramesLosesNone) {
  ::setenv("TAPLINE_FREE_FRAMES", "always", 1);
  Registry registry = shipped_kinds();
  registry.add(
      network_kind({.name = "silent"}, [](const auto&) { return std::make_unique<SilentNetwork>(); }));
  const std::string topology =
      "topology: {modules: {net: {kind: silent}}, connections: [cs -> net.cs, us -> net.us, net.out -> "
      "sets]}";
  const CountedRun run = run_and_count(hundred_noisy_frames + topology, registry);
  EXPECT_EQ(run.most_frames, 110U);
  // The first frame after the ten patterns is the first noisy one.
  EXPECT_EQ(run.result.lists.at(0).associations, Sequence{FrameId{10}});
  // It has no `save` either, and a memory without its lessons would be a loss.
  EXPECT_THROW(run_and_count(hundred_noisy_frames + topology, registry, {.keep_memory = true}), InputError);

  EXPECT_TRUE(run.result.warnings.empty());
  const std::string forty_megabytes =
      "script: [{learn: ABCDEFGHIJ, noise: 0.05, presentations: 100}]\npatterns: {random: {size: 40000}}\n";
  EXPECT_EQ(run_and_count(forty_megabytes + topology, registry).result.warnings.at(0),
            "net: its kind has no `list_frames`, so 40 MB of frames could not be freed; override it");
}

TEST(FreeingByDefault, AnObserverThatListsNoFramesLosesNone) {
  ::setenv("TAPLINE_FREE_FRAMES", "always", 1);
  const std::string config =
      std::string{hundred_noisy_frames} + "topology: associator\nset: {net.capacity: 1}";
  Observer silent;
  EXPECT_EQ(run_and_count(config, shipped_kinds(), {.observers = {&silent}}).most_frames, 110U);
  EXPECT_LT(run_and_count(config).most_frames, 20U);
}

}  // namespace
}  // namespace tapline::testing
