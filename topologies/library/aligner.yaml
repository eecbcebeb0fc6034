# For recorded signals: it classifies, forecasts and recalls inputs that only resemble the data it has learned.
modules:
  align: {kind: aligner}
connections:
  - cs -> align.cs
  - us -> align.us
  - align.out -> out
  - align.answer -> answer
search: {}
