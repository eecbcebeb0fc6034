#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "sim/output/pictures.hpp"
#include "sim/text/printable.hpp"
#include "tests/output/configs.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

std::string squeezed(std::string text) {
  text.erase(std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
             text.end());
  return text;
}

/// What a pseudo-terminal shows. `rest` is shell text that follows `tapline run config.yaml`.
std::string on_a_terminal(const Sandbox& sandbox, const std::string& environment,
                          const std::string& rest = "") {
  const std::string command =
      fmt::format("stty cols 60 rows 24; TERM=xterm {} \"$TAPLINE\" run config.yaml {}", environment, rest);
  std::string shown = run_process(find_program("env", "coreutils"),
                                  {"SHELL=/bin/sh", "TAPLINE=" + build_path("bin/tapline"),
                                   find_program("script", "bsdutils"), "-qc", command, "/dev/null"},
                                  {.folder = sandbox.path()})
                          .out;
  std::erase(shown, '\r');
  return shown;
}

TEST(TextResult, NamesEachRecallAndWhyItStopped) {
  const ProcessResult run = Sandbox().run(referee_config);
  EXPECT_TRUE(holds(run.out, "learn R E F E R E E  (7 frames, open; config.yaml:3)"));
  EXPECT_TRUE(holds(run.out, "recall E R E → E  (config.yaml:4)"));
  EXPECT_TRUE(holds(run.out, "recall R E → (nothing)"));
  EXPECT_TRUE(holds(run.out, "0 frames, then it stopped ('ambiguous'): the vote was tied"));
  EXPECT_TRUE(holds(run.out, "est. energy"));
  EXPECT_TRUE(holds(run.out, "1 of 1 expectation met."));
  EXPECT_FALSE(holds(run.out, "\x1b"));
  EXPECT_EQ(run.err, "");
}

TEST(TextResult, DrawsPixelsAsBlocksAndShades) {
  const Sandbox sandbox;
  const std::string config =
      "{topology: mann, patterns: {file: data.csv, size: 4x2}, script: [{learn: [0, 1]}, {recall: [0]}]}";
  sandbox.write("data.csv", "255,0,255,0,0,255,255,0\n64,128,192,255,64,128,192,255\n");
  EXPECT_TRUE(holds(sandbox.run(config).out, "  cue   output\n  ▀▄█   ░▒▓█\n  0     1\n"));
  EXPECT_FALSE(holds(sandbox.run(config, {"--no-pictures"}).out, "█"));
  // Ink above background, in the lightest and the darkest grey.
  EXPECT_TRUE(holds(on_a_terminal(sandbox, "NO_COLOR="), "\x1b[38;5;255;48;5;235m▀"));
}

TEST(TextResult, PicturesWrapAtTheTerminalsWidth) {
  const Sandbox sandbox;
  sandbox.write("config.yaml", "{topology: mann, script: [{learn: ABCDEFG}, {recall: A}]}");
  const std::string shown = on_a_terminal(sandbox, "NO_COLOR=1");
  EXPECT_FALSE(holds(shown, "\x1b"));
  EXPECT_TRUE(holds(squeezed(shown), "\n A B C D\n"));
  EXPECT_TRUE(holds(squeezed(shown), "\n E F G\n"));
  std::istringstream lines(shown);
  for (std::string line; std::getline(lines, line);)
    EXPECT_TRUE(!holds(line, "█") || width_of(line) <= 60) << line;
}

TEST(TextResult, SaysWhereAnExpectationFirstFails) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"recall: A, expect: BXD", "output 2 is C, but X was expected"},
      {"recall: A, expect: BC", "output 3 is D, but nothing was expected"},
      {"recall: A, expect: BCDE", "output 4 is missing, but E was expected"},
      {"recall: A, expect: BCD, expect_stop: unknown", "the stop is 'end', but 'unknown' was expected"},
      {"predict: CD, expect: DE", "output 2 is (end), but E was expected"},
      {"predict: A, expect: [null]", "output 1 is B, but (none) was expected"}};
  for (const auto& [entry, difference] : cases) {
    const ProcessResult run =
        Sandbox().run(fmt::format("topology: mann\nscript:\n  - learn: ABCD\n  - {{{}}}\n", entry));
    EXPECT_EQ(run.status, 1);
    EXPECT_TRUE(holds(run.out, difference));
    EXPECT_EQ(run.err, fmt::format("config.yaml:4:5: unmet expect: {}\n", difference));
  }
}

TEST(TextResult, LongRunsAreAbridgedButKeepTheirFailures) {
  std::string expected;
  for (int frame = 1; frame < 600; ++frame) expected += fmt::format("{},", frame == 300 ? 7 : frame);
  std::string config =
      "topology: mann\npatterns: {random: {size: 64, active: 8}}\nscript:\n  - learn: {range: 0..599}\n";
  for (int entry = 0; entry < 500; ++entry) config += "  - {recall: [3], steps: 20}\n";
  config += fmt::format("  - {{recall: [0], expect: [{}]}}\n", expected);
  const std::string out = Sandbox().run(config).out;
  EXPECT_LT(std::ranges::count(out, '\n'), 450);
  EXPECT_TRUE(holds(out, "… 460 more not shown"));
  EXPECT_TRUE(holds(out, "… 299 300 … 599  (config.yaml:505)"));
  EXPECT_TRUE(holds(out, "… 299 7 … 599\n"));
}

TEST(TextResult, NamesCannotSteerTheTerminal) {
  const ProcessResult run = Sandbox().run(awkward_names_config, {"--explain"});
  EXPECT_TRUE(holds(run.out, "=1+1 $(x) \\x1b[31mred '?red?x' 'a\\x0a^>1 b'"));
  EXPECT_FALSE(holds(run.out + run.err, "\x1b"));
}

TEST(TextResult, MessagesCannotSteerTheTerminal) {
  const Sandbox sandbox;
  sandbox.write("pictures/\x1b[2J.png", "no picture");
  const ProcessResult run = sandbox.run("{topology: mann, patterns: {file: pictures}, script: [learn: [0]]}");
  EXPECT_TRUE(holds(run.err, "error: pictures/\\x1b[2J.png: cannot read this PNG"));
  sandbox.write("\x1b.csv", "cat,1,2\ndog,3,4\n");
  sandbox.write("c.yaml", R"({topology: mann, patterns: {file: "\e.csv"}, script: [learn: [0]]})");
  EXPECT_TRUE(holds(sandbox.tapline({"check", "c.yaml"}).err, "warning: \\x1b.csv: these columns"));
}

TEST(TextResult, ExplainPrintsThePapersTables) {
  const std::string out = squeezed(Sandbox().run(referee_config, {"--explain"}).out);
  EXPECT_TRUE(holds(
      out, " step cs us net_1 net_2 net_3\n 1 R R · · ·\n 2 E E R → E #0 · ·\n 3 F F E → F #1 R → F #0 ·\n"));
  EXPECT_TRUE(holds(out, " step cs net_1 net_2 net_3 vote out\n"));
  EXPECT_TRUE(holds(out, " 4 E → {F, R, E} R → {F, E} E → {R, E} E, 3/3 E\n"));
  EXPECT_TRUE(holds(out, " 3 E → {F, R, E} R → {F, E} · (ambiguous), 2/2 (ambiguous)\n"));
}

TEST(TextResult, ExplainShowsThePlacesOfTaggedNetworks) {
  const std::string out =
      squeezed(Sandbox().run(referee_config, {"--explain", "--set", "topology=tagged"}).out);
  // Counted from 0, ERE is at places 3 to 5 of REFEREE.
  EXPECT_TRUE(holds(out, " 4 E → {F@2, R@4, E@6} R → {F@2, E@6} E → {R@4, E@6} E@6, 3/3 E\n"));
  EXPECT_TRUE(holds(
      Sandbox().run("{topology: tracker, script: [{learn: AXAXAXAXAX}, {recall: A}]}", {"--explain"}).out,
      "A → {X@1,3,5+2}"));
}

TEST(TextResult, ExplainMarksNoisyFramesAndTurnsWideTablesOnTheirSide) {
  const std::string out = squeezed(
      Sandbox()
          .run("{topology: mann, set: {networks: 30}, script: [{learn: AX}, {recall: A, noise: 0.05}]}",
               {"--explain"})
          .out);
  EXPECT_TRUE(holds(out, " step 2\n net_1 ~A → {X}\n net_2 ·\n"));
  EXPECT_TRUE(holds(out, "net x 30 mcpn"));
}

TEST(Progress, AppearsOnATerminalOnlyAndIsErased) {
  const Sandbox sandbox;
  sandbox.write("config.yaml",
                "{topology: mann, script: [{learn: ABC, cyclic: true}, {recall: A, steps: 1000}]}");
  // The waveform fills the pipe, whose reader sleeps, so the run is long on any machine.
  const std::string slowly = "--vcd /dev/fd/3 3>&1 >out.txt";
  const std::string reader = " | (head -c 1000000; sleep 0.7; cat) >/dev/null";
  const std::string shown = on_a_terminal(sandbox, "", slowly + reader);
  EXPECT_TRUE(holds(shown, " steps"));
  EXPECT_TRUE(shown.ends_with("\x1b[K\x1b[K")) << shown;
  EXPECT_FALSE(holds(sandbox.read("out.txt"), "\x1b"));
  on_a_terminal(sandbox, "", slowly + " 2>err.txt" + reader);
  EXPECT_TRUE(holds(sandbox.read("out.txt"), "1,000 frames"));
  EXPECT_EQ(sandbox.read("err.txt"), "");
}

TEST(Thumbnail, FoldsLongRowsAndAveragesLargeFrames) {
  EXPECT_EQ(thumbnail_of(std::vector<std::uint8_t>(90), {90, 1}, 32).shape, (Shape{10, 9}));
  const std::vector<std::uint8_t> pixels{0, 100, 7, 20, 40, 9};
  EXPECT_EQ(thumbnail_of(pixels, {3, 2}, 2).pixels, (std::vector<std::uint8_t>{40, 8}));
}

}  // namespace
}  // namespace tapline::testing
