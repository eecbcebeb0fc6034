# Wang (1999), Tables I to III: REFEREE needs three frames of context. Run it with --explain.
topology: mann
script:
  - {learn: REFEREE, end: open}
  - {recall: ERE, steps: 1, expect: E}
  - {recall: RE, expect: [], expect_stop: ambiguous}
