# The platform takes its device's design from this config, and its CPU plays the script.
topology: mann
word_bits: 32
script:
  - learn: MAGNETIC
  - {learn: "12345", cyclic: true}
  - recall: MAG
  - {recall: "451", steps: 7}
  - predict: MAGNET
