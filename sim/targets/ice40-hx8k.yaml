# Written by `tapline calibrate`.
family: ice40
description: Lattice iCE40 HX8K
device: hx8k
package: ct256
tools: Yosys 0.23 (git sha1 7ce5011c24b), nextpnr-ice40 (Version 0.4-1+b1)
logic_cells: 7680
ram_blocks: 32
dsp_blocks: 0
pins: 206
clock_margin: 0.093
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
  clock_pj: 0.02188
  gate_switching_pj: 0.0875
  ram_access_pj: 0.009766
delay:
  base: 1.136
  carry: 0.1724
  doubling: 0.02992
  gate: 1.365
  path.candidate address: 1.185
  path.distance: 1.011
  path.forgetting: 0.9445
  path.halving: 0.8049
  path.multiply: 0.7351
  path.sweep: 1.14
  path.tally: 0.953
  path.threshold: 1.053
  path.total: 1.131
  path.vote: 1.064
  path.way in: 0.8831
logic:
  add: 0.9754
  add.threshold factors: 1.527
  compare: 0.4639
  control: 41.06
  control.delay_line: 10.27
  control.dictionary: 69.77
  control.input_gate: 17.99
  control.mcpn: 42.75
  control.place_comparator: 51.33
  control.stream: 50.3
  control.word_delay: 15.41
  divider: 2.12
  gate: 1.339
  gate.narrowing: 1.626
  multiply: 0.6924
  ram_bit: 1.088
  ram_choice: 0.8611
  ram_port: 1.835
  ram_word: 0.5487
  register: 1.212
  register.command: 1.07
  register.delayed: 0.7919
  register.frame: 1.073
  register.gate: 1.017
  register.quotients: 1.229
  register.remainders: 1.408
  register.scores: 0.4092
  register.slots: 1.759
  register.sweep: 2.125
  select: 1.092
  select.brief reply: 0.8196
  select.cs or us: 2.297
  select.frame: 0.2729
  select.inputs: 1.199
  select.lower and higher: 1.929
  select.state, addend and remainder: 1.062
flip_flops:
  control: 10.82
  control.delay_line: 6.815
  control.dictionary: 11.69
  control.stream: 22.7
  control.word_delay: 10.56
  ram_bit: 0.9301
  ram_output: 1.322
  ram_port: 0.1207
  ram_word: 0.07515
  register: 1.076
  register.advanced and unwarped: 1.322
  register.band's state: 0.9593
  register.candidates: 1.175
  register.codes: 1.785
  register.command: 1.042
  register.delayed: 1.017
  register.differences: 1.363
  register.distances: 0.8708
  register.earlier costs: 1.316
  register.frame: 0.9438
  register.gate: 1.021
  register.group inputs: 0.8688
  register.remainders: 2.066
  register.ring pointers: 1.14
  register.scores: 1.015
  register.slots: 1.467
  register.stream words: 1.725
  register.sweep: 1.165
