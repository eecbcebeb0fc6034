# A text that repeats its own phrases, recalled from every position: the base of sweep-networks.
topology: mann
patterns: letters
script:
  - learn: HOWMUCHWOODWOULDAWOODCHUCKCHUCKIFAWOODCHUCKCOULDCHUCKWOOD
    cyclic: true
  - evaluate: all
    cue_length: 12
