// Long streams of commands, whose replies must be those of the command line and of the Verilog.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <deque>

#include "tests/rtl/stream_host.hpp"
#include "tests/tlm/rig.hpp"

namespace tapline::testing {
namespace {

using Replies = std::vector<std::vector<Reply>>;

struct Exchange {
  Replies replies;
  std::uint64_t step_cycles = 0;
  std::uint64_t clock_cycles = 0;
};

class DeviceStreams : public ::testing::Test {
 protected:
  const Experiment& experiment_of(const std::string& config) {
    return experiments.emplace_back(load_experiment(sandbox.write("job.yaml", config), {}, registry));
  }

  /// One initiator sends the commands in bursts of random length while another reads the replies. The result
  /// is there once the simulation has run.
  const Exchange& exchange(const Experiment& experiment, const StreamHost& host, std::size_t fifo_words,
                           const sc_core::sc_time& start = {}) {
    const std::size_t number = rigs.size();
    const sc_core::sc_time period = ns(static_cast<double>(2 + number % 5));
    DeviceRig& rig = rigs.emplace_back(fmt::format("rig_{}", number).c_str(), experiment,
                                       DeviceOptions{fifo_words}, period);
    Exchange& result = exchanges.emplace_back();
    const std::size_t word = experiment.word_bits.count / 8;
    rig.start([bytes = host.command_bytes(), word, number, start](DeviceRig::Port& port) {
      sc_core::wait(start);
      Random random{number};
      for (auto at = bytes.begin(); at != bytes.end();) {
        const auto end =
            at + std::min(static_cast<std::ptrdiff_t>(word * (1 + random.below(60))), bytes.end() - at);
        port.send({std::exchange(at, end), end});
      }
    });
    rig.start([&result, host, word, start, period](DeviceRig::Port& port) {
      sc_core::wait(start);
      result.replies = host.read_replies([&] { return port.receive(word); });
      result.clock_cycles = (port.local_time() - start).value() / period.value();
      result.step_cycles = port.read<std::uint64_t>(0x50);
    });
    return result;
  }

  Sandbox sandbox;
  Registry registry = shipped_kinds();
  std::deque<Experiment> experiments;
  std::deque<Exchange> exchanges;
  std::deque<DeviceRig> rigs;
};

const std::string chained_delays = R"(
  modules:
    gate: {kind: input_gate}
    tap: {kind: delay_line, for_each: 1..3}
    net: {kind: mcpn, for_each: 1..3, capacity: 8, association_capacity: 40}
    vote: {kind: set_comparator}
  connections: [cs -> gate.external, gate.out -> tap_first.in, tap.out -> tap_next.in, tap.out -> net.cs,
                us -> net.us, net.out -> vote.in, vote.out -> gate.feedback, gate.out -> out, vote.out -> answer])";

std::string design_of(const std::string& topology, std::size_t seed, bool grey) {
  return fmt::format("topology: {}\nword_bits: {}\npixel_bits: {}\npatterns: {{file: frames.idx}}\nscript:\n",
                     topology, std::array{8, 16, 24, 64, 320}[seed % 5], grey ? 8 : 1);
}

TEST_F(DeviceStreams, ManyDevicesWithTheirOwnClocksGiveTheCommandsResultsAndCycles) {
  tlm::tlm_global_quantum::instance().set(ns(700));
  const std::string labels =
      "- {learn: [0, 1, 2], label: up}\n- {learn: [2, 1, 3], label: down}\n- classify: [0, 1]\n- classify: "
      "[9, 3]\n";
  const std::string sets = "- {learn: [0, 0, 1], us: [2, 3, 4], end: open}\n- list: [0]\n- list: [1]\n";
  const std::vector<std::pair<std::string, std::string>> jobs{
      {"mann", ""},           {"tracker", ""},     {"coded", ""},        {"aligner", ""},     {"tagged", ""},
      {"classifier", labels}, {"aligner", labels}, {"associator", sets}, {chained_delays, ""}};
  std::vector<std::pair<nlohmann::json, std::map<std::size_t, Names>>> expected;
  for (std::size_t seed = 0; seed < 2 * jobs.size(); ++seed) {
    Random random{seed};
    const bool grey = seed >= jobs.size();
    sandbox.write("frames.idx", frames_file(random, grey));
    const auto& [topology, script] = jobs[seed % jobs.size()];
    const std::string config =
        design_of(topology, seed, grey) + (script.empty() ? random_script(random) : script);
    const nlohmann::json result = sandbox.result(config);
    const Experiment& experiment = experiment_of(config);
    StreamHost host(experiment);
    expected.emplace_back(result, host.play_script(result));
    exchange(experiment, host, std::array{1, 3, 64, 1024}[seed % 4]);
  }
  sc_core::sc_start();
  for (std::size_t seed = 0; seed < expected.size(); ++seed) {
    const auto& [result, answers] = expected[seed];
    EXPECT_EQ(exchanges[seed].step_cycles, result["cycles"]) << "seed " << seed;
    ASSERT_FALSE(answers.empty());
    for (const auto& [command, names] : answers) {
      Names said;
      for (const Reply& reply : exchanges[seed].replies.at(command)) said.push_back(reply.said);
      EXPECT_EQ(said, names) << "seed " << seed << ", command " << command;
    }
  }
}

/// Commands in any order.
void send_at_random(StreamHost& host, const Experiment& experiment, Random& random) {
  const auto frame = [&] {
    return FrameId{
        static_cast<std::uint32_t>(random.below(experiment.workload->patterns->frames().size() / 2))};
  };
  constexpr std::array headers{0x00U, 0x11U, 0x12U, 0x12U, 0x1aU, 0x22U,
                               0x2aU, 0x03U, 0x14U, 0x14U, 0x04U, 0x54U};
  for (int run = 0; run < 50; ++run) {
    const unsigned header = headers[random.below(headers.size())];
    for (std::uint64_t count = 1 + random.below(3); count > 0; --count) {
      const FrameId cs = header >> 4U == 1 ? frame() : no_frame;
      host.command(header, cs, (header & 8U) != 0 ? frame() : no_frame);
    }
  }
}

Names spelled_out(const Replies& replies) {
  Names all;
  for (const std::vector<Reply>& some : replies) {
    for (const Reply& reply : some)
      all.push_back(fmt::format("{} {} more {} full {} overflow {}", reply.said, reply.frame, reply.more,
                                reply.full, reply.overflow));
  }
  return all;
}

TEST_F(DeviceStreams, RandomCommandsGetTheRepliesOfTheVerilogInAboutItsTime) {
  const Names designs{"mann\nset: {net: {capacity: 8, association_capacity: 14}}",
                      "coded\nset: {dictionary: {capacity: 6, lanes: 5}, core.net.association_capacity: 60}",
                      "associator\nset: {net: {capacity: 4, association_capacity: 60, when_full: evict}}",
                      "coded\nset: {core: tracker, dictionary.capacity: 8, core.vote.place_capacity: 25}",
                      chained_delays,
                      "coded\nset: {dictionary.capacity: 8, core.net.association_capacity: 60}",
                      ("coded\nset: {core: tagged, dictionary.capacity: 8, core.net: {association_capacity: "
                       "60, place_capacity: 40}}"),
                      "tracker\nset: {net: {capacity: 8, association_capacity: 60, place_capacity: 40}}"};
  std::vector<Replies> expected;
  for (std::size_t seed = 0; seed < designs.size(); ++seed) {
    Random random{seed};
    sandbox.write("frames.idx", frames_file(random, seed % 2 == 1));
    const Experiment& experiment =
        experiment_of(design_of(designs[seed], seed, seed % 2 == 1) + "- learn: [0]\n");
    const ProcessResult exported = sandbox.tapline({"rtl", "job.yaml", "--untrained", "-o", "design"});
    ASSERT_EQ(exported.status, 0) << exported.err;
    StreamHost host(experiment);
    // A cue that the design does not know yet, and is then taught.
    for (const unsigned header : {0x14U, 0x12U}) host.command(header, FrameId{0});
    host.command(0x14, FrameId{0});
    host.gap();
    send_at_random(host, experiment, random);
    expected.push_back(host.run(sandbox, "design", false));
    exchange(experiment, host, 16);
  }
  sc_core::sc_start();
  std::size_t filled = 0;
  for (std::size_t seed = 0; seed < designs.size(); ++seed) {
    EXPECT_THAT(spelled_out(exchanges[seed].replies),
                ::testing::ElementsAreArray(spelled_out(expected[seed])))
        << designs[seed];
    filled += std::ranges::any_of(expected[seed], [](const auto& some) { return some[0].full; }) ? 1 : 0;
    // In the Verilog, work that is left over from a step overlaps the next command's words.
    const auto verilog = static_cast<double>(expected[seed].back().back().cycle);
    EXPECT_GE(static_cast<double>(exchanges[seed].clock_cycles), verilog) << designs[seed];
    EXPECT_LE(static_cast<double>(exchanges[seed].clock_cycles), 1.3 * verilog) << designs[seed];
  }
  EXPECT_GE(filled, 4);
}

TEST_F(DeviceStreams, ABriefReplyHasTheLabelsNumberAndItsScoreIfTheDesignHasScores) {
  // An exact fit costs the aligner nothing, and `down` is the second label.
  const std::vector<std::tuple<std::string, std::size_t, std::string>> cases{
      {"aligner", 0, "01\n00\n00\n00\n00\n00\n"},
      {"aligner", 3, "0000000000000001\n"},
      {"classifier", 0, ""}};
  std::vector<Replies> expected;
  for (const auto& [topology, seed, brief] : cases) {
    Random random{seed};
    sandbox.write("frames.idx", frames_file(random, false));
    const Experiment& experiment =
        experiment_of(design_of(topology, seed, false) +
                      "- {learn: [0, 1, 2], label: up}\n- {learn: [4, 5, 3], label: down}\n");
    ASSERT_EQ(sandbox.tapline({"rtl", "job.yaml", "--untrained", "-o", "design"}).status, 0);
    StreamHost host(experiment);
    for (const Entry& entry : experiment.workload->script) host.learn(std::get<Learn>(entry.action).sequence);
    host.command(0x03);
    // A cue with a wrong pixel in each frame, and then an exact one.
    for (const Sequence& cue :
         {Sequence{FrameId{8}, FrameId{9}, FrameId{10}}, {FrameId{4}, FrameId{5}, FrameId{3}}}) {
      host.command(0x80);
      for (const FrameId frame : cue) host.command(0x94, frame);
      host.command(0x84);
    }
    const Reply& last = expected.emplace_back(host.run(sandbox, "design")).back().back();
    EXPECT_TRUE(brief.empty() ? last.said == "down" : last.frame == brief) << topology << ": " << last.frame;
    exchange(experiment, host, 16);
  }
  sc_core::sc_start();
  for (std::size_t at = 0; at < cases.size(); ++at) {
    // The Verilog was built with the fitted settings, which the device finds only when it settles.
    const auto to_cues = [](const Replies& replies) {
      return spelled_out({replies.end() - 10, replies.end()});
    };
    EXPECT_EQ(to_cues(exchanges[at].replies), to_cues(expected[at])) << at;
  }
}

TEST_F(DeviceStreams, TheQuantumChangesNoCycle) {
  Random random{7};
  sandbox.write("frames.idx", frames_file(random, true));
  const Experiment& experiment = experiment_of(design_of("mann", 0, true) + "- learn: [0]\n");
  StreamHost host(experiment);
  send_at_random(host, experiment, random);
  // A whole number of every period.
  const sc_core::sc_time turn = ns(60e6);
  const std::array quanta{0.0, 35.0, 1e3, 1e6};
  for (std::size_t at = 0; at < quanta.size(); ++at)
    exchange(experiment, host, 8, turn * static_cast<double>(at));
  for (const double quantum : quanta) {
    tlm::tlm_global_quantum::instance().set(ns(quantum));
    sc_core::sc_start(turn);
  }
  for (const Exchange& other : exchanges) {
    EXPECT_GT(other.clock_cycles, other.step_cycles);
    EXPECT_EQ(other.clock_cycles, exchanges[0].clock_cycles);
    EXPECT_EQ(spelled_out(other.replies), spelled_out(exchanges[0].replies));
  }
}

}  // namespace
}  // namespace tapline::testing
