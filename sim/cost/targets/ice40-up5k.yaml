# Lattice iCE40 UltraPlus 5K.
family: ice40
device: up5k
package: sg48
logic_cells: 5280
ram_blocks: 30
