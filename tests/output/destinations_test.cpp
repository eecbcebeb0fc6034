#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "tests/output/configs.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

TEST(Destinations, NoOutputOverwritesAnInput) {
  const Sandbox sandbox;
  const std::string config =
      "{topology: mann, patterns: {file: data.csv}, script: [{learn: [0, 1]}, {recall: [0]}]}";
  const std::string data = "0,255,3\n7,0,1\n";
  sandbox.write("data.csv", data);
  std::filesystem::create_symlink("data.csv", sandbox.path("link.csv"));
  ASSERT_EQ(sandbox.run(config, {"--save", "m.tapline"}).status, 0);
  const std::vector<std::vector<std::string>> cases{
      {"--frames", "data.csv"},   {"--frames", "link.csv"},
      {"--vcd", "./config.yaml"}, {"--report", sandbox.path("config.yaml")},
      {"--save", "data.csv"},     {"--load", "m.tapline", "--vcd", "m.tapline"}};
  for (const auto& arguments : cases) {
    const ProcessResult run = sandbox.run(config, arguments);
    EXPECT_EQ(run.status, 2) << arguments[1];
    EXPECT_TRUE(holds(run.err, "which this run reads"));
    EXPECT_EQ(sandbox.read("data.csv"), data);
    EXPECT_EQ(sandbox.read("config.yaml"), config);
  }
  EXPECT_TRUE(holds(sandbox.run(config, {"--vcd", "x", "--report", "./x"}).err, "would both write"));
  const std::string redirected = R"("$0" run config.yaml --report x >x)";
  EXPECT_TRUE(holds(
      run_process("/bin/sh", {"-c", redirected, build_path("bin/tapline")}, {.folder = sandbox.path()}).err,
      "names standard output"));
  EXPECT_EQ(sandbox.run(config, {"--load", "m.tapline", "--save", "./m.tapline"}).status, 0);
}

TEST(Destinations, FramesDoNotReplaceTheFolderOfPatterns) {
  const Sandbox sandbox;
  ASSERT_EQ(
      sandbox.run("{topology: mann, script: [{learn: ABC}, {recall: A}]}", {"--frames", "pictures"}).status,
      0);
  const ProcessResult run = sandbox.run(
      "{topology: mann, patterns: {file: pictures}, script: [{learn: [0, 1]}]}", {"--frames", "pictures/"});
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(holds(run.err, "which this run reads"));
}

TEST(Destinations, AnUnwritablePathFailsBeforeTheSimulation) {
  const Sandbox sandbox;
  sandbox.write("file", "");
  for (const char* option : {"--vcd", "--report", "--save", "--frames"}) {
    // With --explain, a simulation would have printed its first table.
    const ProcessResult run = sandbox.run(referee_config, {"--explain", option, "file/inside"});
    EXPECT_EQ(run.status, 3) << option;
    EXPECT_TRUE(holds(run.err, "cannot write file/inside"));
    EXPECT_EQ(run.out, "");
  }
}

TEST(Destinations, AFailedWriteCostsNeitherTheResultNorTheOtherFiles) {
  const Sandbox sandbox;
  const ProcessResult run =
      sandbox.run(referee_config, {"--json", "--save", "/dev/full", "--frames", "out.csv"});
  EXPECT_EQ(run.status, 3);
  EXPECT_TRUE(holds(run.err, "cannot write /dev/full"));
  EXPECT_EQ(spelled(nlohmann::json::parse(run.out)["recalls"][0]), "E");
  EXPECT_TRUE(sandbox.has("out.csv"));
}

TEST(Destinations, FramesFollowTheScriptsOrder) {
  const Sandbox sandbox;
  sandbox.write("data.csv", "9,0,0\n0,9,0\n0,0,9\n");
  sandbox.result(
      "{topology: mann, patterns: {file: data.csv}, script: [{learn: [0, 1, 2]}, {predict: [1, 2]}, {recall: "
      "[0]}]}",
      {"--frames", "out.csv"});
  EXPECT_EQ(sandbox.read("out.csv"), "0,0,9\n0,0,0\n0,9,0\n0,0,9\n");
}

}  // namespace
}  // namespace tapline::testing
