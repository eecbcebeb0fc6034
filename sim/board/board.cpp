#include "sim/board/board.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <map>
#include <optional>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline {

std::span<const Resource> shipped_boards();  ///< sim/board/boards/

namespace {

constexpr std::uint64_t most_leds = 16;
constexpr std::uint64_t least_bit_cycles = 4;
constexpr double most_baud_error = 0.02;

std::optional<Node> shipped_board_file(const std::string& name) {
  for (const Resource& file : shipped_boards()) {
    if (stem_of(file.name) == lower_case(name)) return parse_yaml(file.text, std::string{file.name});
  }
  return std::nullopt;
}

/// The file's keys replace those of its base, and within `pins` and `microphone` they do so one by one.
Node with_base(Node file) {
  const Node* name = file.find("based_on");
  if (name == nullptr) return file;
  Node merged = *shipped_board_file(name->as_choice(shipped_board_names()));
  merged.where = file.where;
  for (const Node& value : file.children) {
    Node* old = merged.find(value.key);
    if (old != nullptr && old->is_map() && value.is_map()) {
      for (const Node& inner : value.children) old->set(inner.key, inner);
    } else {
      merged.set(value.key, value);
    }
  }
  return merged;
}

std::uint64_t read_hertz(const Node& node) {
  const std::map<std::string, double, std::less<>> units{{"mhz", 1e6}, {"khz", 1e3}, {"hz", 1}};
  // A figure from a data sheet may have a no-break space.
  const std::string text = boost::erase_all_copy(lower_case(node.as_text()), "\u00a0");
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto unit = units.find(trimmed(std::string_view{text}.substr(end)));
  const double hertz =
      unit == units.end() ? 0 : unit->second * number_from<double>(text.substr(0, end)).value_or(0);
  if (hertz < 1e5 || hertz > 5e8)
    node.fail("expected a frequency from 100 kHz to 500 MHz, such as 12 MHz; found " + in_quotes(node.text));
  return static_cast<std::uint64_t>(std::llround(hertz));
}

/// The name of a pin or a package, which goes into a PCF file or onto a command line.
std::string read_plain_name(const Node& node, std::string_view example) {
  const std::string& name = node.as_text();
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == ':'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    node.fail(fmt::format("expected a name such as {}; found {}", example, in_quotes(name)));
  return name;
}

Board::Pin read_pin(std::string port, Node node) {
  node.text = read_plain_name(node, "35 or J3");
  for (char& letter : node.text) letter = static_cast<char>(std::toupper(letter));
  node.text.erase(0, std::min(node.text.find_first_not_of('0'), node.text.size() - 1));
  return {std::move(port), std::move(node)};
}

void read_board_pins(const Node& pins, Board& board) {
  pins.allow_keys({"clock", "rx", "tx", "leds"});
  board.pins = {read_pin("clk", pins.at("clock")), read_pin("rx", pins.at("rx")),
                read_pin("tx", pins.at("tx"))};
  const Node* leds = pins.find("leds");
  if (leds == nullptr || leds->is_null()) return;
  for (const Node& led : leds->is_scalar() ? std::vector{*leds} : leds->as_list()) {
    if (board.leds == most_leds) leds->fail(fmt::format("more than the limit of {} LEDs", most_leds));
    board.pins.push_back(read_pin(fmt::format("led[{}]", board.leds++), led));
  }
}

void read_microphone(const Node& microphone, Board& board) {
  microphone.allow_keys({"sck", "ws", "sd", "gain"});
  for (const std::string wire : {"sck", "ws", "sd"})
    board.microphone_pins.push_back(read_pin("mic_" + wire, microphone.at(wire)));
  if (const Node* gain = microphone.find("gain")) {
    board.microphone_gain = gain->as_whole(1, 256);
    if (!std::has_single_bit(board.microphone_gain)) gain->fail("this must be a power of two, such as 8");
  }
}

void check_pins_differ(const Board& board) {
  std::map<std::string, const Board::Pin*> users;
  for (const auto* pins : {&board.pins, &board.microphone_pins}) {
    for (const Board::Pin& pin : *pins) {
      const auto [other, is_new] = users.emplace(pin.name.text, &pin);
      if (is_new) continue;
      // The fault is in the user's file, and not in its base.
      const bool is_own = pin.name.where.file == board.file.where.file;
      (is_own ? pin : *other->second)
          .name.fail(
              fmt::format("{} and {} are both on pin {}", other->second->port, pin.port, pin.name.text));
    }
  }
}

void read_baud(Board& board) {
  const Node* baud = board.file.find("baud");
  board.baud = baud != nullptr ? baud->as_whole(300, 100'000'000) : board.best_baud();
  if (board.baud != 0 && board.has_usable_baud()) return;
  const std::uint64_t best = board.best_baud();
  (baud != nullptr ? *baud : board.file.at("clock"))
      .fail(fmt::format(
          "a bit on the serial line must take {} cycles of {:g} MHz or more, and a whole number of "
          "them within {:g}%; give `baud: {}`",
          least_bit_cycles, board.clock_hz() / 1e6, 100 * most_baud_error,
          best != 0 ? best : std::llround(board.clock_hz() / 16)));
}

std::shared_ptr<const Target> read_part(const Node& file, Inputs& inputs) {
  Target target = *find_target(file.at("target"), inputs);
  if (target.device.empty())
    file.at("target").fail(fmt::format("no router for {} is known, so a board needs an iCE40", target.name));
  if (const Node* package = file.find("package"))
    target.package = lower_case(read_plain_name(*package, "sg48"));
  return std::make_shared<const Target>(std::move(target));
}

Board read_board(std::string name, Node own, Inputs& inputs) {
  own.allow_keys({"based_on", "target", "package", "clock", "divide_clock", "baud", "pins", "leds_active_low",
                  "microphone", "flash"});
  Board board{std::move(name), with_base(std::move(own))};
  const Node& file = board.file;
  board.target = read_part(file, inputs);
  board.oscillator_hz = read_hertz(file.at("clock"));
  if (const Node* divisor = file.find("divide_clock")) board.clock_divisor = divisor->as_whole(1, 64);
  read_baud(board);
  read_board_pins(file.at("pins"), board);
  if (const Node* microphone = file.find("microphone"); microphone != nullptr && !microphone->is_null())
    read_microphone(*microphone, board);
  check_pins_differ(board);
  if (const Node* low = file.find("leds_active_low")) board.leds_active_low = low->as_switch();
  if (const Node* flash = file.find("flash")) board.flash = trimmed(flash->as_text());
  return board;
}

}  // namespace

std::uint64_t Board::bit_cycles() const {
  return static_cast<std::uint64_t>(std::llround(clock_hz() / static_cast<double>(baud)));
}

bool Board::has_usable_baud() const {
  const double error = static_cast<double>(bit_cycles() * baud) / clock_hz() - 1;
  return bit_cycles() >= least_bit_cycles && std::abs(error) <= most_baud_error;
}

std::uint64_t Board::best_baud() const {
  Board trial{.oscillator_hz = oscillator_hz, .clock_divisor = clock_divisor};
  for (const std::uint64_t rate : {1'000'000, 921'600, 500'000, 460'800, 230'400, 115'200, 57'600, 9'600}) {
    trial.baud = rate;
    if (trial.has_usable_baud()) return rate;
  }
  return 0;
}

std::vector<std::string> Board::settings() const {
  const Node& part = file.at("target");
  return {"target=" + emit_yaml(Node::scalar(part.is_path ? part.as_path() : part.text), true),
          fmt::format("clock={}MHz", clock_hz() / 1e6), "word_bits=8"};
}

Board find_board(const Node& choice) {
  Inputs inputs;
  if (std::optional<Node> shipped = shipped_board_file(choice.as_text()))
    return read_board(lower_case(choice.text), std::move(*shipped), inputs);
  if (choice.text.find_first_of("./") == std::string::npos) {
    choice.fail(fmt::format("{} is neither a shipped board nor a path; {}", in_quotes(choice.text),
                            suggest(choice.text, shipped_board_names())));
  }
  return read_board(stem_of(choice.text), inputs.read_yaml(choice.as_path(), choice.where), inputs);
}

std::vector<std::string> shipped_board_names() {
  std::vector<std::string> names;
  for (const Resource& file : shipped_boards()) names.push_back(stem_of(file.name));
  return names;
}

std::string pin_file(const std::vector<Board::Pin>& pins) {
  std::string text;
  // With nothing plugged in, the serial line must stay idle and the microphone's data steady.
  for (const auto& [port, name] : pins)
    text += fmt::format("set_io {}{} {}\n", port == "rx" || port == "mic_sd" ? "-pullup yes " : "", port,
                        name.text);
  return text;
}

}  // namespace tapline
