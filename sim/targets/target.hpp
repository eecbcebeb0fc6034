#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/targets/family.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline {

/// Fitted numbers by name. `register.frame` is for the registers called `frame`, and `register` for any
/// other.
using Coefficients = std::map<std::string, double, std::less<>>;

/// The coefficient for `name`, or else for the part of it before the dot, or else 0.
double coefficient_of(const Coefficients& coefficients, std::string_view name);

/// A device or library to build for, as a target file describes it. docs/cost.md explains each key.
struct Target {
  std::string name;
  std::string description;
  const Family* family = &family_named("cells");
  /// The target whose values stand for those that this one's file leaves out: a shipped name or a path.
  std::string based_on;
  std::shared_ptr<const Target> base;
  std::string device;  ///< As nextpnr names it; empty if there is no router.
  std::string package;
  std::string liberty;   ///< The path of the library of standard cells.
  std::string timed_as;  ///< The shipped target that is routed in its place, to calibrate it.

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
  /// The share of an estimated clock rate that a choice of design should not count on. This default is for a
  /// file that gives none.
  double clock_margin = 0.15;

  bool is_fpga() const { return family->is_fpga; }
};

/// By name.
using Targets = std::map<std::string, std::shared_ptr<const Target>>;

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
