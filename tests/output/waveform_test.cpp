#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <bitset>

#include "modules/core/random.hpp"
#include "tests/output/configs.hpp"
#include "tests/output/dump.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

constexpr std::uint64_t nanosecond = 1'000'000;
// As docs/waveforms.md gives them.
constexpr std::uint64_t recall_mode = 4;
constexpr std::uint64_t frame_content = 1;

Dump through_fst(const Sandbox& sandbox, const std::string& name) {
  const std::string fst = sandbox.path("round trip.fst");
  EXPECT_EQ(run_process(find_program("vcd2fst", "gtkwave"), {sandbox.path(name), fst}).status, 0);
  return Dump(run_process(find_program("fst2vcd", "gtkwave"), {fst}).out);
}

std::map<std::string, std::string> filter_of(const std::string& text) {
  std::map<std::string, std::string> words;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line[0] != '#') words[line.substr(0, line.find(' '))] = line.substr(line.find(' ') + 1);
  }
  return words;
}

/// Each waveform numbers its names in its own way.
Dump::Changes in_words(Dump::Changes changes, const std::string& filter) {
  const auto words = filter_of(filter);
  for (auto& change : changes)
    change.second = words.at(fmt::format("{:08X}", std::stoul(change.second, nullptr, 2)));
  return changes;
}

TEST(Waveform, EveryWireSurvivesTheRoundTripThroughFst) {
  const Sandbox sandbox;
  sandbox.result(referee_config, {"--vcd", "w.vcd"});
  const Dump written(sandbox.read("w.vcd"));
  const Dump converted = through_fst(sandbox, "w.vcd");
  ASSERT_GT(written.names().size(), 100U);
  ASSERT_EQ(converted.names(), written.names());
  for (const std::string& name : written.names())
    EXPECT_EQ(converted.changes(name), written.changes(name)) << name;
  EXPECT_EQ(converted.end(), written.end());
}

TEST(Waveform, AChannelOfCodesShowsTheirNumbers) {
  const Sandbox sandbox;
  sandbox.result("topology: coded\nscript: [learn: ABAC, {recall: [C, X], steps: 1}]", {"--vcd", "w.vcd"});
  const Dump dump(sandbox.read("w.vcd"));
  std::vector<std::uint64_t> codes;
  for (const std::uint64_t time : dump.crossings("dictionary.cs_code")) {
    if (dump.number_at("dictionary.cs_code.content", time) == frame_content)
      codes.push_back(dump.number_at("dictionary.cs_code.frame", time));
  }
  EXPECT_EQ(codes, (std::vector<std::uint64_t>{0, 1, 0, 2, 2, 0xffffffff}));
}

struct Width {
  std::size_t pixels;
  bool grey;
};

class WaveformWidths : public ::testing::TestWithParam<Width> {};

TEST_P(WaveformWidths, DecodedFramesEqualTheReportedRecall) {
  const auto [pixels, grey] = GetParam();
  const std::size_t count = pixels == 1 ? 2 : 4;
  Random random{pixels};
  std::string csv;
  std::vector<std::string> bits(count);
  for (std::size_t frame = 0; frame < count; ++frame) {
    for (std::size_t at = 0; at < pixels; ++at) {
      const std::uint64_t ink = pixels == 1 ? frame : random.below(2);
      const std::uint64_t pixel = grey ? random.below(256) : ink * 255;
      csv += fmt::format("{}{}", pixel, at + 1 < pixels ? ',' : '\n');
      bits[frame] += grey ? std::bitset<8>(pixel).to_string() : std::to_string(ink);
    }
  }
  const Sandbox sandbox;
  sandbox.write("frames.csv", csv);
  const auto result = sandbox.result(fmt::format(R"(
topology: mann
set: {{networks: 1, net.lanes: 1024, net.bus: 1024, line.bus: 1024, vote.lanes: 1024}}
patterns: {{file: frames.csv}}
script: [{{learn: {{range: 0..{}}}, cyclic: true}}, {{recall: [0], steps: 5}}])",
                                                 count - 1),
                                     {"--vcd", "w.vcd"});

  std::vector<std::string> reported{bits[0]};
  for (const auto& name : result["recalls"][0]["output"])
    reported.push_back(bits.at(std::stoul(name.get<std::string>())));
  ASSERT_EQ(reported.size(), 6U);
  const Dump dump = through_fst(sandbox, "w.vcd");
  std::vector<std::string> decoded;
  for (const std::uint64_t time : dump.crossings("out")) {
    if (dump.number_at("out.mode", time) == recall_mode &&
        dump.number_at("out.content", time) == frame_content) {
      decoded.push_back(dump.at("out.frame", time));
    }
  }
  EXPECT_EQ(decoded, reported);
  const std::uint64_t last_edge = result["cycles"].get<std::uint64_t>() * nanosecond;
  EXPECT_EQ(dump.end(), last_edge + nanosecond);
  EXPECT_EQ(dump.at("out.frame", dump.end()), reported.back());
}

INSTANTIATE_TEST_SUITE_P(Waveform, WaveformWidths,
                         ::testing::Values(Width{1, false}, Width{64, false}, Width{65, false},
                                           Width{4096, false}, Width{512, true}));

TEST(Waveform, WatchingChangesNoResultOrCycleCount) {
  const Sandbox sandbox;
  const std::string config = read_file(source_path("configs/paper-1999.yaml"));
  const std::string plain = sandbox.run(config, {"--json"}).out;
  ASSERT_TRUE(holds(plain, "\"cycles\""));
  EXPECT_EQ(sandbox.run(config, {"--json", "--vcd", "a.vcd", "--report", "a.html"}).out, plain);
  EXPECT_EQ(sandbox.run(config, {"--json", "--vcd", "b.vcd", "--every-edge"}).out, plain);
  EXPECT_EQ(sandbox.run(config, {"--json", "--vcd", "c.vcd", "--trace", "vote", "--window", "9..99"}).out,
            plain);
  auto explained = sandbox.result(config, {"--explain"});
  explained.erase("explanation");
  EXPECT_EQ(explained, nlohmann::json::parse(plain));

  const Dump skipping(sandbox.read("a.vcd"));
  const Dump every_edge(sandbox.read("b.vcd"));
  for (const std::string& name : skipping.names())
    EXPECT_EQ(skipping.changes(name), every_edge.changes(name)) << name;
}

TEST(Waveform, ClockEdgesAreExactAndWiresChangeOnRisingOnes) {
  for (const auto& [clock, period] : std::map<std::string, std::uint64_t>{
           {"2.5 ns", 2'500'000}, {"333 ps", 333'000}, {"20 us", 20'000 * nanosecond}}) {
    const Sandbox sandbox;
    const auto result = sandbox.result(referee_config, {"--set", "clock=" + clock, "--vcd", "w.vcd"});
    const Dump dump = through_fst(sandbox, "w.vcd");
    Dump::Changes edges;
    for (std::uint64_t half = 0; half <= 2 * result["cycles"].get<std::uint64_t>() + 2; ++half) {
      edges[half * period / 2] = half % 2 == 0 ? "1" : "0";
    }
    EXPECT_EQ(dump.changes("clk"), edges) << clock;
    for (const std::string& name : dump.names()) {
      for (const auto& change : dump.changes(name))
        EXPECT_TRUE(name == "clk" || change.first % period == 0) << name;
    }
  }
}

TEST(Waveform, StatesAddUpToTheReportedActivity) {
  const Sandbox sandbox;
  const auto result = sandbox.result(referee_config, {"--vcd", "w.vcd"});
  const Dump dump(sandbox.read("w.vcd"));
  const auto words = filter_of(sandbox.read("w.gtkw-filter"));
  ASSERT_EQ(result["modules"].size(), 8U);
  for (const auto& [name, module] : result["modules"].items()) {
    std::map<std::string, std::uint64_t> cycles;
    for (std::uint64_t cycle = 0; cycle < result["cycles"]; ++cycle)
      ++cycles[words.at(dump.at(name + ".state", cycle * nanosecond))];
    EXPECT_EQ(module["idle_cycles"], cycles["idle"]) << name;
    EXPECT_EQ(module["stalled_cycles"], cycles["stalled"]) << name;
  }
}

TEST(Waveform, ShowsThePapersSetsByNameWithTheirWinners) {
  const Sandbox sandbox;
  sandbox.result(referee_config, {"--vcd", "w.vcd"});
  const Dump dump(sandbox.read("w.vcd"));
  const auto words = filter_of(sandbox.read("w.gtkw-filter"));
  std::string offered;
  for (const std::uint64_t time : dump.crossings("vote.in_1")) {
    if (dump.number_at("entry", time) != 2 || dump.number_at("net_1.out.content", time) != frame_content)
      continue;
    offered += words.at(fmt::format("{:08X}", dump.number_at("net_1.out.name", time)));
    if (dump.at("net_1.out.last", time) == "1")
      offered += fmt::format("#{} ", dump.number_at("net_1.winner", time));
  }
  // The first network sees E, R and E. Its neurons grew in the order R, E, F.
  EXPECT_EQ(offered, "FRE#1 E#0 FRE#1 ");
  EXPECT_EQ(dump.at("net_1.winner", 0), std::string(32, 'x'));

  const std::string view = sandbox.read("w.gtkw");
  EXPECT_TRUE(holds(view, "w.gtkw-filter\n+{out name} tapline.out.name[31:0]\n"));
  EXPECT_TRUE(holds(view, "w.gtkw-filter\n+{net_1 state} tapline.net_1.state[3:0]\n"));
}

TEST(Waveform, AWindowIsASliceOfTheWhole) {
  const Sandbox sandbox;
  const std::uint64_t cycles = sandbox.result(referee_config, {"--vcd", "whole.vcd"})["cycles"];
  const Dump whole(sandbox.read("whole.vcd"));
  Random random{7};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> windows{
      {0, 0}, {1, 1}, {cycles, cycles}, {cycles - 9, cycles + 9}};
  for (int count = 0; count < 4; ++count) {
    const std::uint64_t first = random.below(cycles);
    windows.emplace_back(first, first + random.below(200));
  }
  for (const auto& [first, last] : windows) {
    sandbox.result(referee_config, {"--vcd", "part.vcd", "--window", fmt::format("{}..{}", first, last)});
    const Dump part(sandbox.read("part.vcd"));
    const std::uint64_t start = first * nanosecond;
    const std::uint64_t end = (std::min(last, cycles) + 1) * nanosecond;
    EXPECT_EQ(part.end(), end);
    for (const std::string& name : whole.names()) {
      const Dump::Changes& all = whole.changes(name);
      Dump::Changes slice(all.upper_bound(start), all.lower_bound(name == "clk" ? end + 1 : end));
      slice[start] = whole.at(name, start);
      Dump::Changes found = part.changes(name);
      if (name.ends_with(".name")) {
        slice = in_words(slice, sandbox.read("whole.gtkw-filter"));
        found = in_words(found, sandbox.read("part.gtkw-filter"));
      }
      EXPECT_EQ(found, slice) << name << " from " << first;
    }
  }
  const ProcessResult late = sandbox.run(referee_config, {"--vcd", "late.vcd", "--window", "1e9.."});
  EXPECT_EQ(late.status, 0);
  EXPECT_TRUE(holds(late.err, fmt::format("the run ended at cycle {}, before --window begins", cycles)));
}

TEST(Waveform, GlobsChooseSignalsScopesAndArrays) {
  using Names = std::vector<std::string>;
  const Sandbox sandbox;
  const auto traced = [&](const Names& globs) {
    Names arguments{"--vcd", "w.vcd"};
    for (const std::string& glob : globs) arguments.insert(arguments.end(), {"--trace", glob});
    sandbox.result(referee_config, arguments);
    return Dump(sandbox.read("w.vcd")).names();
  };
  EXPECT_EQ(traced({"clk", "net_[12].state"}), (Names{"clk", "net_1.state", "net_2.state"}));
  EXPECT_EQ(traced({"tapline.net.winner"}), (Names{"net_1.winner", "net_2.winner", "net_3.winner"}));
  EXPECT_EQ(traced({"*.votes"}), (Names{"answer.votes", "gate.feedback.votes", "vote.out.votes"}));
  EXPECT_EQ(traced({"cs"}), (Names{"cs.content", "cs.frame", "cs.mode", "cs.name", "cs.ready", "cs.valid"}));
}

TEST(Waveform, BlocksAreNestedScopes) {
  using Names = std::vector<std::string>;
  const std::string config = R"(topology:
  modules: {twin: {topology: mann, for_each: 1..2, networks: 2}}
  connections: [cs -> twin.cs, us -> twin.us, twin_2.out -> out]
script: [{learn: ABC}, {recall: AB}])";
  const Sandbox sandbox;
  sandbox.result(config, {"--vcd", "w.vcd"});
  const Dump nested = through_fst(sandbox, "w.vcd");
  EXPECT_EQ(nested.changes("twin_2.out.frame"), nested.changes("out.frame"));
  EXPECT_TRUE(holds(sandbox.read("w.gtkw"), "tapline.twin_1.vote.state[3:0]"));
  const std::string text = sandbox.read("w.vcd");
  EXPECT_EQ(text.find("$scope module twin_1 "), text.rfind("$scope module twin_1 "));

  sandbox.result(config, {"--vcd", "flat.vcd", "--set", "topology=mann", "--set", "networks=2"});
  const Dump flat(sandbox.read("flat.vcd"));
  for (const std::string name : {"net_2.state", "vote.winner", "gate.out.frame", "line_1.out.valid"})
    EXPECT_EQ(nested.changes("twin_1." + name), flat.changes(name)) << name;

  const auto traced = [&](const std::string& glob) {
    sandbox.result(config, {"--vcd", "w.vcd", "--trace", glob});
    return Dump(sandbox.read("w.vcd")).names();
  };
  EXPECT_EQ(traced("twin_2.net.state"), (Names{"twin_2.net_1.state", "twin_2.net_2.state"}));
  EXPECT_EQ(traced("twin.net_2.state"), (Names{"twin_1.net_2.state", "twin_2.net_2.state"}));
  EXPECT_EQ(traced("*.net.state").size(), 4U);
  EXPECT_EQ(traced("twin.us.mode"), (Names{"twin_1.us.mode", "twin_2.us.mode"}));
  EXPECT_TRUE(holds(sandbox.run(config, {"--vcd", "w.vcd", "--trace", "vote"}).err, "twin_2.vote.state"));
}

TEST(Waveform, BadOptionsAreRefusedAndWriteNothing) {
  const std::map<std::vector<std::string>, std::string> cases{
      {{"--vcd", "w.vcd", "--trace", "clk", "--trace", "nett*"},
       "'nett*' matches no signal. The top level has clk,"},
      {{"--vcd", "w.vcd", "--window", "100"}, "expected cycles such as 1000..2000"},
      {{"--vcd", "w.vcd", "--window", "9..1"}, "ends before it starts"},
      {{"--vcd", "w.vcd", "--window", "1ns..9ns"}, "'1ns'"},
      {{"--window", "1..9"}, "needs --vcd"},
      {{"--trace", "clk"}, "needs --vcd"}};
  for (const auto& [arguments, message] : cases) {
    const Sandbox sandbox;
    const ProcessResult run = sandbox.run(referee_config, arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(holds(run.err, message));
    EXPECT_EQ(run.out, "");
    EXPECT_FALSE(sandbox.has("w.vcd"));
  }
}

TEST(Waveform, AFailedWriteExitsWith3AndKeepsTheOldFile) {
  const Sandbox sandbox;
  const ProcessResult full = sandbox.run(referee_config, {"--vcd", "/dev/full"});
  EXPECT_EQ(full.status, 3);
  EXPECT_TRUE(holds(full.err, "cannot write /dev/full: No space left on device"));

  sandbox.write("w.vcd", "old");
  const ProcessResult limited = run_process(find_program("prlimit", "util-linux"),
                                            {"--fsize=20000", build_path("bin/tapline"), "run",
                                             source_path("configs/paper-1999.yaml"), "--vcd", "w.vcd"},
                                            {.folder = sandbox.path()});
  EXPECT_EQ(limited.status, 3);
  EXPECT_TRUE(holds(limited.err, "cannot write w.vcd"));
  EXPECT_EQ(sandbox.read("w.vcd"), "old");
}

TEST(Waveform, AnInterruptedRunLeavesNoFileBehind) {
  const Sandbox sandbox;
  sandbox.write("c.yaml", "{topology: mann, script: [{learn: AB, cyclic: true}, {recall: A, steps: 1e7}]}");
  // The first line of --explain shows that the simulation is under way.
  const ProcessResult run = run_process("/bin/sh",
                                        {"-c", R"(mkfifo out
"$0" run c.yaml --explain --vcd w.vcd --window 0..9 >out &
{ read -r line; ls | grep -c partial; kill $!; cat >/dev/null; } <out
wait $!; echo $?
"$0" run c.yaml --explain --vcd w.vcd --window 0..9 | head -1 >/dev/null
ls)",
                                         build_path("bin/tapline")},
                                        {.folder = sandbox.path()});
  EXPECT_EQ(run.out, "1\n143\nc.yaml\nout\n");
}

TEST(Waveform, ByDefaultOnlyTheClockRestsThroughALongWait) {
  // On one lane, writing the neuron and searching it each take over 10,000 cycles.
  const std::string config = R"(
topology: associator
set: {net.lanes: 1}
patterns: {random: {size: 10100, active: 9}}
us_patterns: letters
script: [{learn: [a], us: A}, {list: [a]}])";
  const Sandbox sandbox;
  EXPECT_TRUE(holds(sandbox.run(config, {"--vcd", "short.vcd"}).err, "clk is x through long waits"));
  EXPECT_EQ(sandbox.run(config, {"--vcd", "whole.vcd", "--window", "0.."}).err, "");
  const Dump shortened = through_fst(sandbox, "short.vcd");
  const Dump whole(sandbox.read("whole.vcd"));
  EXPECT_LT(shortened.changes("clk").size(), 1000U);
  EXPECT_EQ(shortened.end(), whole.end());
  for (const auto& [time, level] : shortened.changes("clk"))
    EXPECT_TRUE(level == "x" || level == whole.at("clk", time));
  for (const std::string& name : whole.names())
    EXPECT_TRUE(name == "clk" || shortened.changes(name) == whole.changes(name)) << name;
  EXPECT_EQ(shortened.crossings("sets"), whole.crossings("sets"));
}

TEST(Waveform, ALongRunShowsEveryStepAndTheStartsOfLearningAndRecallInFull) {
  // Drawn in full, its clock alone would take over 1 GiB.
  const std::string config = R"(
topology: mann
set: {networks: 1, net.lanes: 1}
patterns: {random: {size: 100, active: 40}}
script: [{learn: {range: 1..60}, cyclic: true, presentations: 3}, {recall: [1], steps: 8000}])";
  const Sandbox sandbox;
  const auto result = sandbox.result(config);
  ASSERT_GT(result["cycles"].get<std::uint64_t>() * 25, 1U << 30U);
  EXPECT_TRUE(holds(sandbox.run(config, {"--vcd", "w.vcd"}).err, "the other wires only in cycles 0.."));
  ASSERT_LT(sandbox.read("w.vcd").size(), 18'000'000U);
  const Dump dump(sandbox.read("w.vcd"));
  const std::vector<std::string> kept{"step", "entry", "us.mode", "out.content", "out.name", "answer.votes"};
  std::vector<std::string> options{"--vcd", "exact.vcd", "--trace", "net_1"};
  for (const std::string& name : kept) options.insert(options.end(), {"--trace", name});
  sandbox.result(config, options);
  const Dump exact(sandbox.read("exact.vcd"));
  ASSERT_GT(exact.changes("step").size(), 8180U);
  for (const std::string& name : kept) {
    if (name == "out.name") {
      EXPECT_EQ(in_words(dump.changes(name), sandbox.read("w.gtkw-filter")),
                in_words(exact.changes(name), sandbox.read("exact.gtkw-filter")));
    } else {
      EXPECT_EQ(dump.changes(name), exact.changes(name)) << name;
    }
  }

  // Any other wire is right or unknown.
  for (const std::string name : {"net_1.state", "net_1.out.valid", "net_1.cs.frame"}) {
    for (const auto& [time, value] : exact.changes(name)) {
      const std::string& drawn = dump.at(name, time);
      ASSERT_TRUE(drawn == value || (drawn[0] == 'x' && dump.at("clk", time) == "x"))
          << name << " at " << time;
    }
  }
  const std::uint64_t recall = dump.changes("entry").rbegin()->first;
  EXPECT_EQ(dump.at("clk", 1000 * nanosecond), "1");
  EXPECT_EQ(dump.at("clk", recall), "x");
  EXPECT_EQ(dump.at("clk", recall + 50'000 * nanosecond), "1");
  EXPECT_EQ(dump.at("clk", dump.end()), "x");
}

TEST(Waveform, AnAbsurdTraceIsRefusedWithAWayOut) {
  // A search of 200 frames on one lane takes 50 million cycles.
  const std::string config = R"(
topology: mann
set: {networks: 1, net.lanes: 1, net.bus: 4096, line.bus: 4096, vote.lanes: 4096}
patterns: {random: {size: 262144, active: 9}}
script: [{learn: {range: 1..200}}])";
  const Sandbox sandbox;
  const ProcessResult refused = sandbox.run(config, {"--vcd", "/dev/null", "--trace", "clk"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(holds(refused.err, "--window 0..100000"));
  EXPECT_EQ(sandbox.run(config, {"--vcd", "w.vcd", "--trace", "clk", "--window", "0..100000"}).status, 0);
  EXPECT_EQ(sandbox.run(config, {"--vcd", "w.vcd", "--trace", "*.name"}).status, 0);
}

TEST(Waveform, ASaveFileOfTheUsersOwnIsKept) {
  const Sandbox sandbox;
  sandbox.result(referee_config, {"--vcd", "w.vcd", "--trace", "clk"});
  sandbox.result(referee_config, {"--vcd", "w.vcd"});
  EXPECT_TRUE(holds(sandbox.read("w.gtkw"), "tapline.vote.state"));
  const std::string own = "[*]\n[*] GTKWave Analyzer\n@28\ntapline.clk\n";
  sandbox.write("w.gtkw", own);
  EXPECT_TRUE(
      holds(sandbox.run(referee_config, {"--vcd", "w.vcd"}).err, "w.gtkw was saved by another program"));
  EXPECT_EQ(sandbox.read("w.gtkw"), own);
}

TEST(Waveform, NamesStayTextInTheFilter) {
  const Sandbox sandbox;
  sandbox.result(awkward_names_config, {"--vcd", "w.vcd"});
  const std::string filter = sandbox.read("w.gtkw-filter");
  for (const char* name : {" =1+1\n", " $(x)\n", " \\x1b[31mred\n", " '?red?x'\n", " 'a\\x0a^>1 b'\n"})
    EXPECT_TRUE(holds(filter, name));
  EXPECT_FALSE(holds(sandbox.read("w.vcd") + sandbox.read("w.gtkw"), "script"));
}

}  // namespace
}  // namespace tapline::testing
