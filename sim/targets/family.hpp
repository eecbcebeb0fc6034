#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "modules/core/units.hpp"

namespace tapline {

/// Yosys's commands that name the products of two signals `@products`.
constexpr std::string_view select_products =
    R"(select -set signal_a t:$mul %ci1:+[A] w:* %i %co1:+[A] t:$mul %i
select -set signal_b t:$mul %ci1:+[B] w:* %i %co1:+[B] t:$mul %i
select -set products @signal_a @signal_b %i
)";

struct Target;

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

/// One configuration of an FPGA's RAM primitive. Prices are those of Yosys's libraries, where a flip-flop
/// costs 1.
struct RamShape {
  std::uint64_t words = 0;
  std::uint64_t width = 0;
  std::uint64_t byte = 0;  ///< The fewest bits that can be written alone.
  double price = 0;
  std::uint64_t blocks = 0;
  std::uint64_t luts = 0;
  double shared_price = 0;  ///< The part of the price that is paid only for the bits in use.
};

/// Yosys numbers the bits of all nets from 2, which leaves 0 and 1 for the constants.
using YosysBit = std::uint64_t;

struct YosysCell {
  std::string type;
  std::vector<YosysBit> inputs{};
  std::vector<YosysBit> outputs{};
  std::map<std::string, YosysBit> pins{};  ///< The first bit of each.
};

/// A family's build of nextpnr, and the program that makes a bitstream of its output.
struct Router {
  std::string program;  ///< Also the name of its Debian package.
  std::string packer;
  std::string packer_package;
  std::vector<std::string> devices;
  // The names of the resources in its log.
  std::string logic_cell;
  std::string ram_block;
  std::string dsp_block;
  std::vector<std::string> cell_prefixes;  ///< How the names of all the cells that it can place begin.
};

/// All that differs between families of FPGAs. Standard cells are a family too.
struct Family {
  std::string name;
  std::string cell_title;
  /// The Yosys commands that map the module `top` to the family's cells.
  std::string (*synthesis)(const Target& target, std::string_view top) = nullptr;
  bool is_fpga = true;

  /// What each of its cells takes, by the start of the cell's name. The first match counts.
  std::vector<std::pair<std::string, Size>> primitives{};
  /// Corrects those sizes, one for each cell, for the way in which cells share a logic cell. May be null.
  void (*pack)(std::span<const YosysCell> cells, std::span<Size> sizes) = nullptr;
  Size area_of_each{};  ///< What one of each resource adds to `Size::area`.
  std::uint64_t flip_flops_per_cell = 1;
  std::vector<RamShape> ram_shapes{};

  /// The DSP blocks that a multiplier takes, or 0 if it is built from logic.
  std::uint64_t (*dsp_blocks)(Bits operand) = nullptr;
  bool spills_multipliers = false;  ///< Whether those that find no free block are built from logic.

  Cycles start{1};  ///< How long a design must wait after the part is configured.
  std::optional<Router> router{};
  /// Without a router, `synthesis` ends by writing Yosys's `sta` to synth_timing.txt. That leaves out the
  /// wires, so its longest path is multiplied by this.
  double wire_factor = 1;

  Size size_of(std::string_view cell) const;
  double area_of(const Size& size) const;
  bool has_memory_luts() const;
};

Family ice40_family();
Family xc7_family();
Family standard_cell_family();

std::span<const Family> families();
/// The name must be that of one of `families`.
const Family& family_named(std::string_view name);

}  // namespace tapline
