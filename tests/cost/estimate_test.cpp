// What a run says of size, clock and energy. No test here needs a tool, or a shipped coefficient's value.
#include "sim/cost/estimate.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "sim/cost/model.hpp"
#include "sim/output/cost_tables.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const std::string short_run = "topology: mann\nscript: [{learn: ABCDEFGH}, {recall: ABC}]\n";

nlohmann::json run_with(const std::vector<std::string>& settings, const std::string& config = short_run) {
  std::vector<std::string> arguments;
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  return Sandbox{}.result(config, arguments);
}

double figure_with(const std::vector<std::string>& settings, const char* name,
                   const std::string& config = short_run) {
  return run_with(settings, config)["hardware"][name].get<double>();
}

TEST(RamLayout, FollowsTheShapesOfTheBlocks) {
  const auto blocks = [](std::uint64_t words, std::uint64_t width, const char* family,
                         std::uint64_t fields = 1) {
    return layout_of({.words = words, .width = Bits{width}, .segments = fields}, family_named(family)).blocks;
  };
  EXPECT_EQ(blocks(256, 16, "ice40"), 1);
  EXPECT_EQ(blocks(257, 16, "ice40"), 2);
  EXPECT_EQ(blocks(100, 17, "ice40"), 2);
  EXPECT_EQ(blocks(2048, 2, "ice40"), 1);
  EXPECT_TRUE(layout_of({.words = 8, .width = Bits{8}}, family_named("ice40")).in_flip_flops());
  EXPECT_EQ(blocks(1024, 18, "xc7"), 1);
  EXPECT_EQ(blocks(1024, 36, "xc7"), 2);
  // A 7-series block writes 9 bits at a time, so 8 fields of 2 bits fill 72.
  EXPECT_EQ(blocks(1024, 16, "xc7", 8), 4);
  EXPECT_EQ(layout_of({.words = 32, .width = Bits{6}}, family_named("xc7")).luts, 4);
}

TEST(Estimate, FollowsFromTheTargetFile) {
  const Sandbox sandbox;
  sandbox.write("mine.yaml", R"(family: cells
liberty: none.lib
technology: {clock_pj: 2}
delay: {base: 10}
logic: {control: 100, control.input_gate: 7, register.gate: 3}
flip_flops: {register.gate: 1}
)");
  const nlohmann::json result = sandbox.result(short_run + "target: mine.yaml\n");
  const nlohmann::json& gate = result["modules"]["gate"];
  EXPECT_EQ(gate["hardware"]["area_um2"], 7 + 3 * 121);
  EXPECT_EQ(gate["hardware"]["reachable_mhz"].get<float>(), 100);
  EXPECT_EQ(gate["hardware"]["checked"], false);
  EXPECT_NEAR(gate["energy_estimate_pj"], 2 * 121 * result["cycles"].get<double>(), 1e-3);
  // Seven more modules, and the stream.
  EXPECT_EQ(result["hardware"]["area"], 7 + 3 * 121 + 8 * 100);
  EXPECT_EQ(result["hardware"]["target"], "mine");
  EXPECT_NEAR(result["hardware"]["power_mw"], 2 * 121 * result["hardware"]["clock_mhz"].get<double>() / 1000,
              1e-6);
}

TEST(Estimate, LeavesNullWhatDoesNotApplyAndAddsUp) {
  for (const std::string target :
       {"", "ice40-hx1k", "ice40-hx8k", "ice40-up5k", "xc7a35t", "xc7a200t", "osu018"}) {
    SCOPED_TRACE(target);
    const nlohmann::json result = run_with({target.empty() ? "seed=1" : "target=" + target});
    const nlohmann::json& hardware = result["hardware"];
    const bool cells = target.empty() || target == "osu018";
    EXPECT_EQ(hardware["target"], cells ? "osu018" : target);
    for (const char* name : {"logic_cells", "ram_blocks", "fits"})
      EXPECT_EQ(hardware.at(name).is_null(), cells);
    EXPECT_EQ(hardware.at("area_um2").is_null(), !cells);
    for (const char* name : {"area", "clock_mhz", "steps_per_second", "power_mw"})
      EXPECT_GT(hardware.at(name), 0);
    double area = hardware["stream"]["area"];
    for (const nlohmann::json& module : result["modules"]) area += module["hardware"]["area"].get<double>();
    EXPECT_DOUBLE_EQ(hardware["area"], area);
  }
}

TEST(Estimate, LanesAndEnginesCostAreaAndPowerAndGainCycles) {
  for (const std::string target : {"target=osu018", "target=ice40-hx8k", "target=xc7a35t"}) {
    SCOPED_TRACE(target);
    const nlohmann::json small = run_with({target, "net.similarity=manhattan", "net.lanes=4"})["hardware"];
    for (const char* more : {"net.lanes=121", "net.engines=8"}) {
      const nlohmann::json large =
          run_with({target, "net.similarity=manhattan", "net.lanes=4", more})["hardware"];
      const auto per_mhz = [](const nlohmann::json& hardware, const char* name) {
        return hardware[name].get<double>() / hardware["clock_mhz"].get<double>();
      };
      EXPECT_GT(large["area"], small["area"]) << more;
      EXPECT_GT(per_mhz(large, "power_mw"), per_mhz(small, "power_mw")) << more;
      EXPECT_GT(per_mhz(large, "steps_per_second"), per_mhz(small, "steps_per_second")) << more;
    }
  }
  EXPECT_GT(figure_with({"net.pipeline=28"}, "clock_mhz"), figure_with({}, "clock_mhz"));
}

TEST(Estimate, SaysWhatADeviceLacks) {
  EXPECT_THAT(Sandbox{}.run(short_run + "target: ice40-hx1k").out,
              ::testing::ContainsRegex("does not fit ice40-hx1k: it needs [0-9,]+ logic cells of 1,280"));
  EXPECT_EQ(run_with({"topology=coded", "target=ice40-up5k"})["hardware"]["fits"], true);
  EXPECT_THAT(Sandbox{}.run(short_run + "target: ice40-up5k\nword_bits: 16", {"--set", "topology=coded"}).out,
              HasSubstr("it needs 42 pins of 39"));
}

TEST(Estimate, ChargesLearningAndRecallApart) {
  const std::string lesson = "topology: coded\nclock: 1 us\nscript:\n- learn: ABCDEFGH\n";
  const std::string cue = "- recall: ABC\n";
  const nlohmann::json none = run_with({}, lesson)["hardware"];
  const nlohmann::json once = run_with({}, lesson + cue);
  const nlohmann::json twice = run_with({}, lesson + cue + cue)["hardware"];
  const double learning = once["hardware"]["learning_energy_pj"];
  const double recall = once["hardware"]["recall_energy_pj"];
  EXPECT_EQ(none["recall_energy_pj"], 0);
  EXPECT_TRUE(none["energy_per_step_pj"].is_null());
  EXPECT_NEAR(none["learning_energy_pj"], learning, learning / 1000);
  EXPECT_NEAR(twice["learning_energy_pj"], learning, learning / 1000);
  EXPECT_NEAR(twice["recall_energy_pj"], 2 * recall, recall / 1000);
  EXPECT_NEAR(once["total"]["energy_estimate_pj"], learning + recall, 1e-3);
  EXPECT_NEAR(once["hardware"]["energy_per_step_pj"], recall / once["recalling"]["steps"].get<double>(),
              1e-3);
}

TEST(Estimate, SecondsComeFromAClockThatTheDesignReachesOrSayOtherwise) {
  const nlohmann::json result = run_with({"target=ice40-hx8k"});
  EXPECT_EQ(result["hardware"]["clock_mhz"], result["hardware"]["reachable_mhz"]);
  EXPECT_NEAR(result["clock_ps"], 1e6 / result["hardware"]["clock_mhz"].get<double>(), 1);

  const ProcessResult fast = Sandbox{}.run(short_run + "clock: 100 ps");
  EXPECT_THAT(fast.err, HasSubstr("this design reaches only"));
  EXPECT_THAT(fast.out, HasSubstr("which the design cannot reach"));
  const ProcessResult slow = Sandbox{}.run(short_run + "clock: 1 us");
  EXPECT_EQ(slow.err, "");
  EXPECT_THAT(slow.out, HasSubstr("at 1 MHz"));
  EXPECT_THAT(slow.out, Not(HasSubstr("cannot reach")));
}

TEST(Estimate, EveryShippedTopologyHasFiguresAndOnlyVerilogIsChecked) {
  for (const std::string topology : {"mann", "tagged", "tracker", "coded", "aligner"})
    EXPECT_EQ(run_with({"topology=" + topology})["hardware"]["checked"], true) << topology;
  for (const char* setting :
       {"net.vigilance=0.9", "topology=dystal", "topology=focpn", "topology=backprop", "topology=hopfield",
        "topology=delayed_hopfield", "topology=fukushima", "topology=rate_independent"}) {
    const nlohmann::json hardware = run_with({setting})["hardware"];
    EXPECT_EQ(hardware["checked"], false) << setting;
    EXPECT_GT(hardware["area"], 0) << setting;
    EXPECT_GT(hardware["power_mw"], 0) << setting;
  }
}

TEST(Estimate, AKindWithoutPartsHasNoAreaAndNoSeconds) {
  const Sandbox sandbox;
  const Registry registry = shipped_kinds();
  const Experiment experiment = load_experiment(sandbox.write("config.yaml", short_run), {}, registry);
  Result result{CycleCounts{Cycles{100}}};
  result.modules.resize(experiment.netlist.modules.size(), {.hardware = {.registers = {{"any", Bits{8}}}}});
  result.modules.back() = {.cost = {.stored = Bits{800}, .read = Bits{80}}};

  const Estimate estimate = estimate_of(experiment, result);
  EXPECT_TRUE(estimate.modules.front().size);
  EXPECT_FALSE(estimate.modules.back().size);
  EXPECT_GT(estimate.modules.back().energy.total(), 0);
  for (const Figure& figure : size_figures()) EXPECT_FALSE(figure.of(estimate)) << figure.name;
  EXPECT_FALSE(estimate.power_mw);
  EXPECT_EQ(duration_text(estimate, result.cycles), "100 cycles");
}

TEST(Estimate, SmallMultipliersTakeDspBlocksWhileThereAreAny) {
  const Sandbox sandbox;
  const Registry registry = shipped_kinds();
  const auto size_with = [&](const char* target, std::uint64_t count, std::uint64_t width) {
    const Experiment experiment =
        load_experiment(sandbox.write("config.yaml", short_run + "target: " + target), {}, registry);
    Result result{CycleCounts{Cycles{100}}};
    result.modules.resize(experiment.netlist.modules.size(), {.hardware = {.registers = {{"any", Bits{8}}}}});
    // Two modules share the part's blocks.
    for (ModuleResult* module : {&result.modules.front(), &result.modules.back()})
      module->hardware.lanes = {{"any", Operation::multiply, count, Bits{width}}};
    return estimate_of(experiment, result).size.value_or(Size{});
  };
  const double without = size_with("ice40-up5k", 0, 16).logic_cells;
  EXPECT_EQ(size_with("ice40-up5k", 3, 16).dsp_blocks, 6);
  EXPECT_EQ(size_with("ice40-up5k", 3, 16).logic_cells, without);
  EXPECT_EQ(size_with("ice40-up5k", 5, 16).dsp_blocks, 8);
  EXPECT_GT(size_with("ice40-up5k", 5, 16).logic_cells, without);
  EXPECT_EQ(size_with("ice40-up5k", 1, 17).dsp_blocks, 0);
  EXPECT_EQ(size_with("ice40-hx8k", 1, 16).dsp_blocks, 0);
  EXPECT_EQ(size_with("xc7a35t", 50, 18).dsp_blocks, 200);
}

}  // namespace
}  // namespace tapline::testing
