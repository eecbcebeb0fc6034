based_on: ice40-hx8k
description: Lattice iCE40 UltraPlus 5K
device: up5k
package: sg48
logic_cells: 5280
ram_blocks: 30
dsp_blocks: 8
pins: 39
delay:
  base: 2.893
  carry: 0.439
  doubling: 0.07619
  gate: 3.476
