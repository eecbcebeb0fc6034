# The 1999 system with Hamming networks, and a long wire from the comparator back to the gate.
parameters:
  networks: 3
  delays: 1..$networks
modules:
  gate: {kind: input_gate}
  line: {kind: delay_line, for_each: $delays, steps: $each}
  net: {kind: hamming, for_each: $delays}
  vote: {kind: set_comparator, confidence: 2/3}
  link: {kind: long_wire}
connections:
  - cs -> gate.external
  - gate.out -> line.in
  - line.out -> net.cs
  - us -> net.us
  - net.out -> vote.in
  - vote.out -> link.in
  - link.out -> gate.feedback, answer
  - gate.out -> out
