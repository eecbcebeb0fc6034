# Written by `tapline calibrate`.
family: cells
description: Oklahoma State University's 0.18 um standard cells
liberty: /usr/share/qflow/tech/osu018/osu018_stdcells.lib
tools: Yosys 0.23 (git sha1 7ce5011c24b), OpenSTA 2.0.17
clock_margin: 0.13
kinds:
  - adding_comparator
  - aligner
  - code_tracker
  - competitive_network
  - delay_line
  - detector
  - dictionary
  - distance_network
  - filter_bank
  - input_gate
  - mcpn
  - place_comparator
  - place_tracker
  - set_comparator
  - spotter
  - stream
  - tapped_line
  - window_comparator
  - word_delay
technology:
  clock_pj: 0.2209
  flip_flop_switching_pj: 0.2508
  flip_flop_um2: 96
  gate_switching_pj: 0.005374
  leakage_pw: 1.845
  ram_access_pj: 0.2209
  ram_bit_um2: 6
  ram_edge_um2: 96
delay:
  base: 0.2098
  carry: 0.08384
  doubling: 0.07845
  gate: 0.2405
  path.address: 0.9958
  path.divider: 1.218
  path.multiply: 1.31
  path.pair distance: 0.9952
  path.reciprocal: 0.973
  path.score: 0.9177
  path.shortfall: 1.068
  path.sweep: 0.857
  path.threshold: 0.886
  path.total: 1.048
  path.way in: 1.039
logic:
  add: 133.7
  add.threshold factors: 157.6
  compare: 20.95
  control: 3728
  control.delay_line: 1248
  control.dictionary: 4163
  control.input_gate: 2320
  control.set_comparator: 4240
  control.stream: 4051
  control.word_delay: 2517
  divider: 290.3
  gate: 79.56
  multiply: 82.66
  ram_port: 66.59
  register: 179.9
  register.candidates: 193.4
  register.command: 171.5
  register.delayed: 148.5
  register.frame: 128.9
  register.place lists: 201.4
  register.ring pointers: 112.9
  register.slots: 185.5
  register.stages: 115.7
  register.sweep: 250.8
  register.word: 148.7
  select: 60.11
flip_flops:
  control: 11.68
  control.delay_line: 7.928
  control.stream: 19.17
  ram_port: 0.008673
  register: 1.098
  register.band's state: 1.013
  register.candidates: 1.244
  register.codes: 1.263
  register.command: 1.053
  register.delayed: 1.006
  register.differences: 1.257
  register.frame: 0.9409
  register.gate: 1.019
  register.group inputs: 0.889
  register.nearest: 1.115
  register.pairs: 0.8452
  register.remainders: 1.768
  register.scores: 1.094
  register.slots: 1.827
  register.sweep: 1.103
