# One network recalls sequences of any degree: the comparator counts how well each place fits all frames so far.
parameters:
  networks: 1
  delays: 1..$networks
modules:
  gate: {kind: input_gate}
  line: {kind: delay_line, for_each: $delays, steps: $each}
  net: {kind: mcpn, for_each: $delays, places: true}
  vote: {kind: place_tracker, confidence: 2/3}
connections:
  - cs -> gate.external
  - gate.out -> line.in
  - line.out -> net.cs
  - us -> net.us
  - net.out -> vote.in
  - vote.out -> gate.feedback
  - gate.out -> out
  - vote.out -> answer
search: {}
