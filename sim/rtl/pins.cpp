#include "sim/rtl/pins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <sstream>

#include "modules/core/text.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::rtl {
namespace {

/// The words of a line, without its comment or the options of its command.
std::vector<std::string> pcf_words(const std::string& line) {
  std::istringstream text(line.substr(0, line.find('#')));
  std::vector<std::string> words;
  for (std::string word; text >> word;) {
    if (word.starts_with("-pullup")) {
      text >> word;
    } else if (words.size() != 1 || !word.starts_with('-')) {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

std::vector<std::string> stream_ports(Bits word_bits) {
  std::vector<std::string> ports{"clk", "rst", "full", "overflow"};
  for (const char* side : {"s_axis", "m_axis"}) {
    for (const char* wire : {"tvalid", "tready", "tlast"}) ports.push_back(fmt::format("{}_{}", side, wire));
    for (std::uint64_t bit = 0; bit < word_bits.count; ++bit)
      ports.push_back(fmt::format("{}_tdata[{}]", side, bit));
  }
  return ports;
}

Pins read_pins(const std::string& path, Bits word_bits) {
  constexpr std::uint64_t most_bytes = 1U << 20U;
  const std::vector<std::string> ports = stream_ports(word_bits);
  std::vector<std::string> missing = ports;
  std::map<std::string, std::string> port_at;
  Pins pins{path};
  Location where = Location::in(path);
  std::istringstream lines(Inputs{}.read(path, Location::in("--pins"), most_bytes));
  for (std::string line; std::getline(lines, line);) {
    ++where.line;
    where.column = 1;
    const std::vector<std::string> words = pcf_words(line);
    if (words.size() < 3) continue;
    const std::string& port = words[1];
    if (words[0] == "set_frequency") {
      const double mhz = number_from<double>(words[2]).value_or(0);
      if (!std::isfinite(mhz) || mhz <= 0)
        throw InputError(where, "expected a number of MHz; found " + in_quotes(words[2]));
      if (port == "clk" || port.starts_with("clk$")) pins.clock_mhz = mhz;
    }
    // A board's file may also name pins that this design does not use.
    if (words[0] != "set_io" || std::ranges::count(ports, port) == 0) continue;
    if (std::erase(missing, port) == 0) throw InputError(where, port + " already has a pin");
    if (const auto [other, is_new] = port_at.emplace(words[2], port); !is_new) {
      throw InputError(where,
                       fmt::format("{} and {} are both on pin {}", other->second, port, in_quotes(words[2])));
    }
  }
  if (!missing.empty()) {
    throw InputError(Location::in(path),
                     fmt::format("no pin is given for {}; add a line `set_io PORT PIN` for each",
                                 joined(at_most(32, missing))));
  }
  return pins;
}

}  // namespace tapline::rtl
