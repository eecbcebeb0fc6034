#include <nlohmann/json.hpp>

#include <map>
#include <set>
#include <sstream>

#include "modules/core/resource.hpp"
#include "sim/experiment/script_reader.hpp"
#include "tests/inspect/inspect_test.hpp"
#include "tests/support/paths.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

/// What python3-jsonschema says of each file: `1` for valid and `0` for not.
std::string verdicts(const Sandbox& box, const std::string& schema, const std::vector<std::string>& files) {
  std::vector<std::string> arguments{source_path("tests/inspect/validate.py"),
                                     box.write("schema.json", schema)};
  for (const std::string& text : files)
    arguments.push_back(box.write(std::to_string(arguments.size()), text));
  const ProcessResult ran = run_process("/usr/bin/python3", arguments);
  EXPECT_EQ(ran.status, 0) << ran.err;
  return ran.out;
}

TEST_F(InspectTest, TheSchemaAcceptsAllThatIsShipped) {
  std::vector<std::string> configs{
      output_of({"check", "c.yaml", "--resolved"}),
      std::string{small_config} + "set: {delays: [1, 4], net: {lanes: 4}, net_2.lanes: $each}",
      "{topology: t.yaml, script: [], set: {core: tagged, core.net_2.lanes: 8, core.networks: 2}}",
      std::string{small_config} + "set: {net.kind: delay_line, net.steps: 2}"};
  std::vector<std::string> sweeps{"{base: c.yaml, vary: {}, smaple: 3}"};
  for (const Resource& file : shipped_configs())
    (parse_yaml(file.text, "").find("vary") == nullptr ? configs : sweeps).emplace_back(file.text);
  EXPECT_EQ(verdicts(*this, output_of({"schema", "--sweep"}), sweeps),
            "0" + std::string(sweeps.size() - 1, '1'));
  EXPECT_EQ(verdicts(*this, output_of({"schema"}), configs), std::string(configs.size(), '1'));
  std::vector<std::string> topologies;
  for (const Resource& file : shipped_topologies()) topologies.emplace_back(file.text);
  topologies.emplace_back(R"(topologies:
  arm: {ports: {inputs: [in], outputs: out}, modules: {a: {topology: {modules: {}, connections: []}}}, connections: []}
modules: {b: {topology: arm, for_each: 1..2, net.lanes: 8}}
connections: [])");
  topologies.emplace_back("{modules: {a: {kind: mcpn, lane: 1}}, connections: []}");
  EXPECT_EQ(verdicts(*this, output_of({"schema", "--topology"}), topologies),
            std::string(topologies.size() - 1, '1') + "0");
}

TEST_F(InspectTest, TheSchemaRefusesTypos) {
  std::vector<std::string> configs{"topology: mann", "{topology: man, script: []}",
                                   "{topology: t.yaml, script: [], set: {net..lanes: 1}}",
                                   "{topology: {modules: {a: {kind: mpcn}}, connections: []}, script: []}"};
  for (const char* line :
       {"sed: 1", "seed: -1", "clock: 1", "patterns: leters", "patterns: {flie: x.npy}", "set: {netwroks: 3}",
        "set: {net.lane: 3}", "set: {net.lanes: 0}", "set: {net.steps: 1}", "set: {net: {lanes: many}}",
        "set: {net_2.similarity: person}", "set: {net.kind: mpcn}"})
    configs.push_back(std::string{small_config} + line);
  for (const char* entry : {"{lern: AB}", "{learn: AB, steps: 2}", "{learn: AB, recall: A}",
                            "{recall: A, noise: 5}", "{learn: {rnage: 0..3}}", "{learn: AB, end: opne}"})
    configs.push_back(std::string{"topology: mann\nscript:\n- "} + entry);
  EXPECT_EQ(verdicts(*this, output_of({"schema"}), configs), std::string(configs.size(), '0'));
}

TEST_F(InspectTest, TheSchemaHasTheKeysThatTheReadersTake) {
  // Each text has the unknown key `qqq`, so its error lists the keys that are valid there.
  std::map<std::string, std::vector<std::string>> places{
      {"", {"qqq: 1"}},
      {"/properties/energy", {"energy: {qqq: 1}"}},
      {"/definitions/topology", {"topology: {qqq: 1}"}},
      {"/definitions/sweep", {"qqq: 1"}},
      {"/definitions/patterns/anyOf/1", {"patterns: {font: a.pcf, qqq: 1}"}},
      {"/definitions/patterns/anyOf/2", {"patterns: {file: a.csv, qqq: 1}"}},
      {"/definitions/patterns/anyOf/3/properties/random", {"patterns: {random: {qqq: 1}}"}},
      {"/definitions/patterns/anyOf/4", {"patterns: {file: a.wav, qqq: 1}"}},
      {"/definitions/recordings",
       {"data: {d: {file: a.csv, qqq: 1}}", "data: {d: {file: a.wav, qqq: 1}}",
        "data: {d: {file: a.npy, qqq: 1}}"}},
      {"/definitions/sequence",
       {"sequences: {a: {qqq: 1}}", "data: {d: {file: a.csv}}\nsequences: {a: {data: d, qqq: 1}}",
        "sequences: {a: {text_file: a.csv, qqq: 1}}"}},
      {"/definitions/sequence/properties/random", {"sequences: {a: {random: {qqq: 1}}}"}}};
  for (const Verb& verb : script_verbs())
    places["/definitions/entry"].push_back("script: [{" + verb.name + ": A, qqq: 1}]");

  write("a.csv", "0,1");
  const auto schema = nlohmann::json::parse(output_of({"schema"}));
  for (const auto& [pointer, texts] : places) {
    std::set<std::string> taken;
    for (const std::string& text : texts) {
      const bool is_sweep = pointer.ends_with("sweep");
      write("c.yaml", is_sweep ? text : "<<: {topology: mann, script: []}\n" + text);
      const std::string refusal =
          is_sweep ? refusal_of({"sweep", "c.yaml", "-o", "out"}) : refusal_of({"check", "c.yaml"});
      // A lone key is not listed after a colon.
      std::istringstream keys{
          refusal.substr(refusal.find_last_of(refusal.find(',') < refusal.size() ? ":" : " ") + 1)};
      for (std::string key; keys >> key;) taken.insert(key.substr(0, key.find(',')));
    }
    std::set<std::string> listed;
    const auto& properties = schema.at(nlohmann::json::json_pointer{pointer + "/properties"});
    for (const auto& property : properties.items()) listed.insert(property.key());
    EXPECT_EQ(listed, taken) << pointer;
  }
}

}  // namespace
}  // namespace tapline::testing
