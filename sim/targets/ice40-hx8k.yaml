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
kinds:
  - adding_comparator
  - aligner
  - code_tracker
  - competitive_network
  - delay_line
  - dictionary
  - distance_network
  - input_gate
  - mcpn
  - place_comparator
  - place_tracker
  - set_comparator
  - stream
  - tapped_line
  - word_delay
technology:
  clock_pj: 0.02188
  gate_switching_pj: 0.0875
  ram_access_pj: 0.009766
delay:
  base: 2.741
  carry: 0.166
  doubling: 1.49
  gate: 1.208
  path.address: 0.9833
  path.constant divider: 0.9588
  path.control.adding_comparator: 1
  path.control.aligner: 1
  path.control.code_tracker: 1.056
  path.control.competitive_network: 1
  path.control.delay_line: 0.9754
  path.control.dictionary: 1.02
  path.control.distance_network: 1
  path.control.input_gate: 0.9759
  path.control.mcpn: 0.9613
  path.control.place_comparator: 0.9798
  path.control.place_tracker: 0.9859
  path.control.set_comparator: 1.288
  path.control.stream: 0.9766
  path.control.tapped_line: 1
  path.control.word_delay: 1
  path.distance: 1.097
  path.divider: 0.9465
  path.division: 1.874
  path.equality: 1.044
  path.group score: 1
  path.multiply: 1.006
  path.pair distance: 0.9284
  path.ram: 0.8973
  path.ranking: 0.755
  path.ring: 1.018
  path.sum: 0.8825
  path.sweep: 0.9548
  path.threshold: 0.8834
  path.total: 0.8531
  path.way in: 1.023
  path.word distance: 0.8291
logic:
  add: 1.692
  add.addresses: 1.209
  add.bit distances: 0.3472
  add.bit sums: 1.756
  add.centring: 1.759
  add.constant divider: 0.653
  add.costs: 1.234
  add.differences: 1.078
  add.distances: 3.107
  add.division: 2.836
  add.group inputs: 1.666
  add.group scores: 1.651
  add.group votes: 1.657
  add.means: 2.219
  add.network votes: 2.217
  add.pixel count: 1.5
  add.ring pointers: 1.217
  add.slopes: 2.051
  add.sums: 1.845
  add.tallies: 1.954
  add.terms: 1.052
  add.threshold factors: 1.928
  add.totals: 1.798
  add.votes: 1.648
  add.widened distances: 2.042
  compare: 0.4815
  compare.cheapest: 0.5095
  compare.equality: 0.5036
  compare.group scores: 0.4677
  compare.keys: 0.4664
  compare.nearest: 0.4568
  compare.ranking: 0.8269
  compare.ring: 0.6872
  compare.thresholds: 0
  compare.ties: 0.454
  compare.totals: 0.6237
  compare.upload: 0.4415
  control: 45.65
  control.adding_comparator: 38.76
  control.aligner: 73.5
  control.code_tracker: 26.07
  control.competitive_network: 44.18
  control.delay_line: 9.812
  control.dictionary: 100.3
  control.distance_network: 80.91
  control.input_gate: 16.89
  control.mcpn: 63.23
  control.place_comparator: 38.84
  control.place_tracker: 75.68
  control.set_comparator: 21.38
  control.stream: 54.39
  control.tapped_line: 36.02
  control.word_delay: 14.72
  divider: 1.534
  gate: 0.5968
  gate.candidates: 0.8197
  gate.lane: 0.2564
  gate.narrowing: 0.7145
  multiply: 1.563
  multiply.centres: 1.205
  multiply.products: 2.633
  multiply.squared differences: 1.389
  multiply.squares: 1.512
  ram_bank: 0
  ram_bit: 0.7807
  ram_choice: 0.9215
  ram_choice.blocks: 0.9788
  ram_choice.small: 0.8643
  ram_output: 0.7676
  ram_port: 1.455
  ram_word: 0.8637
  register: 1.331
  register.agreed: 1.443
  register.best: 1.415
  register.candidates: 2.574
  register.class counters: 1.164
  register.code: 0.6597
  register.code links: 0.6597
  register.codes: 0.5015
  register.command: 1.178
  register.constant remainders: 0.5887
  register.costs: 1.329
  register.delayed: 0.7435
  register.differences: 0.4841
  register.distances: 2.406
  register.engines: 0.852
  register.frame: 1.232
  register.gate: 1.001
  register.gearbox: 1.079
  register.group counters: 1.248
  register.group inputs: 1.106
  register.group scores: 1.23
  register.key: 0.9273
  register.links: 1.357
  register.mean: 1.363
  register.nearest: 1.196
  register.neurons: 0.975
  register.old row: 1.416
  register.pairs: 1.629
  register.patterns: 1.797
  register.phases: 1.902
  register.place count: 2.724
  register.place lists: 1.276
  register.places: 1.937
  register.quotients: 1.601
  register.remainders: 1.564
  register.reply: 0
  register.reply frame: 0.9524
  register.ring: 2.712
  register.ring pointers: 1.329
  register.search rows: 0.9444
  register.search states: 0.9603
  register.slot: 0.5751
  register.slots: 1.723
  register.stages: 0.8114
  register.stream words: 2.219
  register.sums: 1.401
  register.sweep: 2.07
  register.terms: 1.274
  register.ties: 0.404
  register.totals: 1.193
  register.upload: 1.249
  register.voted place: 1.945
  register.votes: 1.319
  register.window: 1.639
  register.word: 1.583
  select: 1.134
  select.agreement: 1.544
  select.chunks: 1.969
  select.counter: 0.7262
  select.cs or us: 2.912
  select.engines: 0.4916
  select.fetched: 0.1502
  select.frame: 0.1337
  select.inputs: 1.259
  select.insertion: 0.5941
  select.paths: 1.356
  select.totals: 0.8541
  select.voting lane: 0.824
flip_flops:
  control: 16.03
  control.adding_comparator: 15.97
  control.aligner: 22.55
  control.code_tracker: 19.87
  control.competitive_network: 15.75
  control.delay_line: 6.366
  control.dictionary: 29.4
  control.distance_network: 19.77
  control.input_gate: 11.12
  control.mcpn: 18.62
  control.place_comparator: 12.01
  control.place_tracker: 20.71
  control.set_comparator: 0
  control.stream: 23.19
  control.tapped_line: 16.65
  control.word_delay: 6.717
  ram_bank: 0
  ram_bit: 0.8735
  ram_choice: 8.974e-09
  ram_choice.blocks: 0
  ram_choice.small: 1.795e-08
  ram_output: 1.371
  ram_port: 0
  ram_word: 0.05303
  register: 1.118
  register.agreed: 1.273
  register.best: 1.599
  register.candidates: 1.669
  register.class counters: 1.063
  register.code: 0.7161
  register.code links: 0.7161
  register.codes: 1.171
  register.command: 0.8488
  register.constant remainders: 1.006
  register.costs: 1.132
  register.delayed: 1.007
  register.differences: 1.221
  register.distances: 0.8067
  register.engines: 0.5068
  register.frame: 0.967
  register.gate: 0.9953
  register.gearbox: 0.9921
  register.group counters: 1.063
  register.group inputs: 0.9136
  register.group scores: 1.012
  register.key: 0.926
  register.links: 0.5738
  register.mean: 1.255
  register.nearest: 1.006
  register.neurons: 0.831
  register.old row: 0.9561
  register.pairs: 1.068
  register.patterns: 1.537
  register.phases: 1.405
  register.place count: 1.199
  register.place lists: 1.252
  register.places: 1.345
  register.quotients: 1.053
  register.remainders: 2.146
  register.reply: 0
  register.reply frame: 1.536
  register.ring: 1.212
  register.ring pointers: 1.203
  register.search rows: 1.374
  register.search states: 0.7415
  register.slot: 1.12
  register.slots: 1.351
  register.stages: 1.042
  register.stream words: 1.607
  register.sums: 0.9957
  register.sweep: 1.075
  register.terms: 0.8673
  register.ties: 1.021
  register.totals: 1.1
  register.upload: 1.1
  register.voted place: 1.114
  register.votes: 1.875
  register.window: 1.191
  register.word: 1.354
