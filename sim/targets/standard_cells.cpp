// Any library of standard cells that has a Liberty file.
#include <fmt/format.h>

#include "sim/targets/family.hpp"

namespace tapline {
namespace {

constexpr std::string_view standard_cell_commands =
    R"(# cells.lib is the target's library, which `--synth` links here. RAMs stay whole.
# Its flip-flops have no initial values.
setattr -unset init
synth -flatten -top {0} -run :fine
delete t:$scopeinfo
opt -full
techmap
opt -fast
dfflibmap -liberty cells.lib
abc -liberty cells.lib -script +strash;&get,-n;&fraig,-x;&put;dc2;strash;&get,-n;&dch,-f;&nf;&put;buffer,-p;upsize;dnsize
opt_clean
read_liberty -lib -ignore_miss_func cells.lib
tee -q -o synth_area.txt stat -liberty cells.lib {0}
design -push-copy
# For OpenSTA, the pins of each RAM become ports with plain names.
rename -hide t:$mem_v2
rename -enumerate -pattern ram% t:$mem_v2
expose -evert -sep _ t:$mem_v2
delete -output w:ram*_CLK
setundef -zero
splitnets -ports -format __
opt_clean -purge
rename -hide {0}/w:*
rename -enumerate
write_verilog -noattr -noexpr -nohex -nodec synth.v
design -pop
)";

}  // namespace

Family standard_cell_family() {
  return {.name = "cells",
          .cell_title = "standard cell",
          .synthesis = [](const Target&,
                          std::string_view top) { return fmt::format(standard_cell_commands, top); },
          .is_fpga = false,
          .area_of_each = {.logic_um2 = 1, .ram_um2 = 1}};
}

}  // namespace tapline
