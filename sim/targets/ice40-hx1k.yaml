based_on: ice40-hx8k
description: Lattice iCE40 HX1K
device: hx1k
package: tq144
timed_as: ice40-hx8k
logic_cells: 1280
ram_blocks: 16
pins: 96
