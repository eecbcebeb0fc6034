# Dystal never sees a clean frame, yet recalls clean ones: each patch is the running average of its presentations.
topology: dystal
set: {net.vigilance: 0.6}
script:
  - {learn: ABCDEFGHI, cyclic: true, noise: 0.05}
  - {recall: GHI, noise: 0.05, steps: 3}  # too noisy to be named
  - {learn: ABCDEFGHI, cyclic: true, noise: 0.05, presentations: 14}
  - {recall: GHI, noise: 0.05, steps: 9, expect: ABCDEFGHI}
