// Xilinx's 7-series FPGAs. Yosys's delays are those of an Artix-7.
#include <fmt/format.h>

#include <algorithm>

#include "sim/targets/family.hpp"

namespace tapline {
namespace {

constexpr std::string_view xc7_commands =
    R"(synth_xilinx -top {0} -flatten -abc9 -noiopad -noclkbuf -run :map_dsp
# A product with a constant, as in an address, is faster in a few adders than in a DSP block.
{1}alumacc t:$mul @products %d
synth_xilinx -top {0} -flatten -abc9 -noiopad -noclkbuf -run map_dsp:map_luts
# Yosys 0.23 gives a large RAM block too narrow a port, on which abc9 crashes. This widens it.
hierarchy -top {0}
synth_xilinx -top {0} -flatten -abc9 -noiopad -noclkbuf -run map_luts:check
delete t:$scopeinfo
# This brings back the cells' delays.
read_verilog -lib -specify -overwrite +/xilinx/cells_sim.v
tee -q -o synth_timing.txt sta
)";

std::vector<RamShape> xc7_shapes() {
  std::vector<RamShape> shapes{{32, 4, 4, 8, 0, 4, 8}, {64, 2, 2, 8, 0, 4, 8}, {128, 1, 1, 8, 0, 4, 8},
                               {32, 2, 2, 7, 0, 4, 7}, {64, 1, 1, 7, 0, 4, 7}, {32, 6, 6, 8, 0, 4, 7},
                               {64, 3, 3, 8, 0, 4, 7}};
  for (const std::uint64_t blocks : {1U, 2U}) {
    std::uint64_t words = 16384 * blocks;
    for (const std::uint64_t width : {1U, 2U, 4U, 9U, 18U, 36U, 72U}) {
      if (width <= 36 * blocks)
        shapes.push_back(
            {words, width, std::min<std::uint64_t>(width, 9), blocks == 1 ? 129.0 : 257.0, blocks});
      words /= 2;
    }
  }
  shapes.push_back({65536, 1, 1, 513, 4});
  return shapes;
}

/// A block multiplies 24 unsigned bits by 17. Narrow products stay in logic.
std::uint64_t xc7_dsp_blocks(Bits operand) {
  return operand < Bits{5} ? 0 : ceil_div(operand.count, 24) * ceil_div(operand.count, 17);
}

}  // namespace

Family xc7_family() {
  return {.name = "xc7",
          .cell_title = "7-series cell",
          .synthesis = [](const Target&,
                          std::string_view top) { return fmt::format(xc7_commands, top, select_products); },
          .primitives = {{"LUT", {.logic_cells = 1}},
                         {"SRL", {.logic_cells = 1}},
                         {"FD", {.flip_flops = 1}},
                         {"RAMB36", {.ram_blocks = 2}},
                         {"RAMB", {.ram_blocks = 1}},
                         {"RAM32X1D", {.memory_luts = 2}},
                         {"RAM64X1D", {.memory_luts = 2}},
                         {"RAM", {.memory_luts = 4}},
                         {"DSP", {.dsp_blocks = 1}}},
          // A block counts as the LUTs that would fit in its tiles.
          .area_of_each =
              {.logic_cells = 1, .flip_flops = 0.25, .memory_luts = 1, .ram_blocks = 20, .dsp_blocks = 20},
          .flip_flops_per_cell = 2,
          .ram_shapes = xc7_shapes(),
          .dsp_blocks = xc7_dsp_blocks,
          // An assumption: the wires of the longest path take as long as its logic.
          .wire_factor = 2};
}

}  // namespace tapline
