"""Each module has `measure(bench: Bench) -> Iterator[Row]`, and a docstring of one line."""
