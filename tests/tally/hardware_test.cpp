#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

#include "tests/rtl/stream_host.hpp"
#include "tests/tally/recordings.hpp"
#include "tests/tlm/rig.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;

class TallyHardware : public ::testing::Test {
 protected:
  void write_export(const std::string& config, const std::string& folder) const {
    const ProcessResult run = box.tapline({"rtl", box.write("config.yaml", config), "-o", folder});
    if (run.status != 0) throw std::runtime_error(run.err);
  }

  ProcessResult tool(const std::string& name, const std::string& package,
                     const std::vector<std::string>& arguments) const {
    return run_process(find_program(name, package), arguments, {.folder = box.path("design")});
  }

  /// Writes the data, and returns the config.
  std::string random_design(std::uint64_t seed) const {
    Random random{seed};
    const auto any_of = [&](const Names& words) { return words[random.below(words.size())]; };
    Waves waves{.seed = seed, .classes = 1 + random.below(5), .channels = 1 + random.below(5), .longest = 60};
    box.write("train.ts", waves.text());
    box.write("test.ts", Waves{seed + 1, waves.classes + 1, waves.channels, 1, 1, 14}.text());
    std::string settings =
        "delays: " + any_of({"[1]", "[2]", "[fit, fit]", "[3, 1]", "[1, 2, 7]", "fit * 5"});
    settings += fmt::format(", net: {{groups: {}, vote_bits: {}}}", 1 + random.below(3), 2 + random.below(7));
    settings += any_of({"", ", net_1.groups: 4"}) + any_of({"", ", vote.label_capacity: 7"});
    settings += any_of(
        {"", ", vote.horizon: 2", ", vote.horizon: 5", ", vote.horizon: 8", ", vote.horizon: 16777216"});
    settings += any_of({"", ", vote.false_accepts: 0.5"});
    return fmt::format(
        "topology: tally\nseed: {}\nset: {{{}}}\n{}script: [learn: {{data: train}}, "
        "{{evaluate: {{data: test}}, gap_rate: 0.2}}]\n",
        seed, settings, wave_data);
  }

  /// The same for a design that listens.
  std::string random_listener(std::uint64_t seed) const {
    Random random{seed};
    const auto any_of = [&](const Names& words) { return words[random.below(words.size())]; };
    const std::uint64_t classes = 1 + random.below(4);
    box.write("train.csv", Strokes{seed, classes, 6 * classes, 3}.text());
    box.write("test.csv", Strokes{seed + 1, classes, 2, 3}.text());
    std::string settings = "delays: " + any_of({"[1]", "[fit]", "[3, 1]", "[1, 2, 7]"});
    settings += fmt::format(", net: {{groups: {}, vote_bits: {}}}", 1 + random.below(2), 2 + random.below(7));
    settings += any_of({"", ", net_1.groups: 3"}) + any_of({"", "", ", vote.label_capacity: 5"});
    settings += any_of({"", ", vote.parts: 1", ", vote.parts: 3"});
    settings += any_of({"", "", ", vote.window: 1", ", vote.window: 16"});
    // The new threshold lets stray peaks through, and its upload must cross every module.
    return fmt::format(
        "topology: tally\nseed: {}\nset: {{{}}}\n{}script: [learn: {{data: train}}, "
        "thresholds: {{c0: 0.05}}, evaluate: {{data: test}}]\n",
        seed, settings, stroke_data);
  }

  void expect_match_under_icarus(const std::string& config) const {
    SCOPED_TRACE(config);
    write_export(config, "design");
    ASSERT_EQ(
        tool("iverilog", "iverilog", {"-g2005", "-o", "bench.vvp", "-c", "design.f", "-c", "bench.f"}).err,
        "");
    EXPECT_THAT(tool("vvp", "iverilog", {"bench.vvp"}).out, HasSubstr("PASS"));
    const ProcessResult lint = tool("verilator", "verilator", {"--lint-only", "-Wall", "-f", "design.f"});
    EXPECT_EQ(lint.out + lint.err, "");
  }

  static std::uint64_t designs(std::uint64_t usual) {
    const char* wanted = std::getenv("TAPLINE_RTL_DESIGNS");
    return wanted != nullptr ? std::stoull(wanted) : usual;
  }

  /// Exports one task to `design`, and queues the weights and the test recordings of another. Returns the
  /// simulator's answers, by the number of the command that asks for each.
  std::map<std::size_t, std::string> queue_second_task() {
    const std::string config =
        "topology: tally\nset: {delays: [1, 2], net.groups: 2, vote.label_capacity: 4}\n" + wave_data +
        learn_and_test;
    const auto export_task = [&](Waves waves, const std::string& folder) {
      box.write("train.ts", waves.text());
      waves.takes = 1;
      waves.shortest = waves.longest = 20;
      box.write("test.ts", waves.text());
      write_export(config, folder);
    };
    export_task({.classes = 4, .channels = 2, .prefix = "old"}, "design");
    export_task({.seed = 2, .classes = 3, .channels = 2, .prefix = "new"}, "second");
    EXPECT_EQ(box.read("design/tapline_top.v"), box.read("second/tapline_top.v"));
    EXPECT_EQ(box.result(config)["evaluations"][0]["accuracy"], 1);

    experiment.emplace(load_experiment(box.path("config.yaml"), {}, registry));
    host.emplace(*experiment);
    const std::string weights = box.read("second/weights.bin");
    const std::vector<std::uint8_t> bytes(weights.begin(), weights.end());
    FrameStore& frames = experiment->workload->patterns->frames();
    for (std::size_t at = 0; at < bytes.size(); at += bytes[at] == 0 ? 1 : 3)
      host->command(bytes[at],
                    bytes[at] == 0 ? no_frame : frames.intern(std::span{bytes}.subspan(at + 1, 2)));
    EXPECT_EQ(host->command_bytes(), bytes);
    std::map<std::size_t, std::string> expected;
    for (const TestSequence& test : std::get<Evaluate>(experiment->workload->script.back().action).given) {
      host->cue(test.sequence.cs);
      expected[host->gap()] = fmt::format("new{}", expected.size());
    }
    return expected;
  }

  Sandbox box;
  Registry registry = shipped_kinds();
  std::optional<Experiment> experiment;
  std::optional<StreamHost> host;
};

TEST_F(TallyHardware, RandomDesignsMatchUnderIcarus) {
  for (std::uint64_t seed = 1; seed <= designs(12); ++seed) expect_match_under_icarus(random_design(seed));
}

TEST_F(TallyHardware, RandomListenersMatchUnderIcarus) {
  for (std::uint64_t seed = 1; seed <= designs(4); ++seed) expect_match_under_icarus(random_listener(seed));
}

// There, registers start with random bits.
TEST_F(TallyHardware, ARandomDesignMatchesUnderVerilator) {
  const ProcessResult run = box.tapline({"rtl", box.write("config.yaml", random_design(100)), "--verify"});
  EXPECT_THAT(run.out, HasSubstr("PASS")) << run.err;
}

TEST_F(TallyHardware, OneExportServesANewTaskThroughTheStream) {
  const std::map<std::size_t, std::string> expected = queue_second_task();
  const auto replies = host->run(box, "design");
  for (const auto& [command, label] : expected) EXPECT_EQ(replies[command][0].said, label);
}

TEST_F(TallyHardware, ATlmDeviceTakesTheSameWeights) {
  const std::map<std::size_t, std::string> expected = queue_second_task();
  DeviceRig rig("rig", *experiment);
  std::vector<std::vector<Reply>> replies;
  rig.start([&](DeviceRig::Port& port) {
    for (const std::uint8_t byte : host->command_bytes()) port.send({byte});
  });
  rig.start([&](DeviceRig::Port& port) { replies = host->read_replies([&] { return port.receive(1); }); });
  sc_core::sc_start();
  for (const auto& [command, label] : expected) EXPECT_EQ(replies.at(command)[0].said, label);
}

TEST_F(TallyHardware, NeedsNoClearAfterAReset) {
  const std::string config =
      "topology: tally\nset: {networks: 2, net.groups: 2}\n"
      "script: [{learn: AB, label: x}, {learn: CD, label: y}]";
  write_export(config, "design");
  experiment.emplace(load_experiment(box.path("config.yaml"), {}, registry));
  host.emplace(*experiment);
  const std::size_t before = host->gap();
  for (const FrameId frame : std::get<Learn>(experiment->workload->script[1].action).sequence.cs)
    host->command(0x14, frame);
  const auto replies = host->run(box, "design");
  EXPECT_EQ(replies[before][0].said, "unknown");
  EXPECT_EQ(replies.back()[0].said, "y");
}

}  // namespace
}  // namespace tapline::testing
