#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "topologies/config/inputs.hpp"

namespace tapline {

enum class Family : std::uint8_t { ice40, xc7, cells };

/// The resources that some hardware uses. Those that the target lacks are 0.
struct Size {
  double logic_cells = 0;
  double flip_flops = 0;
  double memory_luts = 0;
  double ram_blocks = 0;
  double dsp_blocks = 0;
  double logic_um2 = 0;
  double ram_um2 = 0;
  double area = 0;  ///< The total as one number: µm², or equivalent logic cells on an FPGA.

  Size& operator+=(const Size& other);
};

/// Fitted numbers by name. `register.frame` is for the registers called `frame`, and `register` for any
/// other.
using Coefficients = std::map<std::string, double, std::less<>>;

/// The coefficient for `name`, or else for the part of it before the dot, or else 0.
double coefficient_of(const Coefficients& coefficients, std::string_view name);

/// A device or library to build for, as a target file describes it. docs/cost.md explains each key.
struct Target {
  std::string name;
  std::string description;
  Family family = Family::cells;
  std::string device;  ///< As nextpnr names it; empty if there is no router.
  std::string package;
  std::string liberty;   ///< The path of the library of standard cells.
  std::string timed_as;  ///< The shipped target whose routes give this one's delays; empty for its own.

  // An FPGA's resources. With 0 pins, pins are not checked.
  std::uint64_t logic_cells = 0;
  std::uint64_t ram_blocks = 0;
  std::uint64_t dsp_blocks = 0;
  std::uint64_t pins = 0;

  // What calibration found.
  std::string tools;
  std::vector<std::string> kinds;  ///< The kinds that it measured.
  Coefficients logic;              ///< Logic cells, or square micrometres.
  Coefficients flip_flops;
  Coefficients delay;
  Coefficients technology;

  bool is_fpga() const { return family != Family::cells; }
};

/// For a config that names none.
inline constexpr std::string_view default_target = "osu018";

/// `choice` is a shipped name, or the path of a target file. Throws InputError.
std::shared_ptr<const Target> find_target(const Node& choice, Inputs& inputs);
/// The same, but the file need not have been calibrated.
Target find_device(const Node& choice, Inputs& inputs);
std::shared_ptr<const Target> shipped_target(std::string_view name);

/// The text of a target file.
std::string target_text(const Target& target);

}  // namespace tapline
