#include "sim/targets/target.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "modules/core/resource.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;

const std::string brief_run = "topology: coded\nscript: [{learn: ABCDEFGH}, {recall: ABC}]\n";

TEST(Targets, APartGivesOnlyWhatDiffersFromItsBase) {
  const Sandbox sandbox;
  sandbox.write("family.yaml", "based_on: ice40-hx8k\nlogic: {control.stream: 5000}\nclock_margin: 0.25\n");
  sandbox.write("part.yaml", "based_on: family.yaml\nlogic_cells: 4000\n");
  const nlohmann::json shipped = sandbox.result(brief_run + "target: ice40-hx8k");
  const nlohmann::json own = sandbox.result(brief_run + "target: part.yaml");
  EXPECT_EQ(own["modules"]["dictionary"]["hardware"], shipped["modules"]["dictionary"]["hardware"]);
  EXPECT_GT(own["hardware"]["logic_cells"], 5000);
  EXPECT_EQ(own["hardware"]["fits"], false);
  EXPECT_NEAR(own["hardware"]["safe_mhz"], 0.75 * shipped["hardware"]["reachable_mhz"].get<double>(), 1e-3);
  for (const char* part : {"ice40-hx1k", "ice40-up5k"})
    EXPECT_EQ(shipped_target(part)->logic, shipped_target("ice40-hx8k")->logic);
}

TEST(Targets, FilesOfTheFirstReleaseOpenWhole) {
  for (const std::string name : {"ice40-hx1k", "xc7a35t"}) {
    const std::string path = source_path("tests/cost/released/" + name + ".yaml");
    Inputs inputs;
    EXPECT_EQ(target_text(*find_target(Node::scalar(path), inputs)), read_file(path));
    const nlohmann::json hardware = Sandbox{}.result(brief_run, {"--set", "target=" + path})["hardware"];
    EXPECT_GT(hardware["logic_cells"], 0);
    EXPECT_LT(hardware["safe_mhz"], hardware["reachable_mhz"]);
  }
}

TEST(Targets, AShippedOneIsTheSameByNameAndByPath) {
  for (const Resource& file : shipped_targets()) {
    Inputs inputs;
    const Node path = Node::scalar(source_path("sim/targets/" + std::string{file.name}));
    const std::shared_ptr<const Target> target = find_target(path, inputs);
    EXPECT_EQ(target_text(*shipped_target(target->name)), target_text(*target));
    EXPECT_EQ(target_text(*target), file.text) << "it was not written by `tapline calibrate`";
  }
}

TEST(Targets, RefusesABadOneAtItsLine) {
  const Sandbox sandbox;
  const auto refusal = [&](const std::string& target) {
    sandbox.write("mine.yaml", target);
    const ProcessResult run = sandbox.run(brief_run + "target: mine.yaml");
    EXPECT_EQ(run.status, 2);
    return run.err;
  };
  const std::string cells = "family: cells\nliberty: a.lib\n";
  EXPECT_THAT(refusal(cells), HasSubstr("tapline calibrate"));
  EXPECT_THAT(refusal(cells + "technology: {clock_pj: -1}"), HasSubstr("mine.yaml:3"));
  EXPECT_THAT(refusal(cells + "logik: {}"), HasSubstr("did you mean 'logic'"));
  EXPECT_THAT(refusal("based_on: mine.yaml"), HasSubstr("form a loop"));
  EXPECT_THAT(refusal("based_on: xc7a35t\nfamily: ice40"), HasSubstr("mine.yaml:2"));
  EXPECT_THAT(refusal("based_on: xc7a35t\ndevice: hx8k"), HasSubstr("has no router"));
  EXPECT_THAT(refusal("based_on: ice40-hx8k\ndelay: {base: 0}"), HasSubstr("mine.yaml:2"));
  EXPECT_THAT(sandbox.run(brief_run + "target: ice40-hx8").err, HasSubstr("did you mean 'ice40-hx8k'"));
}

}  // namespace
}  // namespace tapline::testing
