// Board files, and `tapline rtl --board`.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "modules/core/kind.hpp"
#include "sim/board/checks/verdict.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/tally/recordings.hpp"

namespace tapline::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Boards : public ::testing::Test, public Sandbox {
 protected:
  Board board_of(const std::string& text) const { return find_board(Node::scalar(write("mine.yaml", text))); }

  ProcessResult rtl(const std::string& config, const std::string& board,
                    std::vector<std::string> more = {}) const {
    write("config.yaml", config);
    more.insert(more.begin(), {"rtl", "config.yaml", "--board", board});
    return tapline(more);
  }

  std::string identity_in(const std::string& folder) const {
    return nlohmann::json::parse(read(folder + "/board.json")).at("identity");
  }
};

constexpr const char* letters_in_mann = "topology: mann\nscript: [learn: ABCD]\n";

TEST_F(Boards, TheShippedOnesHavePinsThatTheirPackagesHave) {
  ASSERT_EQ(shipped_board_names().size(), 3);
  for (const std::string& name : shipped_board_names()) {
    const Board board = find_board(Node::scalar(name));
    EXPECT_NO_THROW(check_pins_exist(board, rtl::Nextpnr{*board.target})) << name;
    EXPECT_EQ(board.bit_cycles() * board.baud, 12'000'000);
    EXPECT_EQ(board.microphone_pins.size(), 3);
  }
}

TEST_F(Boards, AFileChangesOnlyWhatItNamesHoweverItIsTyped) {
  const Board board = board_of(
      "\xEF\xBB\xBF"
      "based_on: HX8K-Breakout\r\nclock: 25mhz\r\npins: {rx: 'a9', leds: B5}\r\nmicrophone: ~\r\n");
  EXPECT_EQ(pin_file(pins_in_use(board, true)),
            "set_io clk J3\nset_io -pullup yes rx A9\nset_io tx B12\nset_io led[0] B5\n");
  EXPECT_EQ(board.bit_cycles(), 25);
  EXPECT_THAT(board.settings(), ::testing::Contains("clock=25MHz"));
}

TEST_F(Boards, AFaultInAFileIsNamedWithItsLineBeforeAnyWork) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"clok: 12 MHz", "did you mean 'clock'"},
           {"clock: 12", "such as 12 MHz"},
           {"baud: 921600000", "baud"},
           {"baud: 2200000", "give `baud: 1000000`"},
           {"pins: {tx: 6}", "rx and tx are both on pin 6"},
           {"pins: {rx: 47}", "rx and mic_sd are both on pin 47"},
           {"pins: {tx: 99}", "has no pin 99 in the package sg48"},
           {R"(pins: {tx: "9\nset_io clk 4"})", "expected a name such as 35"},
           {"package: tq144", "nextpnr refuses"},
           {"target: xc7a35t", "needs an iCE40"},
           {"microphone: {gain: 3}", "power of two"}}) {
    write("mine.yaml", "based_on: icebreaker\n" + line + "\n");
    const ProcessResult run = rtl(letters_in_mann, "mine.yaml");
    EXPECT_EQ(run.status, 2) << line;
    EXPECT_THAT(run.err, AllOf(HasSubstr("mine.yaml:2:"), HasSubstr(cause)));
  }
  EXPECT_FALSE(has("config-mine"));
  EXPECT_THAT(rtl(letters_in_mann, "icebraker").err, HasSubstr("did you mean 'icebreaker'"));
  EXPECT_THAT(rtl(letters_in_mann, "icestick", {"--set", "clock=48MHz"}).err, HasSubstr("has clock=12MHz"));
}

TEST_F(Boards, ADesignThatIsFarTooLargeIsRefusedWithoutSynthesis) {
  const ProcessResult run = rtl(letters_in_mann, "icestick", {"--set", "networks=2", "--set", "seed=4"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out,
              AllOf(HasSubstr("logic cells, and the ice40-hx1k has 1,280"), HasSubstr("that of `net`"),
                    HasSubstr("search config.yaml --board icestick --set seed=4\n")));
  EXPECT_FALSE(has("config-icestick/synth.json") || has("config-icestick/tapline.bin"));
}

TEST_F(Boards, TheIdentityTellsTheHardwareFromWhatItLearned) {
  rtl(letters_in_mann, "icestick", {"-o", "first"});
  rtl(letters_in_mann, "icestick", {"-o", "again"});
  rtl("topology: mann\nscript: [learn: EFGH]\n", "icestick", {"-o", "taught"});
  rtl(letters_in_mann, "icestick", {"-o", "other", "--set", "networks=4"});
  EXPECT_EQ(identity_in("again"), identity_in("first"));
  EXPECT_EQ(identity_in("taught").substr(0, 8), identity_in("first").substr(0, 8));
  EXPECT_NE(identity_in("taught").substr(8), identity_in("first").substr(8));
  EXPECT_NE(identity_in("other").substr(0, 8), identity_in("first").substr(0, 8));
}

TEST_F(Boards, ADefaultIsLoweredUntilTheRamFitsButAUsersChoiceIsNot) {
  write("train.ts", Waves{.classes = 24, .takes = 2, .shortest = 12, .longest = 12}.text());
  const std::string config =
      "topology: tally\ndata: {train: {file: train.ts}}\nscript: [learn: {data: train}]\n";
  // With so little logic, neither is synthesised.
  write("part.yaml", "based_on: ice40-up5k\nlogic_cells: 100\n");
  write("mine.yaml", "based_on: icebreaker\ntarget: part.yaml\n");
  const ProcessResult lowered = rtl(config, "mine.yaml");
  EXPECT_THAT(lowered.err, HasSubstr("so this one has net.groups="));
  EXPECT_THAT(lowered.out, AllOf(HasSubstr("logic cells"), Not(HasSubstr("RAM blocks"))));
  const ProcessResult chosen = rtl(config, "mine.yaml", {"--set", "groups=16"});
  EXPECT_THAT(chosen.err, Not(HasSubstr("net.groups=")));
  EXPECT_THAT(chosen.out, HasSubstr("RAM blocks, and the part has 30"));
}

TEST_F(Boards, ADesignThatCannotKeepUpWithItsStreamGetsNoBitstream) {
  std::string stream = "value\n";
  std::string events = "first,last,label\n";
  for (int row = 0; row < 600; ++row) stream += fmt::format("{}\n", row % 60 < 10 ? row % 60 * 20 : row % 7);
  for (int first = 0; first < 600; first += 60) events += fmt::format("{},{},ramp\n", first, first + 9);
  write("stream.csv", stream);
  write("events.csv", events);
  const std::string config =
      "topology: tally\ndata: {s: {file: stream.csv, events: events.csv, rate: 10000}}\n";
  const ProcessResult run = rtl(config + "script: [learn: {data: s}]\n", "icebreaker");
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("cannot keep up"), HasSubstr("at 12 MHz a frame comes every 1,200."),
                             HasSubstr("that of `net`")));
  EXPECT_FALSE(has("config-icebreaker/tapline.bin"));

  // A saved memory needs no script to be judged.
  ASSERT_EQ(tapline({"run", "config.yaml", "--save", "ramp.memory"}).status, 0);
  const ProcessResult loaded = rtl(config + "script: []\n", "icebreaker", {"--load", "ramp.memory"});
  EXPECT_THAT(loaded.out, HasSubstr("cannot keep up")) << loaded.err;
}

TEST_F(Boards, TheRemedyForAMissedClockGivesABitstreamAndItsFlashCommand) {
  const std::string config =
      "topology: associator\nset: {net.similarity: manhattan, net.lanes: 4}\n"
      "patterns: {random: {size: 2x2, active: 1}}\nscript: [learn: AB]\n";
  const std::string fast = "based_on: icestick\nclock: 240 MHz\nflash: iceprog -d i:0x0403:0x6010\n";
  const Board board = board_of(fast);
  const Registry registry = shipped_kinds();
  const Experiment experiment = load_experiment(write("config.yaml", config), {}, registry);
  const rtl::Export unbuilt{.run = simulate(experiment)};
  const rtl::CheckResult missed =
      BoardVerdict(board, experiment, unbuilt, "").after({.clock_mhz = 50, .wanted_mhz = 240});
  EXPECT_FALSE(missed.passed);
  // A tenth below 50 MHz, the first whole division is 40 MHz.
  ASSERT_THAT(missed.report, HasSubstr("  divide_clock: 6\n  baud: 1000000\n"));

  write("mine.yaml", fast + "divide_clock: 6\nbaud: 1000000\n");
  const ProcessResult run = rtl(config, "mine.yaml", {"-o", "it's mine", "--synth"});
  ASSERT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("At the board's 40 MHz"),
                             HasSubstr("  iceprog -d i:0x0403:0x6010 'it'\\''s mine/tapline.bin'\n")));
  EXPECT_THAT(read("it's mine/tapline.bin"), HasSubstr("\x7e\xaa\x99\x7e"));
  const ProcessResult lint =
      run_process(find_program("verilator", "verilator"), {"--lint-only", "-Wall", "-f", "design.f"},
                  {.folder = path("it's mine")});
  EXPECT_EQ(lint.status, 0) << lint.err;
}

}  // namespace
}  // namespace tapline::testing
