// Estimates against the real tools, on designs that the shipped targets were not fitted to.
#include "sim/rtl/tools.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <sstream>

#include "sim/targets/target.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;

const std::string coded_design = R"(topology: coded
set: {networks: 2}
patterns: {random: {size: 90}}
script: [{learn: ABCDEFGHIJKLMNOPQRSTUVWXYZ}, {recall: AB}]
)";
const std::string grey_design = R"(topology: tracker
set: {net.similarity: manhattan, net.lanes: 2, vote.counter_lanes: 4}
pixel_bits: 8
patterns: {random: {size: 6}}
script: [{learn: ABCDEFGHABDCEGFHBADC}, {recall: AB}]
)";

/// The table that `tapline rtl` prints of what was measured and estimated.
class Measured {
 public:
  Measured(const std::string& config, const std::string& target, std::vector<std::string> options) {
    const Sandbox sandbox;
    options.insert(options.begin(), {"rtl", sandbox.write("config.yaml", config), "--target", target});
    const ProcessResult run = sandbox.tapline(options);
    EXPECT_EQ(run.status, 0) << run.err;
    report_ = run.out;
  }

  double error(const std::string& title) const {
    const std::size_t at = report_.find("\n" + title);
    if (at == std::string::npos) throw std::runtime_error("no '" + title + "' in\n" + report_);
    double measured = 0;
    double estimated = 0;
    std::string available;
    std::istringstream{report_.substr(at + 1 + title.size())} >> measured >> available >> estimated;
    return std::abs(estimated / measured - 1);
  }

 private:
  std::string report_;
};

TEST(CostCheck, AnIce40IsAsEstimated) {
  for (const std::string& design : {coded_design, grey_design}) {
    const Measured routed(design, "ice40-hx8k", {"--route"});
    EXPECT_LT(routed.error("logic cells"), 0.15);
    EXPECT_EQ(routed.error("RAM blocks"), 0);
    EXPECT_LT(routed.error("clock, MHz"), 0.25);
  }
}

TEST(CostCheck, StandardCellsAreAsEstimated) {
  for (const std::string& design : {coded_design, grey_design}) {
    const Measured synthesised(design, "osu018", {"--synth"});
    EXPECT_LT(synthesised.error("area of logic, µm²"), 0.15);
    EXPECT_LT(synthesised.error("clock, MHz"), 0.25);
    EXPECT_LT(synthesised.error("power of logic, mW"), 0.15);
  }
}

TEST(CostCheck, A7SeriesPartIsAsEstimated) {
  const Measured synthesised(coded_design, "xc7a35t", {"--synth"});
  EXPECT_LT(synthesised.error("logic cells"), 0.2);
  EXPECT_LT(synthesised.error("clock, MHz"), 0.3);
}

TEST(CostCheck, OnlyProductsOfSignalsTakeDspBlocksAndNoMoreThanThereAre) {
  const Sandbox sandbox;
  sandbox.write("products.v", R"(module products (input [5:0] a, b, c, output [11:0] ab, bc, scaled);
  assign ab = a * b;
  assign bc = b * c;
  assign scaled = a * 6'd37;
endmodule
)");
  Target part = *shipped_target("ice40-up5k");
  for (const std::uint64_t blocks : {8U, 1U}) {
    part.dsp_blocks = blocks;
    sandbox.write("synth.ys", rtl::synthesis_script(part, {"products.v"}, "products"));
    rtl::Yosys{}.run(sandbox.path(""), part);
    EXPECT_EQ(rtl::synthesised_size(sandbox.path(""), part).dsp_blocks, std::min<std::uint64_t>(blocks, 2));
  }
}

TEST(Calibrate, MakesATargetFromALibertyFileAndCachesTheTools) {
  const Sandbox sandbox;
  sandbox.write("my cells.lib", read_file(shipped_target("osu018")->liberty));
  sandbox.write("design.yaml", coded_design);
  const auto calibrate = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {"calibrate", "--only", "--design", "design.yaml", "--cache", "cache"});
    return sandbox.tapline(arguments);
  };
  const ProcessResult made = calibrate({"--liberty", "my cells.lib", "-o", "mine.yaml"});
  ASSERT_EQ(made.status, 0) << made.err;
  const std::filesystem::path netlist =
      std::filesystem::directory_iterator(sandbox.path("cache"))->path() / "synth.v";
  const auto written = std::filesystem::last_write_time(netlist);
  EXPECT_LT(Measured(coded_design, sandbox.path("mine.yaml"), {"--synth", "--untrained"})
                .error("area of logic, µm²"),
            0.03);

  // Recalibrating one kind leaves the others unchanged.
  const ProcessResult redone = calibrate({"--target", "osu018", "--kind", "dictionary", "-o", "redone.yaml"});
  ASSERT_EQ(redone.status, 0) << redone.err;
  EXPECT_EQ(std::filesystem::last_write_time(netlist), written);
  const nlohmann::json before = sandbox.result(coded_design)["modules"];
  const nlohmann::json after = sandbox.result(coded_design + "target: redone.yaml")["modules"];
  EXPECT_NE(after["dictionary"]["hardware"]["area"], before["dictionary"]["hardware"]["area"]);
  EXPECT_EQ(after["core.net_1"]["hardware"]["area"], before["core.net_1"]["hardware"]["area"]);

  // A part that keeps its family's prices gets a file of only what differs.
  sandbox.write("part.yaml", "based_on: osu018\ndelay: {base: 100}\n");
  ASSERT_EQ(calibrate({"--target", "part.yaml", "--speed", "-o", "part.yaml"}).status, 0);
  EXPECT_THAT(read_file(sandbox.path("part.yaml")), ::testing::Not(HasSubstr("logic:")));
  EXPECT_NEAR(sandbox.result(coded_design + "target: part.yaml")["hardware"]["clock_mhz"],
              sandbox.result(coded_design + "target: mine.yaml")["hardware"]["clock_mhz"].get<double>(), 5);

  EXPECT_THAT(calibrate({"--target", "osu018", "--kind", "aligner", "-o", "no.yaml"}).err,
              HasSubstr("no design has the kind 'aligner'"));
  EXPECT_EQ(calibrate({"--liberty", "missing.lib", "-o", "no.yaml"}).status, 2);
  EXPECT_FALSE(sandbox.has("no.yaml"));
}

}  // namespace
}  // namespace tapline::testing
