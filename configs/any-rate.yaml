# Variable delays recall a sequence from a noisy cue whose frames are each held for 1 to 5 steps.
topology: rate_independent
script:
  - {learn: ABCDEFGHI, cyclic: true}
  - {learn: I23456, cyclic: true}
  - learn: STOOL
  - {recall: GHI, hold: 1..5, noise: 0.05, steps: 9, expect: ABCDEFGHI}
  - {recall: 56I, hold: 1..5, noise: 0.05, steps: 6, expect: 23456I}
  - {recall: ST, hold: 1..5, noise: 0.05, expect: OOL, expect_stop: end}  # both Os come out
