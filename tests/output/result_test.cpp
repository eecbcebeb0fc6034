#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "modules/core/random.hpp"
#include "tests/output/configs.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

TEST(JsonResult, HasEveryListEvenWhenEmptyAndNoMeanOfNothing) {
  const json result = Sandbox().result("{topology: mann, seed: 5, script: [{learn: ABC}]}");
  for (const char* key : {"recalls", "predictions", "classifications", "lists", "evaluations", "warnings"}) {
    EXPECT_EQ(result.at(key), json::array()) << key;
  }
  EXPECT_EQ(result["recalling"],
            json::parse(R"({"steps": 0, "cycles": 0, "mean_cycles": null, "worst_cycles": null})"));
  EXPECT_EQ(result["learning"]["steps"], 4);
  EXPECT_EQ(result["seed"], 5);
  EXPECT_EQ(result["format"], 1);
  EXPECT_EQ(result.at("scaling"), nullptr);
  EXPECT_EQ(Sandbox().result("{topology: mann, script: [{recall: A}]}")["total"].at("stored_bits_per_frame"),
            nullptr);
}

TEST(JsonResult, ReportsEachKindOfEntry) {
  const ProcessResult run = Sandbox().run(R"(topology: mann
set: {networks: 1}
script:
  - learn: ABAC
  - {predict: BAC7}
  - {recall: B, expect: A}
  - {recall: C, expect: A}
  - {evaluate: all, cue_length: 1}
)",
                                          {"--json"});
  const json result = json::parse(run.out);
  EXPECT_EQ(result["predictions"][0]["output"], json::parse(R"(["A", null, null, null])"));
  EXPECT_EQ(result["predictions"][0]["answers"], json::parse(R"(["frame", "ambiguous", "end", "unknown"])"));
  EXPECT_EQ(result["predictions"][0].at("expect_met"), nullptr);
  EXPECT_EQ(result["recalls"][0]["stop"], "ambiguous");
  EXPECT_EQ(result["recalls"][0]["expect_met"], true);
  EXPECT_EQ(result["recalls"][1]["expect_met"], false);
  EXPECT_EQ(result["recalls"][1]["entry"], 4);
  EXPECT_EQ(result["expectations"], json::parse(R"({"met": 1, "unmet": 1})"));
  // A has two successors, and two of the four cues are A.
  EXPECT_EQ(result["evaluations"][0]["trials"], 4);
  EXPECT_EQ(result["evaluations"][0]["ambiguous"], 2);
  EXPECT_EQ(result["evaluations"][0]["accuracy"], 0.5);
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.err, "config.yaml:7:5: unmet expect: output 1 is missing, but A was expected\n");

  const json list =
      Sandbox().result("{topology: associator, script: [{learn: AAB, us: XYZ}, {list: A}]}")["lists"][0];
  EXPECT_EQ(spelled(list), "XY");
  EXPECT_EQ(list["end"], false);
}

TEST(JsonResult, AClassificationHasALabelOrAReason) {
  const json found = Sandbox().result(R"(topology: classifier
script: [{learn: ABCD, label: one}, {learn: XBCY, label: two}, {classify: XBC}, {classify: BC}, {classify: 777}])")
                         ["classifications"];
  EXPECT_EQ(found[0]["label"], "two");
  EXPECT_EQ(found[1].at("label"), nullptr);
  EXPECT_EQ(found[1]["answer"], "ambiguous");
  EXPECT_EQ(found[2]["answer"], "unknown");
}

TEST(JsonResult, TotalsAddUp) {
  const json result =
      Sandbox().result(std::string{referee_config} + "energy: {add: 1, multiply: 0, sram: {8: 64}}\n");
  for (const char* key : {"busy_cycles", "stalled_cycles", "idle_cycles", "stored_bits", "bits_read",
                          "bits_written", "adds", "multiplies", "energy_estimate_pj"}) {
    double sum = 0;
    for (const json& module : result["modules"]) sum += module.at(key).get<double>();
    EXPECT_EQ(result["total"].at(key), sum) << key;
  }
  const auto sum_of = [](const json& object, const char* a, const char* b, const char* c) {
    return object.at(a).get<double>() + object.at(b).get<double>() + object.at(c).get<double>();
  };
  for (const json& module : result["modules"]) {
    EXPECT_EQ(result["cycles"], sum_of(module, "busy_cycles", "stalled_cycles", "idle_cycles"));
    EXPECT_EQ(module["energy_estimate_pj"], sum_of(module, "bits_read", "bits_written", "adds"));
  }
  EXPECT_EQ(result["total"]["stored_bits_per_frame"], result["total"]["stored_bits"].get<double>() / 7);
  // Table II: R, E and F, with one, three and one associations.
  EXPECT_EQ(result["modules"]["net_1"]["statistics"]["neurons"], 3);
  EXPECT_EQ(result["modules"]["net_1"]["statistics"]["associations"], 5);
}

TEST(JsonResult, RecordsInputsScalingAndWarnings) {
  const Sandbox sandbox;
  const std::string config = "{topology: mann, patterns: {file: data.csv}, script: [{learn: [0, 1]}]}";
  sandbox.write("data.csv", "-4,1000,3\n7,0,1\n7,0,1\n");
  const ProcessResult run = sandbox.run(config, {"--json"});
  const json result = json::parse(run.out);
  EXPECT_EQ(result["scaling"], json::parse(R"({"low": -4, "high": 1000})"));
  ASSERT_FALSE(result["warnings"].empty());
  for (const json& warning : result["warnings"]) EXPECT_TRUE(holds(run.err, warning));
  EXPECT_TRUE(holds(sandbox.run(config).out, "scaled from -4..1000 to 0..255"));

  sandbox.write("data.csv", "-4,1000,3\n7,0,2\n");
  const json changed = sandbox.result(config);
  EXPECT_NE(changed["inputs"].at("data.csv"), result["inputs"].at("data.csv"));
  EXPECT_EQ(changed["inputs"].at("config.yaml"), result["inputs"].at("config.yaml"));
}

TEST(JsonResult, NamesComeBackAsTyped) {
  EXPECT_EQ(spelled(Sandbox().result(awkward_names_config)["recalls"][0]),
            "<script>document.title='run'</script>\"><img src=x>=1+1$(x)\x1b[31mred?red?xa\n^>1 b");
}

std::string set_in(const json& network) {
  std::string set;
  for (const json& answer : network["answers"])
    set += answer.value("name", answer["content"] == "end" ? "$" : "");
  return set;
}

/// What followed `key` at this delay, in the order learned, with `$` for the end marker.
std::string successors(const std::string& text, char key, std::size_t delay) {
  std::string set;
  for (std::size_t at = delay; at <= text.size(); ++at) {
    const char next = at < text.size() ? text[at] : '$';
    if (text[at - delay] == key && set.find(next) == std::string::npos) set += next;
  }
  return set;
}

TEST(Explain, SetsAreThoseOfPlainSetArithmetic) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random{seed};
    std::string text;
    for (int count = 0; count < 30; ++count) text += "ALTX4"[random.below(5)];
    const std::vector<std::size_t> delays{1, 2 + random.below(2), 4 + random.below(4)};
    const json result = Sandbox().result(fmt::format("{{topology: mann, set: {{delays: [1, {0}, {1}]}}, "
                                                     "script: [{{learn: '{2}'}}, {{predict: '{2}'}}]}}",
                                                     delays[1], delays[2], text),
                                         {"--explain"});
    ASSERT_EQ(result["explanation"].size(), 62U);
    for (const json& step : result["explanation"]) {
      const std::size_t at = step["step"].get<std::size_t>() - 1;
      for (std::size_t net = 0; net < delays.size(); ++net) {
        const json& network = step["networks"][fmt::format("net_{}", net + 1)];
        const std::string input = at < delays[net] ? "" : text.substr(at - delays[net], 1);
        EXPECT_EQ(network["inputs"][0].value("name", ""), input);
        if (step["mode"] == "recall") {
          EXPECT_EQ(set_in(network), successors(text, input.c_str()[0], delays[net])) << text << " at " << at;
        }
      }
    }
  }
}

TEST(Explain, JsonHasTheVoteOfTableIII) {
  const json step = Sandbox().result(referee_config, {"--explain"})["explanation"][7 + 3];
  EXPECT_EQ(step["entry"], 2);
  EXPECT_EQ(step["step"], 4);
  EXPECT_EQ(step["cs"]["content"], "absent");
  EXPECT_EQ(step["comparators"]["vote"]["name"], "E");
  EXPECT_EQ(step["comparators"]["vote"]["votes"], 3);
  EXPECT_EQ(step["comparators"]["vote"]["voters"], 3);
  EXPECT_EQ(step["out"]["name"], "E");
}

TEST(Explain, JsonOfALongRunNeedsNoMoreMemory) {
  const Sandbox sandbox;
  sandbox.write("c.yaml", "{topology: mann, script: [{learn: AB, cyclic: true}, {recall: A, steps: 50000}]}");
  const MeasuredRun plain = sandbox.measure({"run", "c.yaml", "--json"});
  const MeasuredRun explained = sandbox.measure({"run", "c.yaml", "--json", "--explain"});
  EXPECT_GT(explained.out.size(), 30'000'000U);
  EXPECT_TRUE(sanitized || explained.peak_bytes < plain.peak_bytes + 10'000'000) << explained.peak_bytes;
}

TEST(Explain, ASetEndsWhereItsConsumerFixates) {
  const json steps = Sandbox().result(
      "{topology: associator, script: [{learn: AAA, us: XYZ, end: open}, {list: A, first: 2}, {list: A}]}",
      {"--explain"})["explanation"];
  ASSERT_EQ(steps.size(), 5U);
  EXPECT_EQ(set_in(steps[3]["networks"]["net"]), "XY");
  EXPECT_EQ(set_in(steps[4]["networks"]["net"]), "XYZ");
}

}  // namespace
}  // namespace tapline::testing
