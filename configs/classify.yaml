# Name the stored sequence that a noisy fragment comes from, or decline.
topology: classifier
script:
  - {learn: ABCDEFGHI, cyclic: true, label: alphabet}
  - {learn: I23456, cyclic: true, label: digits}
  - {learn: JKLJMNJOP, cyclic: true, label: detours}
  - {classify: CDE, noise: 0.05, expect: alphabet}
  - {classify: 6I2, noise: 0.05, expect: digits}
  - {classify: [J, null, N, J], noise: 0.05, expect: detours}
  - {classify: JKXJM, noise: 0.05, expect: detours}  # four frames of five fit
  - {classify: I, noise: 0.05, expect: null}  # it is in two sequences
  - {classify: DCB, noise: 0.05, expect: null}  # order matters
