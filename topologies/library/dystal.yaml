# Wang and Alkon (1995): each Dystal network recalls one frame, and the comparator averages those that agree.
parameters:
  networks: 3
  delays: 1..$networks
modules:
  gate: {kind: input_gate}
  line: {kind: delay_line, for_each: $delays, steps: $each}
  net: {kind: dystal, for_each: $delays}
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
