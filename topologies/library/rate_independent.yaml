# The 1999 system with variable delays: a cue may hold each frame for any number of steps.
parameters:
  networks: 3
  delays: 1..$networks
  vigilance: 1  # for both the delay lines and the networks; lower it to learn from noisy frames
modules:
  gate: {kind: input_gate}
  line: {kind: variable_delay, for_each: $delays, steps: $each, vigilance: $vigilance}
  net: {kind: mcpn, for_each: $delays, vigilance: $vigilance}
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
