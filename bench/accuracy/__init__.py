"""The aligner on public recordings, against baselines that it computes. docs/aligner.md gives the methods."""
