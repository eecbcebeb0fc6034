// Lattice's iCE40 FPGAs.
#include <fmt/format.h>

#include <set>

#include "sim/targets/target.hpp"

namespace tapline {
namespace {

constexpr std::string_view ice40_multipliers =
    R"(# The few DSP blocks are for products of two signals of up to 16 bits. `alumacc` keeps all others in logic.
opt -nodffe -nosdff
wreduce
opt_clean
{}select -set small @products r:A_WIDTH<=16 %i r:B_WIDTH<=16 %i r:Y_WIDTH>=11 %i
alumacc t:$mul @small %R{} %d
)";

constexpr std::string_view ice40_commands = R"(synth_ice40 -top {top} -run :coarse
{multipliers}synth_ice40 -top {top}{dsp} -run coarse:map_gates
# A carry chain costs a cell or two at its ends, which a short adder does not repay.
techmap t:$alu r:Y_WIDTH<=8 %i
# Eight cells share one enable, so an enable for only a few leaves cells that cannot be used.
synth_ice40 -top {top} -dffe_min_ce_use 4 -run map_gates:check
# nextpnr 0.4 never finishes routing a carry that has one wire at two inputs. Its output is just that wire.
design -push
read_verilog <<END
module SB_CARRY (output CO, input I0, I1, CI);
  parameter _TECHMAP_CONNMAP_I0_ = 0, _TECHMAP_CONNMAP_I1_ = 0, _TECHMAP_CONNMAP_CI_ = 0, _TECHMAP_BITS_CONNMAP_ = 0;
  localparam I0_TWICE = _TECHMAP_CONNMAP_I0_ == _TECHMAP_CONNMAP_I1_ || _TECHMAP_CONNMAP_I0_ == _TECHMAP_CONNMAP_CI_;
  wire _TECHMAP_FAIL_ = !I0_TWICE && _TECHMAP_CONNMAP_I1_ != _TECHMAP_CONNMAP_CI_;
  assign CO = I0_TWICE ? I0 : I1;
endmodule
END
design -stash doubled_carry
design -pop
techmap -map %doubled_carry t:SB_CARRY
opt_clean
check -assert
blackbox =A:whitebox
# Newer versions of Yosys leave these notes, which an older nextpnr would try to place.
delete t:$scopeinfo
)";

std::string ice40_synthesis(const Target& target, std::string_view top) {
  const bool has_dsp = target.dsp_blocks > 0;
  return fmt::format(
      ice40_commands, fmt::arg("top", top), fmt::arg("dsp", has_dsp ? " -dsp" : ""),
      fmt::arg("multipliers",
               has_dsp ? fmt::format(ice40_multipliers, select_products, target.dsp_blocks) : ""));
}

std::uint64_t ice40_dsp_blocks(Bits operand) { return operand >= Bits{6} && operand <= Bits{16} ? 1 : 0; }

/// A flip-flop shares a logic cell with a LUT that feeds only it, and a carry with a LUT that
/// has the same inputs. This adds a logic cell for each that cannot share.
void add_unpacked(std::span<const YosysCell> cells, std::span<Size> sizes) {
  std::map<YosysBit, std::size_t> readers;
  std::set<YosysBit> from_luts;
  std::set<std::pair<YosysBit, YosysBit>> operands;
  for (const YosysCell& cell : cells) {
    for (const YosysBit wire : cell.inputs) ++readers[wire];
    if (cell.type != "SB_LUT4") continue;
    from_luts.insert(cell.pins.at("O"));
    operands.emplace(cell.pins.at("I1"), cell.pins.at("I2"));
  }
  for (std::size_t number = 0; number < cells.size(); ++number) {
    const std::map<std::string, YosysBit>& pins = cells[number].pins;
    if (sizes[number].flip_flops > 0 && (!from_luts.contains(pins.at("D")) || readers[pins.at("D")] > 1))
      sizes[number].logic_cells = 1;
    if (cells[number].type == "SB_CARRY" && !operands.contains({pins.at("I0"), pins.at("I1")}))
      sizes[number].logic_cells = 1;
  }
}

}  // namespace

Family ice40_family() {
  return {
      .name = "ice40",
      .cell_title = "iCE40 cell",
      .synthesis = ice40_synthesis,
      .primitives = {{"SB_LUT", {.logic_cells = 1}},
                     {"SB_DFF", {.flip_flops = 1}},
                     {"SB_RAM", {.ram_blocks = 1}},
                     {"SB_MAC", {.dsp_blocks = 1}}},
      .pack = add_unpacked,
      // A block counts as the logic cells that would fit in its tiles. Flip-flops are part of the cells.
      .area_of_each = {.logic_cells = 1, .ram_blocks = 16, .dsp_blocks = 32},
      .ram_shapes = {{2048, 2, 1, 64, 1}, {1024, 4, 1, 64, 1}, {512, 8, 1, 64, 1}, {256, 16, 1, 64, 1}},
      .dsp_blocks = ice40_dsp_blocks,
      .spills_multipliers = true,
      // For some microseconds, the block RAMs read as zeros.
      .start = Cycles{1024},
      .router = Router{.program = "nextpnr-ice40",
                       .packer = "icepack",
                       .packer_package = "fpga-icestorm",
                       .devices = {"lp384", "lp1k", "lp4k", "lp8k", "hx1k", "hx4k", "hx8k", "up3k", "up5k"},
                       .logic_cell = "ICESTORM_LC",
                       .ram_block = "ICESTORM_RAM",
                       .dsp_block = "ICESTORM_DSP",
                       .cell_prefixes = {"ICESTORM_", "SB_"}}};
}

}  // namespace tapline
