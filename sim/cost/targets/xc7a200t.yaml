# Xilinx Artix-7 200T. A logic cell is a LUT, and a RAM block has 18 kbit.
family: xc7
logic_cells: 134600
ram_blocks: 730
