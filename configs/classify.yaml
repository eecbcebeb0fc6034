# Names the learned sequence that a noisy fragment comes from, or declines to answer.
topology: classifier
script:
  - {learn: ABCDEFGHI, cyclic: true, label: alphabet}
  - {learn: I23456, cyclic: true, label: digits}
  - {learn: JKLJMNJOP, cyclic: true, label: detours}
  - {classify: CDE, noise: 0.05, expect: alphabet}
  - {classify: 6I2, noise: 0.05, expect: digits}
  - {classify: [J, null, N, J], noise: 0.05, expect: detours}
  - {classify: JKXJM, noise: 0.05, expect: detours}  # X is wrong, but the other four frames fit
  - {classify: I, noise: 0.05, expect: null}  # declined: I is in two sequences
  - {classify: DCB, noise: 0.05, expect: null}  # declined: the order is wrong
