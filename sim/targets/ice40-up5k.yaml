based_on: ice40-hx8k
description: Lattice iCE40 UltraPlus 5K
device: up5k
package: sg48
logic_cells: 5280
ram_blocks: 30
dsp_blocks: 8
pins: 39
delay:
  base: 2.997
  carry: 0.4548
  doubling: 0.07893
  gate: 3.601
