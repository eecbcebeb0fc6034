#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <set>

#include "modules/core/random.hpp"
#include "modules/core/text.hpp"
#include "tests/rtl/stream_host.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

class Stream : public ::testing::Test {
 protected:
  void write_export(const std::string& config, Names options = {"--untrained"}) const {
    options.insert(options.begin(), {"rtl", sandbox.write("export.yaml", config), "-o", "design"});
    const ProcessResult run = sandbox.tapline(options);
    if (run.status != 0) throw std::runtime_error(run.err);
  }

  Experiment experiment_of(const std::string& config) const {
    return load_experiment(sandbox.write("new.yaml", config), {}, registry);
  }

  /// Plays the config's script, which the export has never seen, and compares each answer with the
  /// simulator's. Returns how many of those were frames.
  std::size_t expect_simulators_answers(const std::string& config) const {
    const nlohmann::json result = sandbox.result(config);
    const Experiment experiment = experiment_of(config);
    StreamHost host(experiment);
    const std::map<std::size_t, Names> expected = host.play_script(result);
    const std::vector<std::vector<Reply>> replies = host.run(sandbox, "design");
    std::size_t frames = 0;
    for (const auto& [command, names] : expected) {
      Names said;
      for (const Reply& reply : replies[command]) said.push_back(reply.said);
      EXPECT_EQ(said, names) << "command " << command << " of\n" << config;
      frames += std::set<std::string>{"unknown", "ambiguous", "end"}.contains(names.front()) ? 0 : 1;
    }
    EXPECT_FALSE(std::ranges::any_of(
        replies, [](const auto& some) { return some.back().full || some.back().overflow; }));
    return frames;
  }

  Sandbox sandbox;
  Registry registry = shipped_kinds();
};

TEST_F(Stream, GivesTheSimulatorsAnswersOnNewDataUnderStalls) {
  const std::string lists = "association_capacity: 27, place_capacity: 27";
  const std::string networks = "\nset: {net: {capacity: 8, " + lists + "}";
  const std::string coded = "coded\nset: {dictionary.capacity: 8, ";
  const Names designs{
      "mann" + networks + "}",
      "tagged" + networks + ", vote.counter_lanes: 4}",
      "tracker" + networks + ", vote.counter_lanes: 4}",
      coded + "core.net: {" + lists + "}}",
      coded + "core: tagged, dictionary: {lanes: 5, engines: 3}, core.net: {" + lists + "}}",
      coded + "core: tracker, dictionary.lanes: 12, core.vote: {place_capacity: 27, counter_lanes: 5}}"};
  for (std::size_t seed = 0; seed < 2 * designs.size(); ++seed) {
    Random random{seed};
    const bool grey = seed >= designs.size();
    sandbox.write("frames.idx", frames_file(random, grey));
    const std::string design =
        fmt::format("topology: {}\nword_bits: {}\npixel_bits: {}\npatterns: {{file: frames.idx}}\nscript:\n",
                    designs[seed % designs.size()], std::array{8, 16, 24, 64, 320}[seed % 5], grey ? 8 : 1);
    write_export(design + "- learn: [0]\n");
    EXPECT_GT(expect_simulators_answers(design + random_script(random)), 8);
  }
}

TEST_F(Stream, ThePapersExportHasRoomForEveryVote) {
  write_export(read_file(source_path("configs/paper-1999.yaml")));
  EXPECT_EQ(expect_simulators_answers(
                "topology: mann\nscript: [learn: XAXBXCXD, {recall: XAX, steps: 1, expect: B}]"),
            1);
}

TEST_F(Stream, CarriesLabelsSetsAndChainedDelays) {
  const std::string tapped = R"(topology:
  modules:
    gate: {kind: input_gate}
    tap: {kind: delay_line, for_each: 1..3}
    net: {kind: mcpn, for_each: 1..3}
    vote: {kind: set_comparator}
  connections: [cs -> gate.external, gate.out -> tap_first.in, tap.out -> tap_next.in, tap.out -> net.cs,
                us -> net.us, net.out -> vote.in, vote.out -> gate.feedback, gate.out -> out]
script: [learn: ABCDE, recall: AB, {recall: D}]
)";
  for (const auto& [config, frames] : std::vector<std::pair<std::string, std::size_t>>{
           {"topology: classifier\nscript: [{learn: ABC, label: up}, {learn: CBA, label: down}, classify: "
            "BA, classify: B]",
            1},
           {"topology: associator\nscript: [{learn: AAB, us: XYZ, end: open}, list: A, list: B]", 2},
           {tapped, 4}}) {
    write_export(config);
    EXPECT_EQ(expect_simulators_answers(config), frames);
  }
}

TEST_F(Stream, SaysWhenItIsFullUntilTheNextClear) {
  for (const std::string design : {"mann", "tagged", "tracker", "coded", "coded\nset: {core: tracker}"}) {
    write_export("topology: " + design + "\nscript: [learn: ABCD]");
    const Experiment experiment =
        experiment_of("topology: " + design + "\nscript: [learn: ABCD, learn: XYZ]");
    const auto sequence = [&](int entry) -> const StoredSequence& {
      return std::get<Learn>(experiment.workload->script[entry].action).sequence;
    };
    StreamHost host(experiment);
    host.learn(sequence(0));
    host.learn(sequence(1));
    const std::size_t cue = host.cue({sequence(0).cs.begin(), sequence(0).cs.end() - 1});
    const std::size_t answer = host.next();
    const auto replies = host.run(sandbox, "design");
    EXPECT_FALSE(replies[5][0].full) << design;
    EXPECT_TRUE(replies[cue - 2][0].full) << design;
    EXPECT_FALSE(replies[cue - 1][0].full) << design;
    EXPECT_EQ(replies[answer][0].said, "D") << design;
  }
}

TEST_F(Stream, AComparatorWithTooFewRowsSaysSoAndNeverGuesses) {
  const std::string config = "topology: mann\nset: {networks: 1}\nscript: [{learn: ABAC, end: open}]\n";
  write_export(config);
  std::string top = sandbox.read("design/tapline_top.v");
  sandbox.write("design/tapline_top.v", top.replace(top.find(".CANDIDATES(3)"), 14, ".CANDIDATES(1)"));
  const Experiment experiment = experiment_of(config);
  const StoredSequence& sequence = std::get<Learn>(experiment.workload->script[0].action).sequence;
  StreamHost host(experiment);
  host.learn(sequence);
  const std::size_t cue = host.cue({sequence.cs[0]});
  host.next();
  const auto replies = host.run(sandbox, "design");
  EXPECT_FALSE(replies[cue][0].overflow);
  EXPECT_TRUE(replies[cue + 1][0].overflow);
  EXPECT_EQ(replies[cue + 1][0].said, "unknown");
}

TEST_F(Stream, AResetEmptiesAMemoryUnlessItWasPreloaded) {
  for (const std::string topology : {"mann", "coded"}) {
    const std::string design = "topology: " + topology + "\nscript: ";
    sandbox.result(design + "[learn: ABC]", {"--save", topology});
    const Experiment experiment = experiment_of(design + "[learn: ABC, learn: XYZ]");
    for (const bool preloaded : {false, true}) {
      write_export(design + "[learn: XYZ]",
                   preloaded ? Names{"--untrained", "--load", topology} : Names{"--untrained"});
      StreamHost host(experiment);
      host.learn(std::get<Learn>(experiment.workload->script[1].action).sequence);
      host.reset();
      std::vector<std::size_t> answers;
      for (const Entry& entry : experiment.workload->script) {
        host.cue({std::get<Learn>(entry.action).sequence.cs[0]});
        answers.push_back(host.next());
      }
      const auto replies = host.run(sandbox, "design");
      EXPECT_EQ(replies[answers[0]][0].said + replies[answers[1]][0].said,
                preloaded ? "BY" : "unknownunknown");
    }
  }
}

TEST_F(Stream, ATrainedDesignAnswersFromPowerUpWithoutAReset) {
  const std::string config = "topology: coded\nscript: [learn: ABC]";
  const Experiment experiment = experiment_of(config);
  for (const auto& [target, wait] :
       std::map<std::string, std::uint64_t>{{"ice40-hx1k", 1024}, {"xc7a35t", 1}}) {
    write_export(config, {"--target", target});
    StreamHost host(experiment);
    host.never_reset();
    host.cue({std::get<Learn>(experiment.workload->script[0].action).sequence.cs[0]});
    const std::size_t answer = host.next();
    const auto replies = host.run(sandbox, "design", false);
    EXPECT_EQ(replies[answer][0].said, "B");
    EXPECT_GT(replies[0][0].cycle, wait);
    EXPECT_LT(replies[0][0].cycle, wait + 50);
  }
}

TEST_F(Stream, NeedsNoClearAfterAResetOfOneEdge) {
  for (const std::string design : {"mann", "tagged", "tracker", "coded", "coded\nset: {core: tagged}",
                                   "coded\nset: {core: tracker}", "aligner"}) {
    const std::string config = "topology: " + design + "\nscript: [learn: ABCDE]";
    const Experiment experiment = experiment_of(config);
    write_export(config, {});
    StreamHost host(experiment);
    const Sequence& frames = std::get<Learn>(experiment.workload->script[0].action).sequence.cs;
    for (std::size_t at = 0; at < 3; ++at) host.command(0x14, frames[at]);
    const std::size_t answer = host.next();
    const auto replies = host.run(sandbox, "design");
    EXPECT_EQ(replies[answer][0].said, "D") << design;
    EXPECT_FALSE(replies[answer][0].full || replies[answer][0].overflow) << design;
  }
}

// By docs/verilog.md, two words of three frames take 6 frames, 8 places and 2 labels.
TEST_F(Stream, ALoadedRecogniserWithRoomEnrolsAnotherWord) {
  const std::string lessons = "script:\n- {learn: ABC, label: first}\n- {learn: MNO, label: second}\n";
  sandbox.result("topology: aligner\n" + lessons, {"--save", "words"});
  const std::string design =
      "topology: aligner\nset: {align: {capacity: 9, place_capacity: 12, label_capacity: 3}}\n";
  const std::string config = sandbox.write("export.yaml", design + "script: [classify: ABC]");
  const ProcessResult run = sandbox.tapline({"rtl", config, "--load", "words", "-o", "design"});
  EXPECT_THAT(run.err, ::testing::ContainsRegex("places +labels\n(.*\n)*align .* 12 +3\n"));
  const Experiment experiment = experiment_of(design + lessons + "- {learn: XYZ, label: third}\n");
  StreamHost host(experiment);
  host.learn(std::get<Learn>(experiment.workload->script[2].action).sequence);
  const std::size_t settled = host.command(0x03);
  std::vector<std::size_t> answers;
  for (const Entry& entry : experiment.workload->script) {
    host.cue(std::get<Learn>(entry.action).sequence.cs);
    answers.push_back(host.gap());
  }
  const auto replies = host.run(sandbox, "design");
  EXPECT_FALSE(replies[settled][0].full);
  Names labels;
  for (const std::size_t answer : answers) labels.push_back(replies[answer][0].said);
  EXPECT_EQ(joined(labels), "first, second, third");
}

/// The number that follows a text in a report.
double number_after(const std::string& report, const std::string& text) {
  const std::size_t at = report.find(text);
  if (at == std::string::npos) throw std::runtime_error("no '" + text + "' in\n" + report);
  return std::stod(report.substr(at + text.size()));
}

TEST_F(Stream, The1999ExperimentFitsAnHx1k) {
  const std::string config = source_path("configs/paper-1999.yaml");
  const ProcessResult run = sandbox.tapline(
      {"rtl", config, "--set", "topology=coded", "--set", "target=ice40-hx1k", "--route", "-o", "design"});
  ASSERT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_LE(number_after(run.out, "logic cells"), 1000);
  const double megahertz = number_after(run.out, "clock, MHz");
  EXPECT_GE(megahertz, 80);
  EXPECT_FALSE(sandbox.has("design/tapline.bin")) << "nobody chose its pins";

  // Noise changes no cycle, so clean cues time the paper's recalls.
  std::string text = read_file(config);
  const Experiment experiment =
      experiment_of(text.replace(text.find("topology: mann"), 14, "topology: coded"));
  StreamHost host(experiment);
  std::vector<std::pair<std::size_t, std::size_t>> recalls;
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) host.learn(learn->sequence);
    const auto* recall = std::get_if<Recall>(&entry.action);
    if (recall == nullptr) continue;
    auto& [first, last] = recalls.emplace_back(host.cue(recall->cue.frames), 0);
    for (std::size_t step = 0; step < std::max<std::size_t>(recall->expect->size(), 1); ++step)
      last = host.next();
  }
  const auto replies = host.run(sandbox, "design", false);
  double cycles = 0;
  double steps = 0;
  Names finals;
  for (const auto& [first, last] : recalls) {
    cycles += static_cast<double>(replies[last][0].cycle - replies[first - 1][0].cycle);
    steps += static_cast<double>(last - first + 1);
    finals.push_back(replies[last][0].said);
  }
  EXPECT_EQ(joined(finals, " "), "A ambiguous I I D unknown 5 I M");
  const double stated = number_after(run.out, "a recall step takes");
  EXPECT_LE(cycles / steps, stated);
  EXPECT_GE(cycles / steps, 0.9 * stated);
  EXPECT_LE(stated / megahertz, 1.2);
}

TEST_F(Stream, ADesignThatDoesNotFitGetsNoBitstream) {
  write_export("topology: mann\nscript: [learn: AB]");
  sandbox.write("design/tapline.bin", "of another design");
  const ProcessResult run = sandbox.tapline(
      {"rtl",
       sandbox.write("config.yaml", "topology: coded\nset: {dictionary.capacity: 600}\nscript: [learn: AB]"),
       "--set", "target=ice40-hx1k", "--route", "-o", "design"});
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(run.out, ::testing::HasSubstr("does not fit"));
  EXPECT_FALSE(sandbox.has("design/tapline.bin"));
}

}  // namespace
}  // namespace tapline::testing
