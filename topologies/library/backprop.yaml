# The 1995 system with perceptrons, trained by back-propagation.
parameters:
  networks: 3
  delays: 1..$networks
modules:
  gate: {kind: input_gate}
  line: {kind: delay_line, for_each: $delays, steps: $each}
  net: {kind: backprop, for_each: $delays}
  vote: {kind: average_comparator, confidence: 2/3}
connections:
  - cs -> gate.external
  - gate.out -> line.in
  - line.out -> net.cs
  - us -> net.us
  - net.out -> vote.in
  - vote.out -> gate.feedback
  - gate.out -> out
  - vote.out -> answer
