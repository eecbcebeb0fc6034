# A single network that learns several answers to one letter, and lists them one at a time.
topology: associator
patterns: letters
us_patterns: {random: {size: 8x8, active: 12}}
script:
  - {learn: BBBCC, us: [banana, yellow, fruit, car, red]}
  - {list: B, noise: 0.05, expect: [banana, yellow, fruit]}
  - {list: B, first: 2, expect: [banana, yellow]}  # stops after the second answer
  - {list: C, noise: 0.05, expect: [car, red]}
