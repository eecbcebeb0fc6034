# For recorded signals: it classifies, forecasts and recalls what is only like the data that it has learned.
modules:
  align: {kind: aligner}
connections:
  - cs -> align.cs
  - us -> align.us
  - align.out -> out
  - align.answer -> answer
