#pragma once

#include <cstdint>
#include <string>

#include "topologies/config/inputs.hpp"

namespace tapline {

enum class Family : std::uint8_t { ice40, xc7 };

/// A device to build for, as a target file describes it.
struct Target {
  std::string name;
  Family family = Family::ice40;
  std::string device;  ///< As nextpnr names it; empty if there is no router.
  std::string package;
  std::uint64_t logic_cells = 0;
  std::uint64_t ram_blocks = 0;
};

/// A shipped name, or the path of a target file. Throws InputError.
Target find_target(const Node& choice, Inputs& inputs);

}  // namespace tapline
