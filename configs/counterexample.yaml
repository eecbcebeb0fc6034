# Two frames always determine the next, yet two networks of the 1999 design fail. Try --set topology=mann.
topology: tagged
set: {networks: 2}
script:
  - learn: ABYACXDBX
  - {recall: AB, expect: YACXDBX, expect_stop: end}
