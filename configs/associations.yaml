# One MCPN by itself: an 11x11 letter recalls a set of 64-pixel codes, one at a time.
topology: associator
patterns: letters
us_patterns: {random: {size: 8x8, active: 12}}
script:
  - {learn: BBBCC, us: [banana, yellow, fruit, car, red]}
  - {list: B, noise: 0.05, expect: [banana, yellow, fruit]}
  - {list: B, first: 2, expect: [banana, yellow]}  # fixates on the second
  - {list: C, noise: 0.05, expect: [car, red]}
