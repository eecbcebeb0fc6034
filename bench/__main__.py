"""Runs the cases in bench/cases and prints their tables."""

import argparse
import importlib
import pkgutil
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import cases
from bench.harness import ROOT, Bench, BenchError, cpu_seconds
from bench.rows import Ratio, Row, line, tables

PAGE = ROOT / "docs/figures.md"
# The cases that have rows in the page's table, in its order.
PAGE_CASES = ["predict", "vigilance", "topologies", "dystal", "verilator", "recall", "startup"]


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
    parser.add_argument(
        "--against",
        type=Path,
        metavar="PROGRAM",
        help="another build of tapline, for `predict` to compare with",
    )
    parser.add_argument(
        "--page", action="store_true", help="run the cases of docs/figures.md, and rewrite its table"
    )
    arguments = parser.parse_args()
    if arguments.page and (arguments.cases or arguments.against):
        parser.error("--page takes no cases, and no --against")
    for program in (arguments.program, arguments.against):
        if program and not program.is_file():
            parser.error(f"there is no program {program}")
    for name in set(arguments.cases) - set(known):
        parser.error(f"no case is called {name}; there are {', '.join(known)}")
    arguments.cases = PAGE_CASES if arguments.page else arguments.cases or known
    return arguments


def rewrite_page(rows: list[Row]) -> None:
    table = tables([row for row in rows if isinstance(row, Ratio) and row.on_page])
    before, after = re.split(
        r"(?s)(?<=<!-- speed -->).*(?=<!-- /speed -->)", PAGE.read_text(encoding="utf-8")
    )
    draft = PAGE.with_suffix(".partial")
    draft.write_text(f"{before}\n\n{table}\n\n{after}", encoding="utf-8")
    draft.replace(PAGE)


def main() -> int:
    arguments = parse_arguments()
    clock = cpu_seconds if arguments.cpu else time.perf_counter
    other_build = arguments.against and arguments.against.resolve()
    rows: list[Row] = []
    failed = False
    for name in arguments.cases:
        case = importlib.import_module(f"bench.cases.{name}")
        print(f"{name}: {case.__doc__}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="tapline-bench-") as folder:
            try:
                for row in case.measure(Bench(arguments.program.resolve(), Path(folder), clock, other_build)):
                    print(" ", line(row.cells()), file=sys.stderr)
                    rows.append(row)
            except (BenchError, OSError, ImportError, subprocess.CalledProcessError) as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                failed = True
    print(tables(rows))
    if arguments.page and not failed:
        rewrite_page(rows)
    return 3 if failed else int(any(row.met is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
