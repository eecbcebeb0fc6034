# One MCPN by itself: it pairs each CS with the US of the same step, and `list` reads out a cue's association set.
modules:
  net: {kind: mcpn}
connections:
  - cs -> net.cs
  - us -> net.us
  - net.out -> sets
