#pragma once

#include <optional>
#include <string>
#include <vector>

#include "modules/core/units.hpp"

namespace tapline::rtl {

/// A PCF file that gives each port of `tapline_stream` a pin of its own.
struct Pins {
  std::string path;
  std::optional<double> clock_mhz{};  ///< From its `set_frequency`.
};

/// Throws an InputError that names the ports at fault.
Pins read_pins(const std::string& path, Bits word_bits);

/// The ports of `tapline_stream`, bit by bit, as a PCF file names them.
std::vector<std::string> stream_ports(Bits word_bits);

}  // namespace tapline::rtl
