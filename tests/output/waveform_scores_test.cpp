#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <utility>

#include "modules/core/kind.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/trace/waveform.hpp"
#include "tests/output/dump.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* scored_design = R"(topology:
  modules: {net: {kind: mcpn}, vote: {kind: scorer}}
  connections: [cs -> net.cs, us -> net.us, net.out -> vote.in, vote.out -> out]
patterns: {random: {size: 8, active: 3}}
script: [learn: AB])";

Registry with_scorer() {
  Registry registry = shipped_kinds();
  Kind scorer = *registry.find("set_comparator");
  scorer.name = "scorer";
  scorer.score = "cost";
  registry.add(std::move(scorer));
  return registry;
}

TEST(Waveform, ShowsTheScoresOfAnyKindInEveryStep) {
  constexpr std::int32_t steps = 200;
  constexpr std::uint64_t cycles_per_step = 9000;
  constexpr std::uint64_t nanosecond = 1'000'000;
  const Sandbox sandbox;
  const Registry registry = with_scorer();
  const Experiment experiment = load_experiment(sandbox.write("config.yaml", scored_design), {}, registry);
  FrameNames names(experiment);
  Waveform waveform(experiment, names, {.path = sandbox.path("w.vcd")});
  for (std::int32_t step = 1; step <= steps; ++step) {
    const Cycles edge{step * cycles_per_step};
    Token token{Mode::recall, Content::unknown};
    token.best = 100 - step;
    if (step % 2 == 0) token.runner_up = -step;
    waveform.step(edge, 0, token, token);
    waveform.wires(edge, experiment.netlist.out.value(), {}, token);
  }
  waveform.finish(Cycles{(steps + 1) * cycles_per_step});
  waveform.commit();

  const Dump dump(sandbox.read("w.vcd"));
  const std::string unknown(32, 'x');
  EXPECT_EQ(dump.at("out.best", 0), unknown);
  EXPECT_EQ(dump.at("out.valid", dump.end()), "x") << "the run is too short to need an outline";
  for (std::int32_t step = 1; step <= steps; ++step) {
    const std::uint64_t time = step * cycles_per_step * nanosecond;
    EXPECT_EQ(static_cast<std::int32_t>(dump.number_at("out.best", time)), 100 - step);
    if (step % 2 == 0) {
      EXPECT_EQ(static_cast<std::int32_t>(dump.number_at("vote.out.runner_up", time)), -step);
    } else {
      EXPECT_EQ(dump.at("vote.out.runner_up", time), unknown);
    }
  }
  // In a save file, 0x424 stands for a signed decimal.
  EXPECT_THAT(sandbox.read("w.gtkw"), HasSubstr("@424\n+{vote out best} tapline.vote.out.best[31:0]"));
  EXPECT_THAT(sandbox.read("w.gtkw"), HasSubstr("tapline.cs.frame[7:0]"));
}

TEST(Waveform, ShowsTheCostsOfARecognisersAnswer) {
  const Sandbox sandbox;
  sandbox.write("train.csv", "up,10,20,30\ndown,30,20,10\n");
  sandbox.write("test.csv", "up,11,22,33\n");
  // With these settings, a cost is the plain sum of squared differences.
  const ProcessResult run = sandbox.run(R"(topology: aligner
set: {align: {power: 2, level: 1, slope: 0, centre: 0, warp: 1000000, edge: 1000000, forget: 0, slack: 0}}
data:
  train: {file: train.csv, label: 1, scale: [0, 255]}
  test: {file: test.csv, label: 1, scale: [0, 255]}
script: [learn: {data: train}, evaluate: {data: test}])",
                                        {"--vcd", "w.vcd"});
  ASSERT_EQ(run.status, 0) << run.err;
  const Dump dump(sandbox.read("w.vcd"));
  const std::uint64_t last = dump.crossings("answer").back();
  EXPECT_EQ(dump.number_at("answer.best", last), 1U + 4 + 9);
  EXPECT_EQ(dump.number_at("answer.runner_up", last), 361U + 4 + 529);
}

}  // namespace
}  // namespace tapline::testing
