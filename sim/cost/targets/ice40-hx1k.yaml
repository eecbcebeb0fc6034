# Lattice iCE40 HX1K.
family: ice40
device: hx1k
package: tq144
logic_cells: 1280
ram_blocks: 16
