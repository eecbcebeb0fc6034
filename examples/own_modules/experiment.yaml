# Two sequences that share the frame I. Noise of 5% inverts 6 pixels, which is within the networks' radius.
topology: topology.yaml
script:
  - {learn: ABCDEFGHI, cyclic: true}
  - {learn: I23456, cyclic: true}
  - {recall: GHI, noise: 0.05, steps: 4, expect: ABCD}
  - {recall: 56I, noise: 0.05, steps: 4, expect: 2345}
