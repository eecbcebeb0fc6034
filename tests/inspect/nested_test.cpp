#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <regex>

#include "modules/core/random.hpp"
#include "tests/inspect/inspect_test.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/refusal.hpp"

namespace tapline::testing {
namespace {

/// The topology `core`, two levels down.
constexpr const char* wrapper = R"(parameters: {core: mann, networks: 3, delays: 1..$networks}
topologies:
  shell:
    parameters: {inside: mann, delays: 1}
    modules: {inner: {topology: $inside, delays: $delays}}
    connections: [cs -> inner.cs, us -> inner.us, inner.out -> out]
modules:
  core: {topology: shell, inside: $core, delays: $delays}
connections: [cs -> core.cs, us -> core.us, core.out -> out]
)";

TEST_F(InspectTest, ANestedDesignGivesTheResultsAndCyclesOfTheFlatOne) {
  write("wrapper.yaml", wrapper);
  Random random{5};
  for (int round = 0; round < 12; ++round) {
    const std::string core = std::array{"mann", "mann", "tagged", "tracker"}.at(round % 4);
    const std::string config = write(
        "c.yaml", fmt::format(R"(topology: {}
seed: {}
set: {{delays: [1, {}, {}]}}
script:
  - {{learn: {{random: {{length: 24, vocabulary: 9}}}}, name: all, cyclic: {}}}
  - {{recall: {{slice: all, range: 0..6}}, noise: 0.05, steps: 12}}
  - {{predict: {{slice: all, range: 3..15}}}})",
                              core, round, 2 + random.below(2), 4 + random.below(3), random.below(2) == 0));
    const std::string lanes = fmt::format("net_{}.lanes={}", 1 + random.below(3), 1 + random.below(40));
    SCOPED_TRACE(read("c.yaml") + lanes);
    for (const char* command : {"run", "analyze"}) {
      const auto json_of = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {command, config, "--json"});
        if (arguments[0] == "run") arguments.emplace_back("--explain");
        auto json = nlohmann::json::parse(
            std::regex_replace(output_of(arguments), std::regex{R"(core\.inner\.)"}, ""));
        for (const char* key : {"topology", "inputs", "host"}) json.erase(key);
        return json;
      };
      const auto nested = json_of(
          {"--set", "topology=wrapper.yaml", "--set", "core=" + core, "--set", "core.inner." + lanes});
      EXPECT_EQ(nlohmann::json::diff(json_of({"--set", lanes}), nested).dump(), "[]");
    }
  }
}

TEST_F(InspectTest, ANestedDesignSavesLoadsAndReports) {
  write("wrapper.yaml", wrapper);
  result("topology: wrapper.yaml\nscript: [{learn: REFEREE}]", {"--save", "m.memory", "--report", "r.html"});
  EXPECT_TRUE(holds(read("r.html"), {"core.inner.net_3", "cluster core.inner"}));
  const std::string recall = "topology: wrapper.yaml\nscript: [{recall: REF}]";
  EXPECT_EQ(spelled(result(recall, {"--load", "m.memory"})["recalls"][0]), "EREE");
  EXPECT_TRUE(holds(run(recall, {"--load", "m.memory", "--set", "core.inner.net.weight_bits=4"}).err,
                    {"core.inner.net_1.weight_bits is 8 there and 4 here"}));
}

TEST_F(InspectTest, ASweepVariesANestedDesignAndNoticesItsFiles) {
  write("wrapper.yaml", wrapper);
  write("mine.yaml", read_file(source_path("topologies/library/mann.yaml")));
  write("c.yaml", "topology: wrapper.yaml\nscript: [{learn: ABCDE}, {recall: ABC, expect: DE}]");
  write("s.yaml", "base: c.yaml\nvary: {core: [mine.yaml, tagged], core.inner.net.lanes: [1, 8]}");
  const auto cycles = [&] {
    std::vector<int> all;
    const auto results = nlohmann::json::parse(output_of({"sweep", "s.yaml", "-o", "out", "--json"}));
    for (const auto& point : results.at("points")) all.push_back(point.at("cycles"));
    return all;
  };
  const std::vector<int> before = cycles();
  ASSERT_EQ(before.size(), 4U);
  EXPECT_GT(before[0], before[1]);
  EXPECT_EQ(before[3],
            result(read("c.yaml"), {"--set", "topology=tagged", "--set", "net.lanes=8"})["cycles"]);
  write("mine.yaml",
        std::regex_replace(read("mine.yaml"), std::regex{"kind: mcpn"}, "kind: mcpn, pipeline: 28"));
  const std::vector<int> after = cycles();
  EXPECT_GT(after.at(0), before[0]);
  EXPECT_EQ(after.at(3), before[3]);
}

TEST_F(InspectTest, FilesThatHoldEachOtherAreRefused) {
  const auto holding = [](const std::string& other) {
    return "connections: [cs -> a.cs, a.out -> out]\nmodules: {a: {topology: " + other + "}}";
  };
  write("one.yaml", holding("parts/two.yaml"));
  write("parts/two.yaml", holding("../one.yaml"));
  EXPECT_TRUE(
      holds(refusal_of({"check", "one.yaml"}), {"two.yaml:2:25", "contains itself: one -> two -> one"}));
  write("parts/two.yaml", holding("three.yaml"));
  EXPECT_TRUE(holds(refusal_of({"check", "one.yaml"}), {"parts/two.yaml:2:25", "No such file"}));
}

}  // namespace
}  // namespace tapline::testing
