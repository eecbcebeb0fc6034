# For raw sound: a filter bank, then a core that listens for the learned words. `core` is tally or aligner.
parameters:
  core: tally
  false_alarms_per_hour: 1
modules:
  bank: {kind: filter_bank}
  core: {topology: $core, detect: 1, false_alarms_per_hour: $false_alarms_per_hour}
connections:
  - cs -> bank.in
  - bank.out -> core.cs
  - us -> core.us
  - core.answer -> answer
