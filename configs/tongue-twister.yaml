# Recalls a text that repeats its own phrases, from every position. sweep-networks varies this config.
topology: mann
patterns: letters
script:
  - learn: HOWMUCHWOODWOULDAWOODCHUCKCHUCKIFAWOODCHUCKCOULDCHUCKWOOD
    cyclic: true
  - evaluate: all
    cue_length: 12
