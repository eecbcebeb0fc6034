#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "tests/rtl/random_design.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;

/// Learns A -> B in one network with frames of 8 words, and lists it.
constexpr const char* one_pair = R"(topology: associator
script:
  - {learn: A, us: B, end: open}
  - {list: A, expect: B}
)";

class Verilog : public ::testing::Test {
 protected:
  ProcessResult rtl(const std::string& config, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"rtl", config, "-o", "the design"});
    return sandbox.tapline(options);
  }

  ProcessResult rtl_of(const std::string& text, const std::vector<std::string>& options = {}) const {
    return rtl(sandbox.write("config.yaml", text), options);
  }

  void write_export(const std::string& text) const {
    const ProcessResult run = rtl_of(text, {"--untrained"});
    if (run.status != 0) throw std::runtime_error(run.err);
  }

  ProcessResult tool(const std::string& name, const std::string& package,
                     const std::vector<std::string>& arguments) const {
    return run_process(find_program(name, package), arguments, {.folder = sandbox.path("the design")});
  }

  void expect_clean_lint() const {
    const ProcessResult lint = tool("verilator", "verilator", {"--lint-only", "-Wall", "-f", "design.f"});
    EXPECT_EQ(lint.status, 0);
    EXPECT_EQ(lint.out + lint.err, "");
  }

  /// Icarus Verilog has four states and needs no C++ compiler, so it is the quick way to run a short script.
  std::string icarus() const {
    const ProcessResult built =
        tool("iverilog", "iverilog", {"-g2005", "-o", "bench.vvp", "-c", "design.f", "-c", "bench.f"});
    return built.status == 0 ? tool("vvp", "iverilog", {"bench.vvp"}).out : built.err;
  }

  /// Writes a random design, and returns its options. Every other one loads a memory, and one in three is
  /// exported trained.
  std::vector<std::string> random_design(std::uint64_t seed) const {
    write_random_design(sandbox, seed);
    std::vector<std::string> options;
    if (seed % 3 != 0) options.emplace_back("--untrained");
    if (seed % 2 == 0) return options;
    const ProcessResult run = sandbox.tapline({"run", "earlier.yaml", "--save", std::to_string(seed)});
    if (run.status != 0) throw std::runtime_error(run.err);
    options.insert(options.end(), {"--load", std::to_string(seed)});
    return options;
  }

  void expect_verified(const std::string& config, std::vector<std::string> options = {}) const {
    options.emplace_back("--verify");
    const ProcessResult run = rtl(config, options);
    EXPECT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_THAT(run.out, HasSubstr("PASS"));
    expect_clean_lint();
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = sandbox.read("the design/" + file);
    ASSERT_THAT(text, HasSubstr(from));
    sandbox.write("the design/" + file, text.replace(text.find(from), from.size(), to));
  }

  void expect_refusal(const std::vector<std::string>& settings, const std::string& cause) const {
    std::vector<std::string> options;
    for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
    const ProcessResult run = rtl_of("topology: mann\nscript: [learn: AB]\n", options);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_FALSE(sandbox.has("the design"));
  }

  Sandbox sandbox;
};

TEST_F(Verilog, MatchesThe1999Experiments) {
  expect_verified(source_path("configs/paper-1999.yaml"), {"--untrained"});
  write_export(read_file(source_path("configs/referee.yaml")));
  EXPECT_THAT(icarus(), HasSubstr("PASS"));
}

TEST_F(Verilog, MatchesOnFashionFrames) {
  expect_verified(sandbox.write("config.yaml", fmt::format(R"(topology: mann
set: {{networks: 2, net.engines: 2}}
patterns: {{file: {}}}
script:
  - learn: {{range: 0..14}}
  - {{recall: {{range: 0..2}}, noise: 0.05, expect: {{range: 3..14}}, expect_stop: end}}
  - {{predict: {{range: 100..109}}}}
)",
                                                           fashion_training_images)));
}

// docs/verilog.md has the command that runs more.
TEST_F(Verilog, RandomDesignsMatchUnderVerilator) {
  const char* wanted = std::getenv("TAPLINE_RTL_DESIGNS");
  for (std::uint64_t seed = 1; seed <= (wanted ? std::stoull(wanted) : 4); ++seed) {
    const std::vector<std::string> options = random_design(seed);
    SCOPED_TRACE(sandbox.read("config.yaml"));
    expect_verified("config.yaml", options);
  }
}

TEST_F(Verilog, RandomDesignsMatchUnderIcarus) {
  const char* wanted = std::getenv("TAPLINE_RTL_DESIGNS");
  for (std::uint64_t seed = 1001; seed <= 1000 + (wanted ? std::stoull(wanted) : 40); ++seed) {
    const std::vector<std::string> options = random_design(seed);
    SCOPED_TRACE(sandbox.read("config.yaml"));
    const ProcessResult run = rtl("config.yaml", options);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(icarus(), HasSubstr("PASS"));
    expect_clean_lint();
  }
}

// By docs/timing.md the last answer crosses on edge 58. Two clears and a settle take 3 cycles each, learning
// takes 3 + (8 + 8 + 1), and the list 3 + (8 + 8) + (8 + 2).
TEST_F(Verilog, AnErrorOfOneCycleFailsTheCheck) {
  write_export(one_pair);
  edit("tapline_top.v", ".PIPELINE(8)", ".PIPELINE(9)");
  const ProcessResult late = rtl("config.yaml", {"--verify", "--keep-design", "--untrained"});
  EXPECT_EQ(late.status, 1);
  EXPECT_EQ(
      late.out,
      "FAIL at edge 58, step 5, channel net.out: the simulator transfers, and the Verilog does not (valid 0, "
      "ready 1)\n");

  edit("tapline_top.v", ".PIPELINE(9)", ".PIPELINE(7)");
  EXPECT_EQ(icarus(),
            "FAIL at edge 57, step 5, channel net.out: the Verilog transfers, and the simulator not until "
            "edge 58\n");
}

// The diagram in docs/timing.md. Learning takes 3 + 5, 3 + 6 + 4 + 3 and 3 + 6 + 5 cycles, and the three
// short steps 9, so the list is offered on edge 47.
TEST_F(Verilog, FollowsTheTimingDiagram) {
  write_export(R"(topology: associator
set: {net.lanes: 64, net.bus: 64, net.pipeline: 4}
script: [{learn: AAB, us: XYZ, end: open}, {list: A, expect: XY}]
)");
  EXPECT_THAT(icarus(),
              HasSubstr(fmt::format("PASS: 7 steps, 22 transfers on 3 channels, {} cycles", 47 + 20)));
  EXPECT_THAT(sandbox.read("the design/bench/transfers.hex"),
              HasSubstr(fmt::format("\n{:x}_0_41_", 47 + 15)));
}

TEST_F(Verilog, WrongDataFailsTheCheck) {
  // Pixel 11 is in the stem of the B.
  write_export(one_pair);
  edit("tapline_top.v", "assign sets_frame = c_net_frame;",
       "assign sets_frame = c_net_frame & ~(121'd1 << 11);");
  EXPECT_THAT(icarus(),
              HasSubstr("step 2, channel net.out: pixel 11 is 0 in the Verilog and 1 in the simulator"));

  std::filesystem::remove(sandbox.path("the design/tapline_top.v"));
  write_export(one_pair);
  edit("tapline_mcpn.v", "is_end ? END : FRAME", "is_end ? FRAME : END");
  EXPECT_THAT(icarus(), HasSubstr("the Verilog transfers recall end, and the simulator recall frame"));
}

// Frames 0 and 1 tie for the cue, so the set is 3, 1, 3. A second vote for 3 would break the tie.
TEST_F(Verilog, ASetThatRepeatsAPatternVotesForItOnce) {
  sandbox.write("frames.csv", "255,0\n0,255\n255,255\n0,0\n");
  const std::string config = R"(topology: mann
set: {networks: 2, net.similarity: euclidean, net.recall_threshold: 0.2}
patterns: {file: frames.csv}
script: [{learn: [0, 3], end: open}, {learn: [0, 1, 3], end: open}, {recall: [2], expect_stop: ambiguous}]
)";
  EXPECT_EQ(sandbox.run(config).status, 0);
  write_export(config);
  EXPECT_THAT(icarus(), HasSubstr("PASS"));
  edit("tapline_set_comparator.v", "hit && candidate_voter != source", "hit");
  EXPECT_THAT(icarus(), HasSubstr("FAIL"));
}

TEST_F(Verilog, ANestedTopologyIsAModuleOfItsOwn) {
  write_export(R"(topology:
  topologies:
    branch:
      parameters: {delay: 1}
      ports: {inputs: [in, us], outputs: [out]}
      modules: {line: {kind: delay_line, steps: $delay}, net: {kind: mcpn, places: true}}
      connections: [in -> line.in, line.out -> net.cs, us -> net.us, net.out -> out]
    whole:
      modules:
        gate: {kind: input_gate}
        branch: {topology: branch, for_each: 1..2, delay: $each}
        vote: {kind: place_comparator}
      connections: [cs -> gate.external, gate.out -> branch.in, us -> branch.us, branch.out -> vote.in,
                    vote.out -> gate.feedback, gate.out -> out, vote.out -> answer]
  modules: {inner: {topology: whole}}
  connections: [cs -> inner.cs, us -> inner.us, inner.out -> out, inner.answer -> answer]
script: [learn: ABAC, recall: AB]
)");
  EXPECT_THAT(sandbox.read("the design/tapline_top_inner.v"),
              HasSubstr("tapline_top_inner_branch_2 m_branch_2 ("));
  expect_clean_lint();
  EXPECT_THAT(icarus(), HasSubstr("PASS"));
}

TEST_F(Verilog, KeywordsAndLookalikesCanNameModules) {
  write_export(R"(topology:
  modules:
    input: {kind: input_gate}
    verilator: {kind: delay_line}
    c_input_valid: {kind: mcpn}
    rst: {kind: set_comparator}
    m__idle: {kind: mcpn}
  connections: [cs -> input.external, input.out -> verilator.in, verilator.out -> c_input_valid.cs,
                us -> c_input_valid.us, c_input_valid.out -> rst.in, rst.out -> input.feedback, input.out -> out,
                us -> m__idle.cs, us -> m__idle.us]
script: [learn: AB, recall: A]
)");
  expect_clean_lint();
  EXPECT_THAT(icarus(), HasSubstr("PASS"));
}

TEST_F(Verilog, AScriptThatLearnsNothingNeedsNoRam) {
  for (const std::string design : {"mann", "tagged", "tracker", "coded", "coded\nset: {core: tracker}"}) {
    write_export("topology: " + design + "\nscript: [predict: AB]\n");
    expect_clean_lint();
    EXPECT_THAT(icarus(), HasSubstr("PASS")) << design;
  }
}

TEST_F(Verilog, NetworksThatDisagreeOnTheModeLeaveNoVotesBehind) {
  write_export(R"(topology:
  modules:
    late: {kind: delay_line}
    net: {kind: mcpn, for_each: 1..2}
    vote: {kind: set_comparator}
  connections: [cs -> net.cs, us -> net_1.us, us -> late.in, late.out -> net_2.us, net.out -> vote.in,
                vote.out -> answer]
script: [learn: ABC, predict: ABC, predict: CA]
)");
  EXPECT_THAT(icarus(), HasSubstr("PASS"));
}

TEST_F(Verilog, WhatHasNoVerilogIsRefusedByName) {
  expect_refusal({"net_2.vigilance=0.9"}, "module 'net_2' has no Verilog for `vigilance: 0.9`; it must be 1");
  expect_refusal({"net.us_vigilance=0.9"}, "`us_vigilance: 0.9`");
  expect_refusal({"vote.agreement=0.9"}, "module 'vote' has no Verilog for `agreement: 0.9`");
  expect_refusal({"topology=coded", "core.net.when_full=evict"}, "`when_full: evict`; it must be refuse");
  expect_refusal({"net.engines=1025"}, "`engines: 1025`; the limit is 1024");
  expect_refusal({"net.capacity=100000000"}, "stored bits; the limit is 2147483647");
  expect_refusal({"topology=dystal"}, "module 'net_1' has no Verilog for its kind, dystal");
}

TEST_F(Verilog, ARefusalGivesTheModulesLine) {
  const ProcessResult run = rtl_of(R"(topology:
  modules:
    net: {kind: mcpn, vigilance: 0.5}
  connections: [cs -> net.cs, us -> net.us, net.out -> sets]
script: [learn: A]
)");
  EXPECT_THAT(run.err, HasSubstr("config.yaml:3:5: module 'net'"));
}

TEST_F(Verilog, AMissingToolIsNamedWithItsPackage) {
  ::setenv("PATH", sandbox.path().c_str(), 1);
  const ProcessResult verify = rtl_of(one_pair, {"--verify"});
  EXPECT_EQ(verify.status, 3);
  EXPECT_THAT(verify.err, HasSubstr("install the package verilator"));
  EXPECT_THAT(rtl("config.yaml", {"--synth"}).err, HasSubstr("install the package yosys"));
  EXPECT_EQ(rtl("config.yaml").status, 0);
}

TEST_F(Verilog, AFolderThatCannotBeMadeIsNamed) {
  sandbox.write("the design", "a file");
  const ProcessResult run = rtl_of(one_pair);
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("the design"));
  EXPECT_EQ(sandbox.read("the design"), "a file");
  EXPECT_EQ(sandbox.tapline({"rtl", "config.yaml"}).status, 2);
}

/// With one space between words.
std::string squeezed(const std::string& text) {
  std::istringstream stream(text);
  std::string words;
  for (std::string word; stream >> word;) words += word + " ";
  return words;
}

TEST_F(Verilog, YosysFindsTheSimulatorsBitsInThePapersDesign) {
  const ProcessResult run = rtl(source_path("configs/paper-1999.yaml"),
                                {"--synth", "--target", "ice40-hx8k", "--set", "net.capacity=32", "--set",
                                 "net.association_capacity=32"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  const std::string report = squeezed(run.out);
  EXPECT_THAT(report, HasSubstr("latches: 0 "));
  EXPECT_THAT(report, HasSubstr("SB_RAM40_4K "));
  // A frame is 8 words of 16 bits, and a link 6 bits: 32 x (128 + 6) + 32 x (128 + 1 + 6). The list of ties
  // is spare: 31 x (5 + 1).
  EXPECT_THAT(report, HasSubstr("net_1 8794 186 0 8608 8608 "));
  // Two frames and their flags in RAM, and one in the output register.
  EXPECT_THAT(report, HasSubstr("line_3 258 0 129 387 387 "));
}

TEST_F(Verilog, YosysFindsThePartsOfEveryKindInBothFamilies) {
  for (const std::string design :
       {"tagged\nset: {networks: 1, net: {similarity: manhattan, capacity: 3, when_full: evict}}",
        "tracker\nset: {net.recall_threshold: 1}", "coded\nset: {core: tracker}",
        "coded\nset: {core: tagged, delays: [40]}"}) {
    const ProcessResult run =
        rtl_of("topology: " + design +
                   "\npatterns: {random: {size: 20, active: 5}}\nscript: [learn: ABCDE, recall: A]",
               {"--synth", "--target", design.ends_with("[40]}") ? "xc7a35t" : "ice40-hx8k"});
    EXPECT_EQ(run.status, 0) << design << run.out << run.err;
    EXPECT_THAT(run.out, HasSubstr(design.ends_with("[40]}") ? "LUT6" : "SB_LUT4"));
  }
}

TEST_F(Verilog, CountsThatAreNoPowerOfTwoNeedNoDivider) {
  for (const std::string design :
       {"tagged\nset: {networks: 1, vote.counter_lanes: 6, net: {engines: 3, recall_threshold: 1, when_full: "
        "evict}}",
        "tracker\nset: {vote: {engines: 3, counter_lanes: 6}, net.recall_threshold: 1}"}) {
    write_export("topology: " + design +
                 "\npatterns: {random: {size: 8, active: 3}}\nscript: [learn: ABCDEFG]");
    const ProcessResult run = tool("yosys", "yosys",
                                   {"-q", "-p",
                                    "read_verilog -defer *.v; hierarchy -top tapline_top; proc; opt_expr; "
                                    "select -assert-any t:$add; select -assert-none t:$div t:$mod"});
    EXPECT_EQ(run.status, 0) << design << run.err;
  }
}

TEST_F(Verilog, YosysReportsALatchOrOtherBits) {
  write_export(R"(topology:
  modules: {line: {kind: delay_line, steps: 4}}
  connections: [cs -> line.in, line.out -> out]
patterns: {random: {size: 16, active: 4}}
script: [recall: A]
)");
  edit("tapline_top.v", ".STEPS(4)", ".STEPS(5)");
  edit("tapline_top.v", "assign out_content = c_line_content;",
       "reg [2:0] kept; always @* if (out_valid) kept = c_line_content; assign out_content = kept;");
  const ProcessResult run = rtl("config.yaml", {"--synth", "--keep-design", "--target", "ice40-hx8k"});
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(squeezed(run.out), HasSubstr("latches: 1 "));
  EXPECT_THAT(squeezed(run.out), HasSubstr("line 68 0 17 85 68 (differs)"));
}

}  // namespace
}  // namespace tapline::testing
