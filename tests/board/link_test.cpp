// The Verilog around a design, driven by a host that knows only docs/boards.md.
#include "sim/board/link.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <sstream>

#include "modules/core/random.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Bytes = std::vector<int>;

constexpr int hello = 0x10;
constexpr int commands = 0x20;
constexpr int start_listening = 0x30;
constexpr int unasked_event = 0x40;
constexpr int complaint = 0x50;
constexpr int flag = 0x7e;
constexpr int escape = 0x7d;

Bytes operator+(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Bytes four_bytes(std::uint32_t number) {
  Bytes bytes;
  for (; bytes.size() < 4; number >>= 8U) bytes.push_back(static_cast<int>(number % 256));
  return bytes;
}

Bytes on_the_line(int header, const Bytes& payload) {
  const Bytes plain = Bytes{header} + payload + Bytes{static_cast<int>(payload.size() % 256)};
  boost::crc_ccitt_false_t crc;
  for (const int byte : plain) crc.process_byte(static_cast<unsigned char>(byte));
  Bytes line{flag};
  for (const int byte : plain + Bytes{crc.checksum() / 256, crc.checksum() % 256})
    line = line + (byte == flag || byte == escape ? Bytes{escape, byte ^ 0x20} : Bytes{byte});
  return line + Bytes{flag, flag};
}

/// As hashing_stream.v does it.
struct HashingStream {
  std::uint32_t hash = 0;

  Bytes reply_to(const Bytes& command) {
    for (const int byte : command) hash = 31 * hash + byte;
    if (command.front() == 0) hash = 0;
    const bool is_event = command.front() == 0x94 && hash % 2 == 1;
    return Bytes{is_event ? 0x41 : 0x40, static_cast<int>(hash / 2 % 2), 0} + four_bytes(hash);
  }
};

class BoardLink : public ::testing::Test, public Sandbox {
 protected:
  struct Change {
    int value;
    int cycle;
  };

  void build(const std::string& keys, bool listens) {
    board_ = find_board(Node::scalar(write("board.yaml", "based_on: icebreaker\n" + keys)));
    const Traffic traffic{.command_bytes = listens ? 641U : 16U,
                          .reply_bytes = 7,
                          .listens = listens,
                          .labels = 2,
                          .step = Cycles{21'000}};
    link_ = plan_link(board_, traffic, "a design", "its memory");
    write("tapline_board.v", board_level(board_, link_, traffic));
    wait(1100);
  }

  Bytes identity() const {
    Bytes bytes;
    for (std::size_t at = 0; at < 16; at += 2)
      bytes.push_back(std::stoi(link_.identity.substr(at, 2), nullptr, 16));
    return bytes;
  }

  void add_action(int kind, std::uint64_t number) {
    actions_.push_back(fmt::format("{}{:06x}", kind, number));
  }
  void wait(std::uint64_t cycles) { add_action(1, cycles); }
  void send(const Bytes& line) {
    for (const int byte : line) add_action(0, byte);
  }
  /// Ends a turn, whose bytes from the board `run` then gives.
  void await_silence(std::uint64_t cycles = 250) {
    add_action(2, cycles);
    add_action(3, 0);
  }
  void ask(int header, const Bytes& payload = {}, std::uint64_t silence = 250) {
    send(on_the_line(header, payload));
    await_silence(silence);
  }

  /// `baud_error` is the share by which the host is too fast.
  std::vector<Bytes> run(std::vector<std::string> options = {}, double baud_error = 0) {
    add_action(5, 0);
    write("host.hex", fmt::format("{}\n", fmt::join(actions_, "\n")));
    write("sound.hex", fmt::format("{:06x}\n", fmt::join(sound_, "\n")));
    const double bit_time =
        100.0 * static_cast<double>(board_.oscillator_hz) / static_cast<double>(board_.baud);
    if (link_.has_microphone) options.emplace_back("-DMICROPHONE");
    options.insert(
        options.end(),
        {fmt::format("-Pboard_bench.HOST_BIT_TIME={:.0f}", bit_time / (1 + baud_error)),
         fmt::format("-Pboard_bench.ACTIONS={}", actions_.size()),
         fmt::format("-Pboard_bench.SAMPLES={}", sound_.size()), "-y", source_path("sim/board/assets"), "-y",
         source_path("modules/parts"), "-I", source_path("modules/parts"), "tapline_board.v",
         source_path("tests/board/board_bench.v"), source_path("tests/board/hashing_stream.v")});
    const ProcessResult built =
        run_process(find_program("iverilog", "iverilog"), options, {.folder = path()});
    EXPECT_EQ(built.status, 0) << built.err;
    std::istringstream log(run_process(find_program("vvp", "iverilog"), {"a.out"}, {.folder = path()}).out);
    std::vector<Bytes> turns(1);
    std::string name;
    for (Change change{}; log >> name >> change.value >> change.cycle;) {
      changes_[name].push_back(change);
      if (name == "byte") turns.back().push_back(change.value);
      if (name == "mark") turns.emplace_back();
    }
    EXPECT_TRUE(log.eof()) << log.str();
    EXPECT_THAT(changes_["framing"], IsEmpty());
    turns.pop_back();
    return turns;
  }

  Board board_;
  SerialLink link_;
  std::vector<std::string> actions_;
  std::vector<std::uint32_t> sound_{0};
  std::map<std::string, std::vector<Change>> changes_;
};

constexpr const char* fast_line = "baud: 3000000\n";

TEST_F(BoardLink, RunsNothingBeforeAHelloAndNothingTwice) {
  build(fast_line, false);
  HashingStream model;
  const Bytes first{0x02, flag, escape};
  const Bytes second{0x01, 0x5e};
  ask(commands + 3, first);
  ask(hello + 4);
  ask(commands + 5, first + second, 400);
  ask(commands + 5, first + second);
  ask(commands + 6);
  ask(start_listening + 7);
  ask(commands + 8, second);
  const Bytes reply = model.reply_to(first);
  const Bytes both = on_the_line(commands + 5, reply + model.reply_to(second));
  EXPECT_THAT(run(), ElementsAre(on_the_line(hello + 3, identity()), on_the_line(hello + 4, identity()), both,
                                 both, on_the_line(commands + 6, {}), on_the_line(hello + 7, identity()),
                                 on_the_line(commands + 8, model.reply_to(second))));
}

TEST_F(BoardLink, RecoversFromTheLossOrDamageOfAnyByte) {
  build(fast_line, false);
  ask(hello);
  HashingStream model;
  Random random{7};
  const Bytes command{0x03, flag, 0x00, escape};
  std::vector<Bytes> answers;
  int header = commands;
  for (std::size_t place = 0; place < on_the_line(commands, command).size(); ++place) {
    for (const int replacement : {-1, flag, escape, static_cast<int>(random.below(256))}) {
      header = commands + (header + 1) % 16;
      Bytes line = on_the_line(header, command);
      line.at(place) = replacement;
      std::erase(line, -1);
      send(line);
      await_silence();
      ask(header, command);
      answers.push_back(on_the_line(header, model.reply_to(command)));
    }
  }
  const std::vector<Bytes> turns = run();
  ASSERT_EQ(turns.size(), 1 + 2 * answers.size());
  for (std::size_t trial = 0; trial < answers.size(); ++trial) {
    SCOPED_TRACE(trial);
    // The host need not wait in vain: it gets the answer, or else a complaint.
    const Bytes& first = turns[1 + 2 * trial];
    ASSERT_GE(first.size(), 2);
    EXPECT_TRUE(first[1] / 16 == complaint / 16 ||
                std::ranges::search(first, answers[trial]).begin() == first.begin());
    EXPECT_EQ(turns[2 + 2 * trial], answers[trial]);
  }
}

TEST_F(BoardLink, TakesTheLongestRequestAndSurvivesLongerOnesNoiseAndABreak) {
  build(fast_line, false);
  ask(hello);
  HashingStream model;
  Random random{3};
  Bytes longest;
  Bytes replies;
  while (longest.size() < link_.request_bytes) {
    Bytes command{0x10 +
                  static_cast<int>(std::min<std::size_t>(15, link_.request_bytes - longest.size() - 1))};
    for (int left = command.front() % 16; left > 0; --left)
      command.push_back(static_cast<int>(random.below(256)));
    longest = longest + command;
    replies = replies + model.reply_to(command);
  }
  ask(commands + 1, longest, 2000);
  ask(commands + 2, longest + Bytes{0x10});
  for (int count = 0; count < 100; ++count) send({static_cast<int>(random.below(256))});
  add_action(4, 333);
  await_silence();
  send({flag});
  await_silence();
  ask(commands + 1, longest);
  const std::vector<Bytes> turns = run();
  EXPECT_EQ(turns.at(1), on_the_line(commands + 1, replies));
  EXPECT_EQ(turns.at(2), on_the_line(complaint + 1, {}));
  EXPECT_EQ(turns.at(5), turns[1]);
}

TEST_F(BoardLink, WorksAtADividedClockWithAHostThatIsTwoPercentOff) {
  for (const double error : {-0.02, 0.02}) {
    actions_.clear();
    build("clock: 36 MHz\ndivide_clock: 3\n", false);
    wait(2200);
    ask(hello + 9, {0x00, 0xff, 0x55}, 1000);
    EXPECT_THAT(run({}, error), ElementsAre(on_the_line(hello + 9, identity())));
  }
}

TEST_F(BoardLink, ClocksItsMicrophoneForExactly16KilohertzFrom12Megahertz) {
  build("", true);
  wait(4000);
  run({"-DI2S_EDGES"});
  const std::vector<Change>& frames = changes_["ws"];
  const std::vector<Change>& edges = changes_["sck"];
  ASSERT_GE(frames.size(), 5);
  for (std::size_t frame = 2; frame < frames.size(); ++frame) {
    EXPECT_EQ(frames[frame].cycle - frames[frame - 1].cycle, 12'000'000 / 16'000);
    const auto is_inside = [&](const Change& edge) {
      return edge.cycle >= frames[frame - 1].cycle && edge.cycle < frames[frame].cycle;
    };
    EXPECT_EQ(std::ranges::count_if(edges, is_inside), 2 * 64);
  }
  std::set<int> half_periods;
  for (std::size_t edge = 2; edge < edges.size(); ++edge)
    half_periods.insert(edges[edge].cycle - edges[edge - 1].cycle);
  EXPECT_THAT(half_periods, ElementsAre(5, 6));
}

TEST_F(BoardLink, ReportsEventsFromItsMicrophoneUntilAHostTakesOver) {
  constexpr std::uint64_t hop_cycles = 2'048'000 / 50;
  build("clock: 2.048 MHz\nbaud: 512000\nmicrophone: {gain: 4}\n", true);
  // Half of the samples are too loud for this gain. Hops 0 and 2 are made events.
  Random random{11};
  HashingStream model;
  std::vector<Bytes> replies;
  sound_.clear();
  while (replies.size() < 3) {
    std::vector<std::uint32_t> words;
    Bytes command{0x94};
    while (words.size() < 320) {
      const int word = static_cast<int>(random.below(1U << 23U)) - (1 << 22);
      words.push_back(static_cast<std::uint32_t>(word) % (1U << 24U));
      const auto sample = static_cast<std::uint16_t>(std::clamp((word * 4) >> 8, -32768, 32767));
      command = command + Bytes{sample % 256, sample / 256};
    }
    HashingStream trial = model;
    const Bytes reply = trial.reply_to(command);
    if (trial.hash % 4 != std::array{1U, 0U, 3U}.at(replies.size())) continue;
    model = trial;
    replies.push_back(reply);
    sound_.insert(sound_.end(), words.begin(), words.end());
  }
  const Bytes first = replies[0] + four_bytes(0) + Bytes{1};
  const Bytes second = replies[2] + four_bytes(2) + Bytes{2};

  wait(hop_cycles * 7 / 4);
  await_silence(1);
  // Neither a request nor noise may cost a sample. Each waits for the hop that is under way.
  send(on_the_line(hello + 1, {}));
  wait(hop_cycles);
  send({0x33, flag});
  wait(hop_cycles / 4);
  send(on_the_line(start_listening + 2, {}));
  wait(hop_cycles * 3 / 4);
  await_silence();
  send(on_the_line(commands + 3, {0x00, 0x01, 0x2a}));
  wait(hop_cycles);
  await_silence();
  ask(start_listening + 4);
  wait(hop_cycles * 7 / 4);
  await_silence(1);

  const std::vector<Bytes> turns = run();
  ASSERT_EQ(turns.size(), 5);
  EXPECT_EQ(turns[0], on_the_line(unasked_event, first));
  EXPECT_EQ(turns[1], on_the_line(hello + 1, identity()) + on_the_line(unasked_event + 1, second) +
                          on_the_line(start_listening + 2, second));
  const Bytes cleared = model.reply_to({0x00});
  const Bytes answer = on_the_line(commands + 3, cleared + model.reply_to({0x01, 0x2a}));
  EXPECT_TRUE(std::ranges::search(turns[2], answer).end() == turns[2].end() &&
              turns[2].size() >= answer.size());
  EXPECT_EQ(turns[3], on_the_line(start_listening + 4, {}));
  EXPECT_EQ(turns[4], on_the_line(unasked_event + 4, first));

  // The LEDs are active low. Both are lit at the start, and then that of each event's label.
  Bytes lit;
  for (const Change& change : changes_["led"]) lit.push_back(3 - change.value);
  lit.resize(3);
  EXPECT_THAT(lit, ElementsAre(3, 1, 2));
}

}  // namespace
}  // namespace tapline::testing
