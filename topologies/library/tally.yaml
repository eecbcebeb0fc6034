# For labelled recordings: networks look at windows of several lengths, and a comparator adds up their votes.
# With `detect`, it adds up the last frames of an endless stream, and a detector gives the events.
parameters:
  detect: 0
  false_alarms_per_hour: 1
  networks: {if: $detect, then: 1, else: 4}
  groups: {if: $detect, then: 48, else: 16}
  delays: fit * $networks
  comparator: {if: $detect, then: window_comparator, else: adding_comparator}
modules:
  line: {kind: tapped_line, for_each: $delays, delay: $each}
  net: {kind: competitive_network, for_each: $delays, groups: $groups}
  vote: {kind: $comparator}
  detector: {if: $detect, kind: detector, false_alarms_per_hour: $false_alarms_per_hour}
connections:
  - cs -> line.in
  - line.out -> net.in
  - net.out -> vote.in
  - us -> vote.us
  - if: $detect
    then: [vote.out -> detector.in, detector.out -> answer]
    else: vote.out -> answer
search: {accuracy: {networks: [1, 2, 4, 8]}}
