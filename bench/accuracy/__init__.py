"""The aligner on public recordings, against baselines that it computes. docs/figures.md gives the methods."""
