# Lattice iCE40 HX8K.
family: ice40
device: hx8k
package: ct256
logic_cells: 7680
ram_blocks: 32
