# A tracker without feedback that learns labels: it names the sequence that a fragment comes from, or declines.
parameters:
  networks: 1
  delays: 1..$networks
modules:
  line: {kind: delay_line, for_each: $delays, steps: $each}
  net: {kind: mcpn, for_each: $delays, places: true}
  vote: {kind: place_tracker, confidence: 2/3, window: 64, recovers: false}
connections:
  - cs -> line.in
  - line.out -> net.cs
  - us -> net.us
  - net.out -> vote.in
  - vote.out -> answer
