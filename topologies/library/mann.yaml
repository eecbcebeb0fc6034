# Wang (1999): each multi-associative network recalls a set of frames, and the comparator finds the one in common.
parameters:
  networks: 3
  delays: 1..$networks
modules:
  gate: {kind: input_gate}
  line: {kind: delay_line, for_each: $delays, steps: $each}
  net: {kind: mcpn, for_each: $delays}
  vote: {kind: set_comparator, confidence: 2/3}
connections:
  - cs -> gate.external
  - gate.out -> line.in
  - line.out -> net.cs
  - us -> net.us
  - net.out -> vote.in
  - vote.out -> gate.feedback
  - gate.out -> out
  - vote.out -> answer
search: {accuracy: {networks: 1..8}, analyze: true}
