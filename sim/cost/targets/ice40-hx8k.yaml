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
  base: 4.511
  carry: 0.09793
  gate: 1.664
  path.control.code_tracker: 1.891
  path.control.delay_line: 0.8353
  path.control.dictionary: 0.8516
  path.control.input_gate: 0.834
  path.control.mcpn: 0.834
  path.control.place_comparator: 0.8899
  path.control.place_tracker: 1.747
  path.control.set_comparator: 0.8502
  path.control.stream: 0.8353
  path.divider: 1
  path.multiply: 1
  path.ram: 0.8692
  spread: 0.02083
logic:
  add: 3.845
  add.distances: 3.818
  add.sums: 3.845
  add.votes: 3.873
  compare: 0
  compare.equality: 0
  compare.keys: 0
  control: 24.18
  control.code_tracker: 21.73
  control.delay_line: 14.38
  control.dictionary: 26.53
  control.input_gate: 16.92
  control.mcpn: 30.93
  control.place_comparator: 25.08
  control.place_tracker: 26.47
  control.set_comparator: 21.17
  control.stream: 34.44
  divider: 1.917
  multiply: 0.3546
  multiply.centres: 0.3546
  multiply.squares: 0.3546
  ram_bit: 0.9688
  ram_choice: 0.228
  ram_choice.small: 0.228
  ram_output: 0.788
  ram_port: 3.589
  ram_word: 1.273
  register: 1.482
  register.answer: 1.627
  register.code: 2.245
  register.codes: 1.762
  register.command: 1.33
  register.cs: 1.548
  register.distances: 1.303
  register.gearbox: 1.231
  register.in: 1.453
  register.links: 1.894
  register.out: 1.011
  register.phases: 1.419
  register.places: 1.255
  register.quotients: 1.482
  register.remainders: 1.482
  register.reply: 1.983
  register.reply frame: 0.9686
  register.rows: 1.206
  register.scores: 1.482
  register.search: 1.435
  register.stream words: 1.113
  register.sweep: 1.444
  register.us: 1.93
  select: 4.251
  select.agreement: 3.251
  select.chunks: 2.758
  select.counter: 4.772
  select.cs or us: 5.614
  select.inputs: 4.861
flip_flops:
  control: 10.43
  control.code_tracker: 9.392
  control.delay_line: 7.143
  control.dictionary: 11.08
  control.input_gate: 10.65
  control.mcpn: 10.78
  control.place_comparator: 11.4
  control.place_tracker: 11.04
  control.set_comparator: 10.38
  control.stream: 12.04
  ram_bit: 0.3908
  ram_choice: 0.0002334
  ram_choice.small: 0.0002334
  ram_output: 2.621
  ram_port: 0.4606
  ram_word: 0
  register: 1.395
  register.answer: 0.9567
  register.code: 1.663
  register.codes: 1.622
  register.command: 1.077
  register.cs: 1.153
  register.distances: 2.411
  register.gearbox: 1.442
  register.in: 1.449
  register.links: 1.48
  register.out: 1.022
  register.phases: 1.406
  register.places: 1.245
  register.quotients: 1.518
  register.remainders: 1.5
  register.reply: 1.715
  register.reply frame: 0.9771
  register.rows: 1.373
  register.scores: 1.506
  register.search: 1.712
  register.stream words: 1.164
  register.sweep: 1.004
  register.us: 1.287
