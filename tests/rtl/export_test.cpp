#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>

#include "sim/rtl/upload.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr const char* tiny_coded =
    "{topology: coded, set: {networks: 1}, patterns: {random: {size: 8, active: 3}}, script: [learn: ABCD]}";
constexpr const char* tiny_line = R"(topology:
  modules: {line: {kind: delay_line}}
  connections: [cs -> line.in, line.out -> out]
patterns: {random: {size: 8, active: 3}}
script: [recall: A]
)";

class Exports : public ::testing::Test {
 protected:
  Exports() {
    sandbox.write("coded.yaml", tiny_coded);
    sandbox.write("line.yaml", tiny_line);
  }

  ProcessResult rtl(const std::string& config, const std::string& folder, Words options = {}) const {
    options.insert(options.begin(), {"rtl", config, "-o", folder});
    return sandbox.tapline(options);
  }

  /// All that lies below a folder, hidden or not. A folder's text is empty.
  std::map<std::string, std::string> contents(const std::string& folder) const {
    std::map<std::string, std::string> all;
    for (const fs::path& path : fs::recursive_directory_iterator(sandbox.path(folder)))
      all[path.lexically_relative(sandbox.path(folder))] = fs::is_directory(path) ? "" : read_file(path);
    return all;
  }

  ProcessResult shell(const std::string& commands) const {
    return run_process("/bin/bash", {"-c", commands, build_path("bin/tapline")}, {.folder = sandbox.path()});
  }

  /// For the HX1K's package.
  static std::string pins_of_all_ports() {
    const std::vector pins{1,  2,  3,  4,  7,  8,  9,  10, 11, 12, 19, 20, 22,
                           23, 24, 25, 26, 28, 29, 31, 32, 33, 34, 37, 38};
    Words ports{"rst", "full", "overflow"};
    for (const char* side : {"s_axis", "m_axis"}) {
      for (const char* wire : {"tvalid", "tready", "tlast"})
        ports.push_back(fmt::format("{}_{}", side, wire));
      for (int bit = 0; bit < 8; ++bit) ports.push_back(fmt::format("{}_tdata[{}]", side, bit));
    }
    std::string text =
        "# The board's own.\r\nset_io -nowarn led 1\r\nset_io -pullup yes clk 21  # 12 MHz\r\n";
    for (std::size_t at = 0; at < ports.size(); ++at)
      text += fmt::format("set_io {} {}\r\n", ports[at], pins.at(at));
    return text;
  }

  ProcessResult route(const std::string& pins, const Words& settings = {}) const {
    sandbox.write("board.pcf", pins);
    Words options{"--route", "--target", "ice40-hx1k", "--pins", "board.pcf"};
    for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
    return rtl("line.yaml", "b", options);
  }

  Sandbox sandbox;
};

TEST_F(Exports, HoldWhatTheScriptLearnedJustAsASavedMemoryWould) {
  const std::string lessons = "{learn: ABCD, noise: 0.02, presentations: 2}, learn: XYZ";
  const std::string questions = "{recall: AB, noise: 0.05}, {evaluate: all, cue_length: 2, noise: 0.05}";
  for (const std::string topology : {"mann", "tagged", "tracker", "coded", "aligner"}) {
    const auto config = [&](const std::string& script) {
      return fmt::format("{{topology: {}, script: [{}]}}", topology, script);
    };
    sandbox.result(config(lessons), {"--save", topology});
    ASSERT_EQ(rtl(sandbox.write("later.yaml", config(questions)), "loaded", {"--load", topology}).status, 0);
    ASSERT_EQ(
        rtl(sandbox.write("all.yaml", config(fmt::format("{}, {}", lessons, questions))), "direct").status,
        0);
    EXPECT_TRUE(sandbox.has("direct/preload")) << topology;
    EXPECT_EQ(contents("direct"), contents("loaded")) << topology;

    EXPECT_THAT(rtl("all.yaml", "direct", {"--untrained"}).err, HasSubstr(", empty, "));
    EXPECT_FALSE(sandbox.has("direct/preload")) << topology;
  }
}

TEST_F(Exports, AreForTheTargetOfTheRun) {
  const auto target_with = [&](Words options) {
    options.emplace_back("--json");
    return nlohmann::json::parse(rtl("coded.yaml", "b", options).out)["target"];
  };
  EXPECT_EQ(target_with({}), sandbox.result(tiny_coded)["hardware"]["target"]);
  EXPECT_THAT(sandbox.read("b/synth.ys"), HasSubstr("abc -liberty"));
  EXPECT_EQ(target_with({"--set", "target=ice40-up5k", "--target", "xc7a35t"}), "xc7a35t");
  EXPECT_THAT(sandbox.read("b/synth.ys"), HasSubstr("synth_xilinx"));
  EXPECT_THAT(rtl("coded.yaml", "b", {"--route"}).err, HasSubstr("give --target ice40-hx8k"));
}

TEST_F(Exports, LeaveNothingOfTheOneBeforeAndAllOfTheUsersFiles) {
  for (const char* folder : {"b", "fresh"})
    sandbox.write(fmt::format("{}/preload/notes.txt", folder), "mine");
  ASSERT_EQ(rtl("coded.yaml", "b", {"--synth"}).status, 0);
  sandbox.write("board.pcf", pins_of_all_ports());
  ASSERT_EQ(rtl("coded.yaml", "b", {"--route", "--target", "ice40-hx1k", "--pins", "board.pcf"}).status, 0);
  ASSERT_TRUE(sandbox.has("b/tapline.bin"));
  for (const char* folder : {"b", "fresh"}) ASSERT_EQ(rtl("line.yaml", folder).status, 0);
  EXPECT_EQ(contents("b"), contents("fresh"));
  EXPECT_EQ(sandbox.read("b/preload/notes.txt"), "mine");
}

TEST_F(Exports, OfAnyShippedDesignMakeWayForTheNext) {
  ASSERT_EQ(rtl("line.yaml", "fresh").status, 0);
  for (const char* topology : {"mann, set: {net: {capacity: 9, when_full: evict}}", "tagged", "tracker",
                               "classifier", "coded", "aligner"}) {
    sandbox.write("any.yaml", fmt::format("{{topology: {}, script: [learn: ABCD]}}", topology));
    ASSERT_EQ(rtl("any.yaml", "b").status, 0) << topology;
    ASSERT_EQ(rtl("line.yaml", "b").status, 0) << topology;
    EXPECT_EQ(contents("b"), contents("fresh")) << topology;
  }
}

TEST_F(Exports, NeverReplaceAnEdit) {
  for (const std::string name :
       {"tapline_ram.v", "tapline_dictionary.v", "design.f", "synth.ys", "timing.tcl",
        "preload/dictionary.frames_0000.hex", "bench/tapline_driver.v"}) {
    ASSERT_EQ(rtl("coded.yaml", "b").status, 0);
    const std::string edited = sandbox.read("b/" + name) + "\n";
    sandbox.write("b/" + name, edited);
    const auto before = contents("b");
    const ProcessResult refused = rtl("line.yaml", "b");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(": " + name + ". "));
    EXPECT_EQ(contents("b"), before);

    EXPECT_THAT(rtl("coded.yaml", "b", {"--keep-design"}).err, HasSubstr("would differ: " + name + "\n"));
    EXPECT_EQ(contents("b"), before);
    EXPECT_EQ(rtl("coded.yaml", "b").status, 2) << name;
    fs::remove(sandbox.path("b/" + name));
  }
}

TEST_F(Exports, NeverReplaceAFileOfTheUsersOwn) {
  for (const std::string name : {"synth.ys", "bench/main.cpp", "tapline_top.v", "tapline.bin", "synth.v"}) {
    fs::remove_all(sandbox.path("b"));
    sandbox.write("b/" + name, "mine");
    const auto before = contents("b");
    const ProcessResult refused = rtl("coded.yaml", "b");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(": " + name + ". "));
    EXPECT_EQ(contents("b"), before);
  }
  for (int time = 0; time < 2; ++time) EXPECT_EQ(rtl("coded.yaml", ".").status, 0);
  EXPECT_EQ(sandbox.read("coded.yaml"), tiny_coded);
}

TEST_F(Exports, WithoutTheirListOfHashesAreKeptUnlessTheyAreTheSame) {
  ASSERT_EQ(rtl("coded.yaml", "b").status, 0);
  const auto whole = contents("b");
  fs::remove(sandbox.path("b/tapline.sums"));
  const auto before = contents("b");
  EXPECT_THAT(rtl("line.yaml", "b").err, HasSubstr("there is no tapline.sums"));
  EXPECT_EQ(contents("b"), before);
  EXPECT_EQ(rtl("coded.yaml", "b").status, 0);
  EXPECT_EQ(contents("b"), whole);
}

TEST_F(Exports, StayAsTheyWereAfterAFailedWrite) {
  ASSERT_EQ(rtl("line.yaml", "b").status, 0);
  const auto before = contents("");
  for (const char* folder : {"b", "new/b"}) {
    const ProcessResult limited = shell(fmt::format("ulimit -f 6; \"$0\" rtl coded.yaml -o {}", folder));
    EXPECT_EQ(limited.status, 3);
    EXPECT_THAT(limited.err, HasSubstr("File too large"));
    EXPECT_EQ(contents(""), before);
  }

  // This fails only when the old files have left.
  sandbox.write("b/preload", "a file");
  const auto blocked = contents("");
  EXPECT_EQ(rtl("coded.yaml", "b").status, 3);
  EXPECT_EQ(contents(""), blocked);
}

TEST_F(Exports, StayAsTheyWereAfterAnInterruptionAndLeaveNoScratchFolder) {
  ASSERT_EQ(rtl("line.yaml", "b").status, 0);
  sandbox.write("long.yaml",
                "{topology: mann, script: [{learn: AB, cyclic: true}, {recall: A, steps: 1e6}]}");
  sandbox.write("tools/yosys", "#!/bin/sh\nmkdir -p a/b; touch a/b/c; kill $PPID; exec sleep 60\n");
  fs::permissions(sandbox.path("tools/yosys"), fs::perms::owner_all);
  fs::create_directory(sandbox.path("tmp"));
  const auto before = contents("");
  const ProcessResult run = shell(R"(export TMPDIR=$PWD/tmp
"$0" rtl long.yaml -o b &
until ls -d b/.tapline-* >/dev/null 2>&1; do sleep 0.01; done
kill $!; wait $!; echo $?
PATH=$PWD/tools:$PATH "$0" rtl coded.yaml --synth --target ice40-hx1k; echo $?)");
  EXPECT_EQ(run.out, "143\n143\n");
  EXPECT_EQ(contents(""), before);
}

TEST_F(Exports, GetABitstreamOnlyAtTheClockThatWasAskedFor) {
  const std::string pins = pins_of_all_ports();
  const ProcessResult met = route(pins, {"clock=20 MHz"});
  EXPECT_EQ(met.status, 0) << met.out << met.err;
  EXPECT_THAT(sandbox.read("b/route.log"), HasSubstr("PASS at 20.00 MHz"));
  // An HX1K's bitstream has a fixed length.
  EXPECT_EQ(sandbox.read("b/tapline.bin").size(), 32220);

  // No iCE40 reaches this.
  for (const ProcessResult& missed :
       {route(pins, {"clock=1 ns"}), route(pins + "set_frequency clk 1000\n", {"clock=20 MHz"})}) {
    EXPECT_EQ(missed.status, 1) << missed.err;
    EXPECT_THAT(missed.out, HasSubstr("the clock is 1000.00 MHz"));
  }
  EXPECT_FALSE(sandbox.has("b/tapline.bin"));
}

TEST_F(Exports, BadPinsAreRefusedBeforeAnyWork) {
  const auto changed = [](const std::string& from, const std::string& to) {
    std::string pins = pins_of_all_ports();
    return pins.replace(pins.find(from), from.size(), to);
  };
  const std::map<std::string, std::string> cases{
      {changed("set_io rst 1\r\nset_io full 2", ""), "no pin is given for rst, full;"},
      {changed("full 2", "full 21"), "board.pcf:5:1: clk and full are both on pin '21'"},
      {changed("full 2", "rst 2"), "rst already has a pin"},
      {changed("full 2", "full Z9"), "does not have a pin named 'Z9'"},
      {changed("set_io -nowarn led 1", "set_frequency clk fast"), "expected a number of MHz"}};
  for (const auto& [pins, cause] : cases) {
    const ProcessResult run = route(pins);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_FALSE(sandbox.has("b"));
  }
}

TEST_F(Exports, ACellThatNextpnrDoesNotKnowIsNoMisfit) {
  ASSERT_EQ(rtl("line.yaml", "b", {"--target", "ice40-hx1k"}).status, 0);
  const std::string script = sandbox.read("b/synth.ys");
  const auto route_with = [&](const std::string& type) {
    // Newer versions of Yosys leave such a cell for each module that they flatten.
    sandbox.write("b/note.v", "(* blackbox *) module note; endmodule\n");
    std::string stream = sandbox.read("b/tapline_stream.v");
    if (stream.find("note") == std::string::npos)
      stream.insert(stream.rfind("endmodule"), "(* keep *) note kept ();\n");
    sandbox.write("b/tapline_stream.v", stream);
    std::string edited = "read_verilog note.v\n" + script;
    edited.insert(edited.find("blackbox"), fmt::format("chtype -map note \\{}\n", type));
    sandbox.write("b/synth.ys", edited);
    return rtl("line.yaml", "b", {"--route", "--target", "ice40-hx1k", "--keep-design"});
  };
  EXPECT_EQ(route_with("$scopeinfo").status, 0);
  EXPECT_EQ(route_with("$other").status, 3);
}

TEST_F(Exports, TellVivadoTheClockAndThePolarityOfTheReset) {
  ASSERT_EQ(rtl("line.yaml", "b").status, 0);
  const ProcessResult read =
      shell("cd b; yosys -q -p 'read_verilog tapline_stream.v; proc; write_json /dev/stdout'");
  const nlohmann::json wires = nlohmann::json::parse(read.out)["modules"]["tapline_stream"]["netnames"];
  // These are as in Xilinx's UG994.
  EXPECT_EQ(wires["rst"]["attributes"]["X_INTERFACE_INFO"], "xilinx.com:signal:reset:1.0 rst RST");
  EXPECT_EQ(wires["rst"]["attributes"]["X_INTERFACE_PARAMETER"], "POLARITY ACTIVE_HIGH");
  EXPECT_EQ(wires["clk"]["attributes"]["X_INTERFACE_PARAMETER"],
            "ASSOCIATED_BUSIF s_axis:m_axis, ASSOCIATED_RESET rst");
}

// By docs/verilog.md, 00 clears, 11 primes, and a frame of 24 bits fills two words of 16.
TEST(Uploads, AreCommandsOfTheStream) {
  using namespace std::string_literals;
  std::vector<ModuleResult> modules(3);
  EXPECT_EQ(rtl::upload_commands(modules, Bits{24}, Bits{16}), "");
  modules[0].preload.uploads = {{1, 0xff}};
  modules[2].preload.uploads = {{2}};
  EXPECT_EQ(rtl::upload_commands(modules, Bits{8}, Bits{8}), "\0\x11\x01\x11\xff\0\x11\x02\0"s);
  EXPECT_EQ(rtl::upload_commands({modules[2]}, Bits{24}, Bits{16}), "\0\0\x11\0\x02\0\0\0\0\0"s);
}

TEST_F(Exports, CalibrationNeverWritesOverWhatItReads) {
  sandbox.write("frames.csv", "0,255\n255,0\n");
  sandbox.write("data.yaml", "{topology: mann, patterns: {file: frames.csv}, script: [learn: [0, 1]]}");
  sandbox.write("cells.lib", "library (mine) {}");
  const auto before = contents("");
  for (const char* output : {"data.yaml", "./frames.csv", "cells.lib"}) {
    const ProcessResult run = sandbox.tapline(
        {"calibrate", "--liberty", "cells.lib", "--only", "--design", "data.yaml", "-o", output});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("-o would overwrite"));
  }
  EXPECT_EQ(contents(""), before);
}

}  // namespace
}  // namespace tapline::testing
