#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "sim/cli/command.hpp"
#include "sim/emulator/chip.hpp"
#include "sim/emulator/microphone.hpp"
#include "sim/emulator/serial_line.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/text/json_reader.hpp"
#include "sim/text/messages.hpp"

namespace tapline {
namespace {

/// From an export's board.json.
struct EmulatedBoard {
  std::string package;
  std::uint64_t clock_hz = 0;
  std::uint64_t clock_divisor = 1;
  std::uint64_t bit_cycles = 0;
  unsigned leds = 0;
  bool leds_active_low = false;
  std::uint32_t gain = 0;  ///< 0 without a microphone.
};

EmulatedBoard board_in(const std::string& folder) {
  for (const char* name : {"board.json", "board.pcf", "tapline.bin"}) {
    if (!std::filesystem::is_regular_file(std::filesystem::path{folder} / name))
      throw InputError(
          Location::in(folder),
          fmt::format("there is no {}; write this folder with `tapline rtl CONFIG --board NAME -o DIR`",
                      name));
  }
  const Location where = Location::in(folder + "/board.json");
  try {
    const Node file = parse_json(rtl::read_text(folder, "board.json"), where).value_or(Node{});
    const std::uint64_t clock = any_whole(file.at("clock_hz"));
    const std::uint64_t divisor = any_whole(file.at("divide_clock"));
    const std::uint64_t divided_baud = divisor * any_whole(file.at("baud"));
    const Node& microphone = file.at("microphone");
    if (divided_baud > 0 && divided_baud < clock) {
      return {
          .package = file.at("package").as_text(),
          .clock_hz = clock,
          .clock_divisor = divisor,
          .bit_cycles = (clock + divided_baud / 2) / divided_baud * divisor,
          .leds = std::min(static_cast<unsigned>(any_whole(file.at("leds"))), 16U),
          .leds_active_low = file.at("leds_active_low").as_switch(),
          .gain = microphone.is_null() ? 0 : static_cast<std::uint32_t>(any_whole(microphone.at("gain")))};
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is reported below
  }
  throw InputError(where, "this is not as `tapline rtl` wrote it; export again");
}

void show_leds(const EmulatedBoard& board, unsigned pins, double seconds) {
  std::string leds;
  for (unsigned led = 0; led < board.leds; ++led)
    leds += ((pins >> led & 1U) == 0) == board.leds_active_low ? '*' : '.';
  tell::note(fmt::format("{:.2f} s: LEDs {}", seconds, leds));
}

/// The board's time stands still while it has nothing to do.
[[noreturn]] void run_board(const EmulatedBoard& board, const emulator::Chip& chip,
                            emulator::SerialLine& line, std::optional<emulator::Microphone>& microphone) {
  // The first of these also cover the power-on reset.
  const std::uint64_t cycles_at_a_time = 2048 * board.clock_divisor;
  emulator::Chip::Inputs inputs;
  for (std::uint16_t shown_leds = 0;;) {
    emulator::Chip::Outputs outputs;
    for (std::uint64_t cycle = 0; cycle < cycles_at_a_time; ++cycle) {
      outputs = chip.tick(inputs);
      inputs.rx = line.tick(outputs.tx);
      if (microphone) inputs.mic_sd = microphone->tick(outputs.mic_sck, outputs.mic_ws);
    }
    const bool is_playing = microphone && microphone->is_playing();
    if (is_playing && std::exchange(shown_leds, outputs.leds) != outputs.leds)
      show_leds(board, outputs.leds, microphone->seconds());
    // A request may be long at work. After an answer, only one that was kept waiting can follow.
    const std::uint64_t patience = line.host_spoke_last() ? board.clock_hz : 100 * board.bit_cycles;
    line.exchange(!is_playing && line.quiet_cycles() > patience);
  }
}

ExitStatus emulate(const Arguments& arguments, const Registry& /*registry*/, Console& console) {
  const std::string folder = arguments.value("DIR").value_or("");
  const EmulatedBoard board = board_in(folder);
  const emulator::LineFaults faults{arguments.whole("--drop", 1, UINT32_MAX).value_or(0),
                                    arguments.whole("--damage", 1, UINT32_MAX).value_or(0),
                                    arguments.whole("--seed", 0, UINT32_MAX).value_or(1)};
  std::optional<emulator::Microphone> microphone;
  if (const auto sound = arguments.value("--play")) {
    if (board.gain == 0)
      throw InputError(
          "--play needs a design with a microphone, and this one has none; send it the sound with "
          "`Board.listen`");
    microphone.emplace(*sound, board.clock_hz, board.gain);
  }
  const emulator::Chip chip(folder, board.package);
  emulator::SerialLine line(board.bit_cycles, faults);
  tell::note("the board runs until Ctrl-C, on this port:");
  console.print(line.port() + "\n");
  run_board(board, chip, line, microphone);
}

}  // namespace

Command emulate_command() {
  constexpr auto value = Option::Takes::one_value;
  return {"emulate",
          "Run a board's bitstream behind a pseudo-terminal, in place of the board",
          {{"DIR", "A folder that `tapline rtl --board` wrote", value, "", true},
           {"--play", "Sound for the microphone, from its start whenever that is switched on", value, "FILE"},
           {"--drop", "Lose one byte in N on the serial line, at random", value, "N"},
           {"--damage", "Flip a bit in one byte in N", value, "N"},
           {"--seed", "Chooses those bytes", value, "N"}},
          emulate};
}

}  // namespace tapline
