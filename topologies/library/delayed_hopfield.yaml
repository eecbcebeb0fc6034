# A baseline after Kleinfeld, and Sompolinsky and Kanter: delayed synapses push a Hopfield network to its next state.
parameters:
  networks: 1
  delays: 1..$networks
modules:
  gate: {kind: input_gate}
  line: {kind: delay_line, for_each: $delays, steps: $each}
  net: {kind: hebbian, for_each: $delays}
  vote: {kind: attractor_comparator}
connections:
  - cs -> gate.external
  - gate.out -> line.in
  - line.out -> net.cs
  - us -> net.us
  - net.out -> vote.in
  - vote.out -> gate.feedback
  - gate.out -> out
  - vote.out -> answer
