# A sweep that finds the smallest set of networks and delays that recalls a tongue twister from noisy cues.
base: tongue-twister.yaml
vary:
  one_of:
    - networks: 1..12
    - delays: [[1, 2, 5], [1, 5, 12], [1, 2, 5, 12], [1, 2, 5, 8, 12]]
  noise: [0, 0.24]
  seed: 1..5
accuracy: 85%
