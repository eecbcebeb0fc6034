# Four different kinds of network vote in one system. Run it with --explain to see each one's answers.
topology:
  modules:
    gate: {kind: input_gate}
    line: {kind: delay_line, for_each: 1..4, steps: $each}
    net: {kind: mcpn}
    patches: {kind: dystal}
    perceptron: {kind: backprop, hidden: 32, epochs: 200}
    attractor: {kind: hopfield}
    vote: {kind: set_comparator, confidence: 2/3}
  connections:
    - cs -> gate.external
    - gate.out -> line.in
    - line_1.out -> net.cs
    - line_2.out -> patches.cs
    - line_3.out -> perceptron.cs
    - line_4.out -> attractor.cs
    - us -> net.us, patches.us, perceptron.us, attractor.us
    - net.out, patches.out, perceptron.out, attractor.out -> vote.in
    - vote.out -> gate.feedback
    - gate.out -> out
    - vote.out -> answer
script:
  - {learn: ABCDEFGHI, cyclic: true}
  - {learn: I23456, cyclic: true}
  - {recall: FGHI, noise: 0.02, steps: 9, expect: ABCDEFGHI}
  - {recall: 456I, noise: 0.02, steps: 6, expect: 23456I}
