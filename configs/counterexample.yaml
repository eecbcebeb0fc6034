# Degree 2, yet two of the 1999 networks cannot recall it. Two tagged ones can: compare --set topology=mann.
topology: tagged
set: {networks: 2}
script:
  - learn: ABYACXDBX
  - {recall: AB, expect: YACXDBX, expect_stop: end}
