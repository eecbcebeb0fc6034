// The clock and the channels, with modules of the test's own in the loop.
#include <gtest/gtest.h>

#include "modules/kernel/module.hpp"
#include "sim/run/simulate.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

/// A register stage that knows nothing of skipped edges. It counts `wait` edges before it passes a token on.
class PlainStage final : public sc_core::sc_module {
 public:
  explicit PlainStage(const Wiring& wiring)
      : in_(wiring, "in"), out_(wiring, "out"), wait_(wiring.setup.parameters.whole("wait")) {
    clk_(wiring.clock.signal());
    SC_HAS_PROCESS(PlainStage);
    SC_METHOD(on_edge);
    sensitive << clk_.pos();
    dont_initialize();
  }

  static inline double last_edge_seconds = 0;

 private:
  void on_edge() {
    last_edge_seconds = sc_core::sc_time_stamp().to_seconds();
    if (!listening_) {
      listening_ = out_.taken();
      if (listening_) in_.accept();
      waited_ = 0;
    } else if (in_.received() && waited_++ == wait_) {
      out_.offer(in_.value());
      listening_ = false;
    }
  }

  sc_core::sc_in<bool> clk_;
  Input<Token> in_;
  Output<Token> out_;
  std::uint64_t wait_;
  std::uint64_t waited_ = 0;
  bool listening_ = false;
};

/// Takes a token and never passes it on, or throws.
class BrokenStage final : public Module {
 public:
  explicit BrokenStage(const Wiring& wiring)
      : Module(wiring),
        in_(wiring, "in"),
        out_(wiring, "out"),
        throws_(wiring.setup.parameters.whole("wait") > 0) {}

 private:
  void start() override { in_.accept(); }
  void on_edge() override {
    if (in_.received() && throws_) throw InputError("a broken stage");
  }

  Input<Token> in_;
  Output<Token> out_;
  bool throws_;
};

template <typename Stage>
Result run_with_stage(int wait, const RunOptions& options = {}) {
  Registry registry = shipped_kinds();
  registry.add({.name = "stage",
                .ports = {{"in", Direction::input}, {"out", Direction::output}},
                .parameters = {whole_parameter("wait", 0, 0, 100, "cycles", "")},
                .make = [](const Wiring& wiring) { return std::make_shared<Stage>(wiring); }});
  Node config = parse_yaml(R"(
clock: 2.5 ns
topology:
  modules:
    gate: {kind: input_gate}
    line: {kind: delay_line}
    net: {kind: mcpn}
    vote: {kind: set_comparator}
    stage: {kind: stage}
  connections: [cs -> gate.external, gate.out -> line.in, line.out -> net.cs, us -> net.us, net.out -> vote.in,
                vote.out -> stage.in, stage.out -> gate.feedback, gate.out -> out]
script:
  - learn: AB
  - {recall: A, expect: B, expect_stop: end}
)",
                           "config");
  apply_setting(config, parse_setting("stage.wait=" + std::to_string(wait)));
  Inputs inputs;
  const auto workload = load_workload(config, inputs);
  return simulate(make_experiment(config, workload, inputs, registry), options);
}

// Timing.OneNetworkWithDefaults works out 277 cycles for these 9 steps. The stage adds its wait and a
// crossing to each.
constexpr Cycles cycles_with_stage{277 + 9 * (3 + 1)};

TEST(Kernel, APlainClockedModuleKeepsTimeWithSleepingOnes) {
  const Result result = run_with_stage<PlainStage>(3);
  EXPECT_EQ(result.cycles, cycles_with_stage);
  EXPECT_EQ(result.unmet_expectations, 0U);
  EXPECT_DOUBLE_EQ(PlainStage::last_edge_seconds, 2.5e-9 * cycles_with_stage.count);
  for (const ModuleResult& module : result.modules) {
    EXPECT_EQ(module.busy + module.stalled + module.idle, result.cycles);
  }
  EXPECT_EQ(result.learning.total + result.recalling.total + result.overhead.total, result.cycles);
}

TEST(Kernel, APlainClockedModuleKeepsTimeOnEveryEdge) {
  const Result result = run_with_stage<PlainStage>(3, {.every_edge = true});
  EXPECT_EQ(result.cycles, cycles_with_stage);
  EXPECT_EQ(result.unmet_expectations, 0U);
}

TEST(Kernel, AStuckDesignIsAnErrorAndNoResult) {
  try {
    run_with_stage<BrokenStage>(0);
    FAIL() << "the run ended";
  } catch (const std::runtime_error& error) {
    EXPECT_NE(std::string{error.what()}.find("stuck"), std::string::npos) << error.what();
  }
}

TEST(Kernel, AModulesExceptionKeepsItsType) { EXPECT_THROW(run_with_stage<BrokenStage>(1), InputError); }

}  // namespace
}  // namespace tapline::testing
