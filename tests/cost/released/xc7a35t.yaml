# Written by `tapline calibrate`.
family: xc7
description: Xilinx Artix-7 35T
timed_as: ice40-hx8k
tools: Yosys 0.23 (git sha1 7ce5011c24b), nextpnr-ice40 (Version 0.4-1+b1)
logic_cells: 20800
ram_blocks: 100
dsp_blocks: 90
pins: 0
kinds:
  - aligner
  - code_tracker
  - delay_line
  - dictionary
  - input_gate
  - mcpn
  - place_comparator
  - place_tracker
  - set_comparator
  - stream
technology:
  clock_pj: 0.02188
  gate_switching_pj: 0.0875
  ram_access_pj: 0.009766
delay:
  base: 2.88
  carry: 0.1541
  doubling: 1.591
  gate: 1.206
  path.address: 0.8587
  path.constant divider: 0.9784
  path.control.aligner: 1
  path.control.code_tracker: 1.021
  path.control.delay_line: 0.9524
  path.control.dictionary: 1.052
  path.control.input_gate: 0.9532
  path.control.mcpn: 0.9466
  path.control.place_comparator: 0.9638
  path.control.place_tracker: 0.957
  path.control.set_comparator: 1.269
  path.control.stream: 0.952
  path.distance: 0.9452
  path.divider: 0.9862
  path.division: 1.857
  path.equality: 0.9665
  path.multiply: 0.9825
  path.pair distance: 0.9475
  path.ram: 1.285
  path.ranking: 0.7564
  path.sum: 0.8769
  path.sweep: 0.9473
  path.threshold: 0.8867
  path.way in: 1.023
  path.word distance: 0.8205
logic:
  add: 1.51
  add.addresses: 0
  add.bit distances: 2.467
  add.bit sums: 1.811
  add.centring: 0.1655
  add.constant divider: 1.932
  add.costs: 0
  add.differences: 1.008
  add.distances: 1.693
  add.division: 6.621
  add.means: 1.625
  add.pixel count: 1.18
  add.slopes: 1.883
  add.sums: 1.538
  add.tallies: 1.624
  add.terms: 0.4425
  add.threshold factors: 0
  add.votes: 1.442
  add.widened distances: 1.749
  compare: 1.387
  compare.cheapest: 1.387
  compare.equality: 0.155
  compare.keys: 0.503
  compare.nearest: 1.635
  compare.ranking: 2.008
  compare.ring: 2.964
  compare.thresholds: 0.6468
  compare.ties: 1.798
  control: 43.35
  control.aligner: 49.32
  control.code_tracker: 30.8
  control.delay_line: 4.249
  control.dictionary: 76.48
  control.input_gate: 17.11
  control.mcpn: 36.2
  control.place_comparator: 29.9
  control.place_tracker: 83.88
  control.set_comparator: 51.84
  control.stream: 53.74
  divider: 1.884
  gate: 1.307
  gate.candidates: 1.337
  gate.lane: 0.996
  gate.narrowing: 1.587
  multiply: 0.1646
  multiply.centres: 0.159
  multiply.products: 0.1776
  multiply.squared differences: 0.1189
  multiply.squares: 0.2028
  ram_bank: 0.6051
  ram_bit: 0.3039
  ram_choice: 0.8204
  ram_choice.blocks: 0.915
  ram_choice.small: 0.7258
  ram_output: 0.1847
  ram_port: 0.7876
  ram_word: 1.21
  register: 0.6626
  register.agreed: 0.6225
  register.best: 0.7084
  register.candidates: 0.1528
  register.code: 0.5725
  register.code links: 0.5725
  register.codes: 0.7238
  register.command: 1.051
  register.constant remainders: 0.5394
  register.costs: 0.4678
  register.delayed: 0.4219
  register.differences: 0.2033
  register.distances: 0.543
  register.engines: 0.8079
  register.frame: 1.07
  register.gate: 1.957
  register.gearbox: 0.4952
  register.key: 0.4863
  register.links: 0.6605
  register.mean: 0.4054
  register.nearest: 0.826
  register.neurons: 0.5718
  register.old row: 0.6639
  register.pairs: 0.8193
  register.patterns: 0.8022
  register.phases: 0.04307
  register.place count: 0.9706
  register.place lists: 0.5198
  register.places: 0.8295
  register.quotients: 0.0568
  register.remainders: 0
  register.reply: 0.6072
  register.reply frame: 1.059
  register.ring: 1.02
  register.search rows: 0.5262
  register.search states: 0.8769
  register.slot: 0.7337
  register.slots: 0.6798
  register.stages: 0.04644
  register.stream words: 1.03
  register.sums: 0.7232
  register.sweep: 0.8742
  register.terms: 0.6718
  register.ties: 0.3264
  register.voted place: 0.7357
  register.votes: 0.7763
  register.window: 0.4741
  register.word: 1.419
  select: 0.6982
  select.agreement: 0.6698
  select.chunks: 0.6188
  select.counter: 0.3916
  select.cs or us: 1.863
  select.engines: 0.6797
  select.fetched: 0.2327
  select.frame: 0.3178
  select.inputs: 0.6719
  select.insertion: 0.8744
  select.paths: 0.6626
flip_flops:
  control: 22.72
  control.aligner: 26.82
  control.code_tracker: 25.06
  control.delay_line: 13.11
  control.dictionary: 38.19
  control.input_gate: 11.22
  control.mcpn: 19.18
  control.place_comparator: 17.14
  control.place_tracker: 35.39
  control.set_comparator: 19.4
  control.stream: 21.73
  ram_bank: 0.006834
  ram_bit: 1.207
  ram_choice: 0
  ram_choice.blocks: 0
  ram_choice.small: 0
  ram_output: 0.9973
  ram_port: 0
  ram_word: 0.09921
  register: 1.014
  register.agreed: 1.08
  register.best: 0.7249
  register.candidates: 0.8818
  register.code: 0.7724
  register.code links: 0.7724
  register.codes: 1.244
  register.command: 1.334
  register.constant remainders: 1.365
  register.costs: 1.308
  register.delayed: 0.5705
  register.differences: 1.018
  register.distances: 1.101
  register.engines: 1.131
  register.frame: 1.197
  register.gate: 0.991
  register.gearbox: 0.9981
  register.key: 0.8132
  register.links: 0.7858
  register.mean: 0.8779
  register.nearest: 1.183
  register.neurons: 0.8752
  register.old row: 1.165
  register.pairs: 1.176
  register.patterns: 1.355
  register.phases: 0.9705
  register.place count: 1.075
  register.place lists: 1.159
  register.places: 0.7956
  register.quotients: 1.532
  register.remainders: 1.689
  register.reply: 1.112
  register.reply frame: 0.3262
  register.ring: 1.011
  register.search rows: 1.317
  register.search states: 0.6881
  register.slot: 1.541
  register.slots: 1.084
  register.stages: 0.03646
  register.stream words: 0.953
  register.sums: 1.416
  register.sweep: 1.161
  register.terms: 0.07405
  register.ties: 0.416
  register.voted place: 0.9416
  register.votes: 1.277
  register.window: 1.085
  register.word: 1.298
