# Written by `tapline calibrate`.
family: xc7
description: Xilinx Artix-7 200T
tools: Yosys 0.23 (git sha1 7ce5011c24b)
logic_cells: 134600
ram_blocks: 730
dsp_blocks: 740
pins: 0
clock_margin: 0.28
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
  base: 1.237
  carry: 0.1476
  doubling: 0.01933
  gate: 0.5548
  path.address: 1.027
  path.candidate address: 1.92
  path.divider: 0.9793
  path.halving: 1.118
  path.ranking: 1.06
  path.shortfall: 0.9578
  path.sweep: 0.7907
  path.tally: 1.327
  path.threshold: 1.29
  path.total: 1.032
  path.vote: 0.8815
logic:
  add: 0.3649
  add.threshold factors: 0.2229
  compare: 0.6531
  compare.equality: 0.9163
  compare.score: 0.2193
  control: 14.81
  control.delay_line: 3.702
  control.dictionary: 45.48
  control.input_gate: 14.23
  control.mcpn: 36.85
  control.place_comparator: 20.87
  control.set_comparator: 31.52
  control.stream: 30.93
  control.word_delay: 7.042
  divider: 1.993
  gate: 1.397
  multiply: 0.6528
  ram_bank: 0.0208
  ram_choice: 0.8552
  ram_output: 0.1756
  ram_port: 0.6489
  ram_word: 0.04558
  register: 0.4588
  register.command: 0.1456
  register.frame: 0.1147
  register.gate: 0.8203
  register.group inputs: 0.1528
  register.pairs: 1.299
  register.place lists: 0.6527
  register.reply frame: 0.9611
  register.ring pointers: 0.413
  register.slots: 1.222
  select: 0.5738
  select.brief reply: 0.4309
  select.chunks: 0.3581
  select.frame: 0.4114
  select.insertion: 0.8366
  select.state, addend and remainder: 0.6089
flip_flops:
  control: 10.61
  control.delay_line: 8.372
  control.mcpn: 10.35
  control.stream: 17.64
  ram_bit: 0.7496
  ram_output: 1.182
  ram_word: 0.9827
  register: 1.041
  register.band's state: 0.7225
  register.candidates: 1.163
  register.codes: 2.132
  register.command: 1.088
  register.delayed: 0.6727
  register.differences: 1.1
  register.distances: 0.8166
  register.group inputs: 0.2603
  register.group scores: 0.7723
  register.pairs: 0.9824
  register.quotients: 1.048
  register.remainders: 1.467
  register.slots: 1.313
  register.stages: 0.2603
  register.sweep: 1.274
