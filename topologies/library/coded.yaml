# A dictionary holds each frame once, and the core (mann, tagged or tracker) works on its short codes.
parameters:
  core: mann
  networks: 3
  delays: 1..$networks
topologies:
  # On codes, a tracker stores all the learned codes itself and needs no network.
  tracker:
    parameters: {networks: 1, delays: [1]}
    modules:
      gate: {kind: input_gate}
      line: {kind: delay_line}
      vote: {kind: code_tracker, confidence: 2/3}
    connections:
      - cs -> gate.external
      - gate.out -> line.in
      - line.out -> vote.cs
      - us -> vote.us
      - vote.out -> gate.feedback
      - gate.out -> out
      - vote.out -> answer
modules:
  dictionary: {kind: dictionary}
  core: {topology: $core, networks: $networks, delays: $delays}
connections:
  - cs -> dictionary.cs
  - us -> dictionary.us
  - dictionary.cs_code -> core.cs
  - dictionary.us_code -> core.us
  - core.out -> dictionary.out_code
  - core.answer -> dictionary.answer_code
  - dictionary.out -> out
  - dictionary.answer -> answer
search: {method: {core: [mann, tagged, tracker]}, accuracy: {networks: 1..8}, analyze: true}
