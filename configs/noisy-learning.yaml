# Dystal sees only noisy frames, yet recalls clean ones, because it averages the copies of each frame.
topology: dystal
set: {net.vigilance: 0.6}
script:
  - {learn: ABCDEFGHI, cyclic: true, noise: 0.05}
  - {recall: GHI, noise: 0.05, steps: 3}  # after one presentation, the output is still too noisy to name
  - {learn: ABCDEFGHI, cyclic: true, noise: 0.05, presentations: 14}
  - {recall: GHI, noise: 0.05, steps: 9, expect: ABCDEFGHI}
