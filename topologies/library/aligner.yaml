# For recorded signals: it classifies, forecasts and recalls inputs that only resemble the data it has learned.
parameters:
  networks: 1
  detect: 0
  comparator: {if: $detect, then: spotter, else: aligner}
  false_alarms_per_hour: 1
modules:
  line: {kind: word_delay}
  net: {kind: distance_network, for_each: 1..$networks}
  align: {kind: $comparator}
  detector: {if: $detect, kind: detector, false_alarms_per_hour: $false_alarms_per_hour}
connections:
  - cs -> align.cs
  - us -> align.us
  - align.shown -> line.in
  - line.out -> net.cs
  - net.out -> align.in
  - if: $detect
    then: [align.out -> detector.in, detector.out -> answer]
    else: [align.out -> out, align.answer -> answer]
search: {speed: {networks: [1, 2, 4, 8, 16, 32, 64]}}
