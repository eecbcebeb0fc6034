# A sweep that draws accuracy against area on spoken words, with a curve for each number of networks.
base: alphabet.yaml
vary:
  networks: [1, 2, 4]
  net.groups: [2, 4, 8, 16, 32, 64]
  seed: 1..5
curves: networks
accuracy: 90%
