# A tracker tells apart two sentences that share a long run of frames, despite noise and gaps.
topology: tracker
script:
  - learn: 1THEQUICKBROWNFOX
  - learn: 2THEQUICKBROWNBEAR
  - {recall: 1, noise: 0.05, expect: THEQUICKBROWNFOX, expect_stop: end}
  - {recall: [2, null, null, E], noise: 0.05, expect: QUICKBROWNBEAR, expect_stop: end}
  - {recall: QUI, noise: 0.05, expect: CKBROWN, expect_stop: ambiguous}  # this cue fits both sentences
