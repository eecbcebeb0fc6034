# Wang (1999), Fig. 5: three sequences that share frames, replayed from noisy cues.
# The paper draws 1 and I alike, so I stands for both.
topology: mann
patterns: letters
script:
  - {learn: ABCDEFGHI, cyclic: true}
  - {learn: I23456, cyclic: true}
  - {learn: JKLJMNJOP, cyclic: true}
  - {recall: A, noise: 0.05, steps: 9, expect: BCDEFGHIA}
  - {recall: I, noise: 0.05, expect: [], expect_stop: ambiguous}  # I is in two sequences
  - {recall: 56I, noise: 0.05, steps: 6, expect: 23456I}
  - {recall: GHI, noise: 0.05, steps: 9, expect: ABCDEFGHI}
  - {recall: D, noise: 0.05, steps: 9, expect: EFGHIABCD}
  - {recall: DCB, noise: 0.05, expect: [], expect_stop: unknown}  # the three networks disagree: C, E and G
  - {recall: [2, null, null, 5], noise: 0.05, steps: 6, expect: 6I2345}
  - {recall: [5, null, I], noise: 0.05, steps: 6, expect: 23456I}
  - {recall: M, noise: 0.05, steps: 9, expect: NJOPJKLJM}
