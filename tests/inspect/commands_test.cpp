#include <nlohmann/json.hpp>

#include <filesystem>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "tests/inspect/inspect_test.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/refusal.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

/// Returns the resolved config, having run both it and the original.
std::string expect_resolved_runs_the_same(const InspectTest& here, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"check", "--resolved"});
  std::string resolved = here.output_of(arguments);
  arguments[0] = "run";
  arguments[1] = "--json";
  const auto original = nlohmann::json::parse(here.output_of(arguments));
  const Sandbox elsewhere;
  const auto again = elsewhere.result(resolved);
  for (const char* key : {"cycles", "recalls", "modules"})
    EXPECT_EQ(again.at(key), original.at(key)) << resolved;
  EXPECT_EQ(elsewhere.tapline({"check", "--resolved", "config.yaml"}).out, resolved);
  return resolved;
}

TEST_F(InspectTest, CheckSummarisesOrRefuses) {
  EXPECT_TRUE(holds(output_of({"check", "c.yaml", "--set", "delays=[1,9]"}),
                    {"c.yaml: ok", "modules         6\n", "longest delay   9\n", "CS 11x11"}));
  EXPECT_TRUE(
      holds(refusal_of({"check", "c.yaml", "--set", "networks=4000000000"}), {"limit of 10000 modules"}));
  EXPECT_TRUE(
      holds(refusal_of({"check", "c.yaml", "--set", "networks=5", "--set", "delays=[1,2]"}), {"agree"}));
  write("c.yaml", std::string{small_config} + "set: {networks: 3}\n");
  const ProcessResult overruled = tapline({"check", "c.yaml", "--set", "delays=[1,2]"});
  EXPECT_EQ(overruled.status, 0);
  EXPECT_TRUE(holds(overruled.err, {"warning: c.yaml:3:17", "overruled"}));
}

TEST_F(InspectTest, ATopologyCanBeInspectedByItself) {
  write("designs/mine.yaml", read_file(source_path("topologies/library/mann.yaml")));
  EXPECT_TRUE(
      holds(output_of({"check", "designs/mine.yaml", "--set", "networks=2"}), {"modules         6\n"}));
  EXPECT_TRUE(holds(output_of({"draw", "designs/mine.yaml"}), {">mine<", ">net_3<"}));
}

TEST_F(InspectTest, AResolvedConfigRunsTheSameElsewhere) {
  write("runs/design/t.yaml", read_file(source_path("topologies/library/mann.yaml")));
  write("runs/words.txt", "REFEREE");
  write("runs/lines.txt", "ABC\nXYZ\n");
  write("runs/energy.yaml", "add: 2\n");
  write("runs/c.yaml", R"(topology: design/t.yaml
set: {net: {lanes: 4}, net_2.lanes: 64, net_3.vigilance: 0.9, line_1.steps: 1, line.bus: $each}
clock: 2.5 ns
energy: energy.yaml
sequences: {file: "0123", font: {text_file: words.txt}}
script:
  - learn: {slice: font}
  - learn: {lines: lines.txt}
  - &cue {recall: [R, null, F], noise: 0.1, steps: 010}
  - {<<: *cue, recall: X}
)");
  const std::string resolved = expect_resolved_runs_the_same(
      *this, {"runs/c.yaml", "--set", "delays=[1,2,5]", "--set", "seed=7", "--set", "vote.confidence=0.5"});
  EXPECT_TRUE(
      holds(resolved, {"pipeline: 8", "confidence: 1/2", "net_3.us_vigilance: 0.9", "agreement: 0.9"}));
  EXPECT_EQ(resolved.find("energy.yaml"), std::string::npos);
}

TEST_F(InspectTest, AResolvedConfigKeepsItsPatterns) {
  write("data/frames.csv", "0,255,0,0\n255,0,0,0\n0,0,255,0\n");
  std::filesystem::create_symlink(wenquanyi_font, path("data/font.pcf"));
  write("c.yaml", "topology: mann\nscript: [{learn: '012', us: '012'}, recall: '0']");
  for (const char* patterns :
       {"patterns={file: data/frames.csv}", "patterns={font: data/font.pcf}", "patterns="})
    expect_resolved_runs_the_same(*this, {"c.yaml", "--set", patterns});
  // With no value, these are the letters rather than the CS's patterns.
  expect_resolved_runs_the_same(
      *this, {"c.yaml", "--set", "patterns={random: {size: 11x11}}", "--set", "us_patterns="});
}

TEST_F(InspectTest, AResolvedConfigKeepsMixedKindsAndStillRewires) {
  expect_resolved_runs_the_same(
      *this, {"c.yaml", "--set", "net_2.kind=dystal", "--set", "net.recall_threshold=0.6"});
  write("r.yaml", expect_resolved_runs_the_same(*this, {"c.yaml"}));
  EXPECT_TRUE(holds(output_of({"check", "r.yaml", "--set", "networks=7"}), {"longest delay   7\n"}));
}

TEST_F(InspectTest, AResolvedConfigHoldsTheFilesAndDefaultsOfItsBlocks) {
  write("lib/parts/arm.yaml", R"(ports: {inputs: [in, us], outputs: [out]}
parameters: {delay: 1}
modules: {line: {kind: delay_line, steps: $delay}, net: {kind: mcpn}}
connections: [in -> line.in, line.out -> net.cs, us -> net.us, net.out -> out])");
  write("lib/ring.yaml", R"(parameters: {networks: 3}
modules:
  gate: {kind: input_gate}
  arm: {topology: parts/arm.yaml, for_each: 1..$networks, delay: $each}
  vote: {kind: set_comparator}
connections:
  - cs -> gate.external
  - gate.out -> arm.in, out
  - us -> arm.us
  - arm.out -> vote.in
  - vote.out -> gate.feedback)");
  write("c.yaml", R"(topology:
  parameters: {core: mann, networks: 3}
  modules: {core: {topology: $core, networks: $networks}}
  connections: [cs -> core.cs, us -> core.us, core.out -> out]
set: {core: {vote: {lanes: 2}}}
script: [{learn: ABCDE}, {recall: AB, noise: 0.05}])");
  EXPECT_TRUE(holds(
      expect_resolved_runs_the_same(*this, {"c.yaml", "--set", "core=tagged", "--set", "core.net.lanes=8"}),
      {"core: tagged", "core.net.lanes: 8", "core.vote.lanes: 2", "core.net.pipeline: 8"}));
  const std::string resolved = expect_resolved_runs_the_same(
      *this, {"c.yaml", "--set", "core=lib/ring.yaml", "--set", "core.arm_2.net.lanes=4"});
  EXPECT_TRUE(holds(resolved, {"core.arm.net.pipeline: 8", "core.arm_1.net.lanes: 16"}));
  const Sandbox elsewhere;
  elsewhere.write("r.yaml", resolved);
  EXPECT_TRUE(
      holds(elsewhere.tapline({"check", "r.yaml", "--set", "networks=7"}).out, {"longest delay   7\n"}));
}

TEST_F(InspectTest, DrawFramesEachBlockAndFoldsALongArrayOfThem) {
  write("t.yaml",
        "modules: {twin: {topology: mann, for_each: 1..20}}\n"
        "connections: [cs -> twin.cs, us -> twin.us, twin_1.out -> out]");
  const std::string picture = output_of({"draw", "t.yaml"});
  EXPECT_TRUE(
      holds(picture, {"cluster twin_2<", ">net_3<", "twin_3 … twin_19", "17 × mann", "cluster twin_20<"}));
  EXPECT_EQ(picture.find("twin_10"), std::string::npos);
}

TEST_F(InspectTest, DrawShowsEveryModuleOfASmallDesign) {
  EXPECT_EQ(output_of({"draw", "c.yaml", "--set", "delays=[1,2,7]", "-o", "a picture.SVG"}), "");
  EXPECT_TRUE(holds(read("a picture.SVG"), {"<svg", ">gate<", ">line_3<", "steps: 7", ">net_2<", ">vote<"}));
  output_of({"draw", "c.yaml", "-o", "n.png"});
  EXPECT_TRUE(read("n.png").starts_with("\x89PNG"));
  output_of({"draw", "c.yaml", "-o", "n.dot"});
  EXPECT_TRUE(holds(read("n.dot"), {"digraph", R"("line_2":p1:e -> "net_2":p0:w)"}));
  EXPECT_TRUE(holds(refusal_of({"draw", "c.yaml", "-o", "c.yaml"}), {".svg"}));
  EXPECT_EQ(tapline({"draw", "c.yaml", "-o", "no folder/n.svg"}).status, 3);
}

TEST_F(InspectTest, DrawFoldsALongArray) {
  const std::string picture = output_of({"draw", "c.yaml", "--set", "networks=64"});
  EXPECT_TRUE(holds(picture, {">net_2<", "net_3 … net_63", "61 × mcpn", "steps: 3 … 63", ">net_64<"}));
  EXPECT_EQ(picture.find("net_30"), std::string::npos);
}

TEST_F(InspectTest, DrawKeepsAUsersTextAsText) {
  const std::string name = R"(<b>"x" & \G ]]>)";
  write(name + ".yaml",
        "modules: {graph: {kind: mcpn}}\nconnections: [cs -> graph.cs, us -> graph.us, graph.out -> sets]");
  write("c.yaml", "topology: '" + name + ".yaml'\nscript: [{learn: AB}]");
  const ProcessResult text = run_process(
      "/usr/bin/python3",
      {"-c", "import sys, xml.etree.ElementTree as t; print(*t.parse(sys.stdin).getroot().itertext())"},
      {.input = output_of({"draw", "c.yaml"})});
  EXPECT_TRUE(holds(text.out, {name, "graph"})) << text.err;
}

TEST_F(InspectTest, KindsComeFromTheDescriptors) {
  EXPECT_TRUE(holds(output_of({"kinds"}), {"delay_line ", "input_gate ", "mcpn ", "set_comparator "}));
  EXPECT_TRUE(
      holds(output_of({"kinds", "MCPN"}), {"answers", "as vigilance", "1..262144 pixels", "neurons"}));
  EXPECT_TRUE(holds(refusal_of({"kinds", "mpcn"}), {"did you mean 'mcpn'?"}));
}

TEST_F(InspectTest, TheReferencePageIsCurrent) {
  EXPECT_TRUE(output_of({"kinds", "--markdown"}) == read_file(source_path("docs/kinds.md")))
      << "run: tapline kinds --markdown > docs/kinds.md";
}

TEST_F(InspectTest, ExamplesAreListedAndCopiedWithWhatTheyNeed) {
  const std::string listing = output_of({"examples"});
  for (const Resource& example : shipped_configs()) {
    const Sandbox empty;
    const std::string name{example.name};
    EXPECT_TRUE(holds(listing, {stem_of(name) + " "}));
    EXPECT_EQ(empty.tapline({"examples", stem_of(name)}).status, 0);
    EXPECT_EQ(empty.read(name), read_file(source_path("configs/" + name)));
    const Node config = parse_yaml(example.text, name);
    for (const Node& value : config.children)
      EXPECT_TRUE(!value.text.ends_with(".yaml") || empty.has(value.text)) << name;
  }
  output_of({"examples", "--topology", "mann"});
  output_of({"check", "c.yaml", "--set", "topology=mann.yaml"});
}

TEST_F(InspectTest, AnExampleNeverReplacesAUsersFile) {
  EXPECT_EQ(output_of({"examples", "referee"}), "referee.yaml\n");
  EXPECT_EQ(output_of({"examples", "referee.yaml"}), "referee.yaml\n");
  write("referee.yaml", "mine");
  EXPECT_TRUE(holds(refusal_of({"examples", "referee"}), {"referee.yaml is already here"}));
  EXPECT_EQ(read("referee.yaml"), "mine");
  write("tongue-twister.yaml", "mine");
  EXPECT_TRUE(holds(tapline({"examples", "sweep-networks"}).err,
                    {"will use the tongue-twister.yaml that is already here"}));
  EXPECT_EQ(read("tongue-twister.yaml"), "mine");
  EXPECT_TRUE(holds(refusal_of({"examples", "refere"}), {"did you mean 'referee'?"}));
}

}  // namespace
}  // namespace tapline::testing
