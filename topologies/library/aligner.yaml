# For recorded signals: it classifies, forecasts and recalls inputs that only resemble the data it has learned.
parameters:
  networks: 1
modules:
  line: {kind: word_delay}
  net: {kind: distance_network, for_each: 1..$networks}
  align: {kind: aligner}
connections:
  - cs -> align.cs
  - us -> align.us
  - align.shown -> line.in
  - line.out -> net.cs
  - net.out -> align.in
  - align.out -> out
  - align.answer -> answer
search: {speed: {networks: [1, 2, 4, 8, 16, 32, 64]}}
