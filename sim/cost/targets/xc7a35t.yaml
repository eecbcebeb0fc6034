# Xilinx Artix-7 35T. A logic cell is a LUT, and a RAM block has 18 kbit.
family: xc7
logic_cells: 20800
ram_blocks: 100
