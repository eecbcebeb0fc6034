"""Runs the cases in bench/cases and prints their tables."""

import argparse
import importlib
import pkgutil
import sys
import tempfile
import time
from pathlib import Path

from bench import cases
from bench.harness import ROOT, Bench, BenchError, cpu_seconds
from bench.rows import Row, line, tables


def parse_arguments() -> argparse.Namespace:
    known = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Time tapline against its peers. The exit status is 1 if a target is missed, "
        "and 3 if a case fails to run.",
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(known)} (default: all)")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, which suits a busy machine")
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/bin/tapline")
    arguments = parser.parse_args()
    for name in set(arguments.cases) - set(known):
        parser.error(f"no case is called {name}; there are {', '.join(known)}")
    arguments.cases = arguments.cases or known
    return arguments


def main() -> int:
    arguments = parse_arguments()
    clock = cpu_seconds if arguments.cpu else time.perf_counter
    rows: list[Row] = []
    failed = False
    for name in arguments.cases:
        case = importlib.import_module(f"bench.cases.{name}")
        print(f"{name}: {case.__doc__}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="tapline-bench-") as folder:
            try:
                for row in case.measure(Bench(arguments.program.resolve(), Path(folder), clock)):
                    print(" ", line(row.cells()), file=sys.stderr)
                    rows.append(row)
            except (BenchError, OSError) as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                failed = True
    print(tables(rows))
    return 3 if failed else int(any(row.met is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
