# Written by `tapline calibrate`.
family: cells
description: Oklahoma State University's 0.18 um standard cells
liberty: /usr/share/qflow/tech/osu018/osu018_stdcells.lib
tools: Yosys 0.23 (git sha1 7ce5011c24b), OpenSTA 2.0.17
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
  clock_pj: 0.2213
  flip_flop_switching_pj: 0.2559
  flip_flop_um2: 96
  gate_switching_pj: 0.005389
  leakage_pw: 1.858
  ram_access_pj: 0.2213
  ram_bit_um2: 6
  ram_edge_um2: 96
delay:
  base: 0.3869
  carry: 0.0744
  doubling: 0.4127
  gate: 0.1974
  path.address: 1.126
  path.constant divider: 0.5889
  path.control.adding_comparator: 1
  path.control.aligner: 1
  path.control.code_tracker: 0.9937
  path.control.competitive_network: 1
  path.control.delay_line: 0.9963
  path.control.dictionary: 1.539
  path.control.distance_network: 1
  path.control.input_gate: 1
  path.control.mcpn: 1
  path.control.place_comparator: 1.009
  path.control.place_tracker: 0.9944
  path.control.set_comparator: 1.001
  path.control.stream: 1
  path.control.tapped_line: 1
  path.control.word_delay: 1
  path.distance: 1.133
  path.divider: 1.303
  path.division: 0.9452
  path.equality: 1.157
  path.group score: 1.007
  path.multiply: 0.9371
  path.pair distance: 1.08
  path.ranking: 0.7392
  path.ring: 1.007
  path.sum: 1.2
  path.sweep: 0.8851
  path.threshold: 0.6691
  path.total: 1.456
  path.way in: 0.8109
  path.word distance: 1.009
logic:
  add: 146.1
  add.addresses: 123.5
  add.bit distances: 94.96
  add.bit sums: 160.3
  add.centring: 165
  add.constant divider: 94.51
  add.costs: 95.74
  add.differences: 75.95
  add.distances: 370.5
  add.division: 31.6
  add.group inputs: 145
  add.group scores: 144.5
  add.group votes: 144.7
  add.means: 195.2
  add.network votes: 176.1
  add.pixel count: 113.9
  add.ring pointers: 114.8
  add.slopes: 158.9
  add.sums: 151.7
  add.tallies: 163.2
  add.terms: 140.4
  add.threshold factors: 90.36
  add.totals: 154.9
  add.votes: 142.6
  add.widened distances: 227.4
  compare: 14.13
  compare.cheapest: 11.94
  compare.equality: 24.27
  compare.group scores: 13.84
  compare.keys: 20.25
  compare.nearest: 13.56
  compare.ranking: 13.72
  compare.ring: 18.01
  compare.thresholds: 0
  compare.ties: 9.862
  compare.totals: 17.15
  compare.upload: 13.76
  control: 3341
  control.adding_comparator: 3185
  control.aligner: 4169
  control.code_tracker: 3281
  control.competitive_network: 3303
  control.delay_line: 1083
  control.dictionary: 4420
  control.distance_network: 3080
  control.input_gate: 2059
  control.mcpn: 3225
  control.place_comparator: 3361
  control.place_tracker: 3784
  control.set_comparator: 3763
  control.stream: 5033
  control.tapped_line: 2973
  control.word_delay: 1106
  divider: 223.7
  gate: 74.39
  gate.candidates: 71.56
  gate.lane: 29.09
  gate.narrowing: 122.5
  multiply: 149.2
  multiply.centres: 147.9
  multiply.products: 195.6
  multiply.squared differences: 95.45
  multiply.squares: 169.3
  ram_port: 5.7
  register: 200.8
  register.agreed: 202.2
  register.best: 258.6
  register.candidates: 260.7
  register.class counters: 180.2
  register.code: 214.7
  register.code links: 214.7
  register.codes: 245.4
  register.command: 133.1
  register.constant remainders: 138.1
  register.costs: 247.4
  register.delayed: 139.2
  register.differences: 177.6
  register.distances: 202.2
  register.engines: 76.93
  register.frame: 175.2
  register.gate: 194.3
  register.gearbox: 174.8
  register.group counters: 196.4
  register.group inputs: 181
  register.group scores: 190.8
  register.key: 158.1
  register.links: 243.9
  register.mean: 223
  register.nearest: 178.9
  register.neurons: 187.5
  register.old row: 199.3
  register.pairs: 236.8
  register.patterns: 247.6
  register.phases: 217.4
  register.place count: 261.9
  register.place lists: 254.4
  register.places: 185.8
  register.quotients: 168.8
  register.remainders: 304.4
  register.reply: 0
  register.reply frame: 264.5
  register.ring: 323.2
  register.ring pointers: 149.7
  register.search rows: 402
  register.search states: 1.919
  register.slot: 68.15
  register.slots: 150.3
  register.stages: 99.97
  register.stream words: 304.4
  register.sums: 197.9
  register.sweep: 253.8
  register.terms: 194
  register.ties: 60.03
  register.totals: 216
  register.upload: 201.2
  register.voted place: 232.3
  register.votes: 214.3
  register.window: 233.8
  register.word: 283.1
  select: 67.68
  select.agreement: 46.91
  select.chunks: 82.74
  select.counter: 45.96
  select.cs or us: 142.6
  select.engines: 84.23
  select.fetched: 64.78
  select.frame: 26
  select.inputs: 48
  select.insertion: 40.81
  select.paths: 77.21
  select.totals: 65.16
  select.voting lane: 53.91
flip_flops:
  control: 20.69
  control.adding_comparator: 20.81
  control.aligner: 31.84
  control.code_tracker: 23.5
  control.competitive_network: 20.34
  control.delay_line: 6.218
  control.dictionary: 33.14
  control.distance_network: 32.43
  control.input_gate: 11.16
  control.mcpn: 16.31
  control.place_comparator: 18.81
  control.place_tracker: 29.7
  control.set_comparator: 18.51
  control.stream: 24.33
  control.tapped_line: 20.5
  control.word_delay: 8.472
  ram_port: 0
  register: 1.057
  register.agreed: 1.137
  register.best: 1.548
  register.candidates: 1.006
  register.class counters: 1.099
  register.code: 0.7909
  register.code links: 0.7909
  register.codes: 1.055
  register.command: 0.8509
  register.constant remainders: 0.8546
  register.costs: 1.138
  register.delayed: 1.013
  register.differences: 1.176
  register.distances: 0.8112
  register.engines: 0.5043
  register.frame: 0.9867
  register.gate: 0.9943
  register.gearbox: 1.019
  register.group counters: 1.012
  register.group inputs: 0.9086
  register.group scores: 0.9807
  register.key: 0.8818
  register.links: 0.6525
  register.mean: 1.014
  register.nearest: 1.015
  register.neurons: 0.8127
  register.old row: 1.04
  register.pairs: 1.101
  register.patterns: 1.409
  register.phases: 1.181
  register.place count: 1.065
  register.place lists: 1.241
  register.places: 1.234
  register.quotients: 1.115
  register.remainders: 2.092
  register.reply: 0
  register.reply frame: 1.511
  register.ring: 1.197
  register.ring pointers: 1.043
  register.search rows: 1.393
  register.search states: 0.7326
  register.slot: 1.053
  register.slots: 1.146
  register.stages: 1.015
  register.stream words: 1.477
  register.sums: 1.014
  register.sweep: 1.089
  register.terms: 0.8541
  register.ties: 0.9775
  register.totals: 1.021
  register.upload: 1.054
  register.voted place: 0.99
  register.votes: 1.081
  register.window: 1.133
  register.word: 1.179
