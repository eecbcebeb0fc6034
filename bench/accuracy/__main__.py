"""Runs the parts of the accuracy benchmark and prints their figures."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.accuracy import labelled, listening, recogniser, speed, streams, tally
from bench.accuracy.trial import Figure, Trial
from bench.harness import ROOT, Bench, BenchError, cpu_seconds
from bench.rows import line, table

PARTS: dict[str, Callable[[Trial], Iterator[Figure]]] = {
    "labels": labelled.accuracy,
    "unknown": labelled.unknown_classes,
    "taxi": streams.taxi,
    "text": streams.text,
    "films": streams.films,
    "speed": speed.against_dtw,
    "ice40": recogniser.on_ice40,
    "tally": tally.archives,
    "tally-digits": tally.spoken_digits,
    "tally-ice40": tally.on_up5k,
    "tally-speed": tally.against_minirocket,
    "tally-growth": tally.growth,
    "words": listening.words,
    "gestures": listening.gestures,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.accuracy",
        description="Measure tapline on recordings. The exit status is 1 if a target is missed, "
        "and 3 if a part fails to run.",
    )
    parser.add_argument("data", type=Path, metavar="FOLDER", help="the data; docs/figures.md has its layout")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--aeon", type=Path, metavar="PYTHON", help="a Python that has aeon")
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/bin/tapline")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    for name in set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {name}; there are {', '.join(PARTS)}")
    arguments.parts = arguments.parts or list(PARTS)
    return arguments


def main() -> int:
    arguments = parse_arguments()
    figures: list[Figure] = []
    failed = False
    for name in arguments.parts:
        print(f"{name}: {PARTS[name].__doc__}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="tapline-accuracy-") as folder:
            bench = Bench(arguments.program.resolve(), Path(folder), cpu_seconds)
            try:
                for figure in PARTS[name](Trial(bench, arguments.data.resolve(), arguments.aeon)):
                    print(" ", line(figure.cells()), file=sys.stderr)
                    figures.append(figure)
            except (BenchError, OSError) as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                failed = True
    print(table(["figure", "tapline", "baseline", "target"], [figure.cells() for figure in figures]))
    return 3 if failed else int(not all(figure.met for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
