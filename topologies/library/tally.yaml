# For labelled recordings: networks look at windows of several lengths, and a comparator adds up their votes.
parameters:
  networks: 4
  delays: fit * $networks
modules:
  line: {kind: tapped_line, for_each: $delays, delay: $each}
  net: {kind: competitive_network, for_each: $delays}
  vote: {kind: adding_comparator}
connections:
  - cs -> line.in
  - line.out -> net.in
  - net.out -> vote.in
  - us -> vote.us
  - vote.out -> answer
search: {accuracy: {networks: [1, 2, 4, 8]}}
