based_on: xc7a200t
description: Xilinx Artix-7 35T
logic_cells: 20800
ram_blocks: 100
dsp_blocks: 90
