# Wang (1999), Tables I to III: in REFEREE, it takes three frames to determine the next. Run it with --explain.
topology: mann
script:
  - {learn: REFEREE, end: open}
  - {recall: ERE, steps: 1, expect: E}
  - {recall: RE, expect: [], expect_stop: ambiguous}
