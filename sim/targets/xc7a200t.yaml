# Written by `tapline calibrate`.
family: xc7
description: Xilinx Artix-7 200T
tools: Yosys 0.23 (git sha1 7ce5011c24b)
logic_cells: 134600
ram_blocks: 730
dsp_blocks: 740
pins: 0
clock_margin: 0.19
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
  base: 1.909
  carry: 0.1325
  doubling: 0.2389
  gate: 0.3959
  path.address: 1.454
  path.candidate address: 1.255
  path.constant divider: 0.7916
  path.control.code_tracker: 1.657
  path.equality: 0.974
  path.forgetting: 0.7704
  path.halving: 0.9055
  path.link address: 1.144
  path.pair distance: 1.332
  path.ranking: 0.8488
  path.score: 1.081
  path.shortfall: 0.8284
  path.sum: 1.236
  path.sweep: 0.7969
  path.tally: 0.8885
  path.threshold: 0.8608
  path.total: 1.093
  path.vote: 0.8678
  path.way in: 0.7677
logic:
  add: 0.7197
  add.addresses: 1
  add.bit distances: 1.406
  add.constant divider: 1.507
  add.differences: 0.6564
  add.distances: 0.8262
  add.ring pointers: 0.1799
  add.terms: 0.486
  add.threshold factors: 0.484
  compare: 0.9052
  compare.equality: 1.101
  compare.keys: 0.5191
  compare.score: 0.4549
  compare.scores: 0.7677
  compare.upload: 0.2263
  compare.ways in: 1.001
  control: 25.77
  control.aligner: 35.94
  control.competitive_network: 24.11
  control.delay_line: 6.444
  control.dictionary: 67.29
  control.input_gate: 13.1
  control.mcpn: 40.95
  control.place_comparator: 34.73
  control.set_comparator: 33.11
  control.stream: 32.46
  control.tapped_line: 19.07
  control.word_delay: 6.857
  divider: 1.965
  gate: 1.592
  gate.candidates: 1.372
  gate.lowest engine: 0.9582
  gate.narrowing: 1.867
  ram_bank: 1.057
  ram_choice: 0.5302
  ram_output: 0.1744
  ram_port: 1.034
  ram_word: 0.2457
  register: 0.2053
  register.command: 0.1189
  register.distances: 0.4179
  register.frame: 0.05132
  register.gate: 0.8838
  register.quotients: 0.1242
  register.reply frame: 0.9681
  register.slots: 0.7651
  register.sweep: 0.4117
  select: 0.5616
  select.brief reply: 0.4751
  select.chunks: 0.4485
  select.insertion: 0.6316
  select.lower and higher: 2.339
  select.totals: 0.6513
flip_flops:
  control: 11.13
  control.delay_line: 8.427
  control.dictionary: 21.45
  control.mcpn: 10.29
  control.stream: 17.05
  control.word_delay: 10.09
  ram_bit: 0.3645
  ram_output: 1.091
  ram_port: 0.03981
  ram_word: 1.978
  register: 1.025
  register.band's state: 0.6807
  register.candidates: 1.207
  register.code: 1.023
  register.code links: 1.025
  register.codes: 1.539
  register.delayed: 0.5717
  register.differences: 1.054
  register.distances: 0.9751
  register.earlier costs: 1.123
  register.frame: 1.076
  register.gate: 1.01
  register.group inputs: 0.2562
  register.group scores: 0.7585
  register.links: 0.7298
  register.place lists: 1.065
  register.quotients: 1.078
  register.remainders: 1.854
  register.reply frame: 1.072
  register.score and label: 1.091
  register.search states: 0.7903
  register.slots: 1.641
  register.stages: 0.2562
  register.stream words: 1.411
  register.sweep: 1.212
  register.terms: 0.9727
  register.totals: 1.049
  register.window: 1.034
