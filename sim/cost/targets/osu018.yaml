# Written by `tapline calibrate`.
family: cells
description: Oklahoma State University's 0.18 um standard cells
liberty: /usr/share/qflow/tech/osu018/osu018_stdcells.lib
tools: Yosys 0.23 (git sha1 7ce5011c24b), OpenSTA 2.0.17
kinds:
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
  clock_pj: 0.2214
  flip_flop_switching_pj: 0.2534
  flip_flop_um2: 96
  gate_switching_pj: 0.005446
  leakage_pw: 1.845
  ram_access_pj: 0.2214
  ram_bit_um2: 6
  ram_edge_um2: 96
delay:
  base: 0.5285
  carry: 0.05977
  gate: 0.3889
  path.control.code_tracker: 1.361
  path.control.delay_line: 0.8943
  path.control.dictionary: 0.9283
  path.control.input_gate: 0.8933
  path.control.mcpn: 0.8915
  path.control.place_comparator: 0.9861
  path.control.place_tracker: 1.337
  path.control.set_comparator: 0.8942
  path.control.stream: 0.8797
  path.divider: 1
  path.multiply: 1
  spread: 0.3795
logic:
  add: 395.1
  add.distances: 399
  add.sums: 395.1
  add.votes: 391.3
  compare: 0.7378
  compare.equality: 1.476
  compare.keys: 0
  control: 1832
  control.code_tracker: 1680
  control.delay_line: 1298
  control.dictionary: 2006
  control.input_gate: 1924
  control.mcpn: 1931
  control.place_comparator: 1768
  control.place_tracker: 1976
  control.set_comparator: 1954
  control.stream: 1955
  divider: 265.3
  multiply: 45.78
  multiply.centres: 45.78
  multiply.squares: 45.78
  ram_port: 260.1
  register: 226.4
  register.answer: 247.3
  register.code: 308.2
  register.codes: 313.4
  register.command: 207
  register.cs: 217.9
  register.distances: 179
  register.gearbox: 172.7
  register.in: 183.5
  register.links: 249.8
  register.out: 205.5
  register.phases: 212.9
  register.places: 176.6
  register.quotients: 226.4
  register.remainders: 226.4
  register.reply: 249.6
  register.reply frame: 166.1
  register.rows: 269.5
  register.scores: 226.4
  register.search: 284.8
  register.stream words: 179
  register.sweep: 219.1
  register.us: 258.8
  select: 164
  select.agreement: 144
  select.chunks: 130.8
  select.counter: 148.8
  select.cs or us: 204.7
  select.inputs: 191.7
flip_flops:
  control: 10.88
  control.code_tracker: 9.734
  control.delay_line: 8.737
  control.dictionary: 11.37
  control.input_gate: 10.82
  control.mcpn: 11.25
  control.place_comparator: 11.1
  control.place_tracker: 12.49
  control.set_comparator: 10.95
  control.stream: 11.47
  ram_port: 0.4764
  register: 1.391
  register.answer: 1.16
  register.code: 1.692
  register.codes: 1.477
  register.command: 1.102
  register.cs: 0.9269
  register.distances: 2.185
  register.gearbox: 1.196
  register.in: 1.408
  register.links: 1.487
  register.out: 1.014
  register.phases: 1.342
  register.places: 0.9838
  register.quotients: 1.499
  register.remainders: 1.483
  register.reply: 1.514
  register.reply frame: 0.9975
  register.rows: 1.419
  register.scores: 1.489
  register.search: 2.142
  register.stream words: 1.197
  register.sweep: 1.818
  register.us: 1.077
