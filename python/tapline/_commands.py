"""The commands as functions. Each keyword is the option of the same name."""

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from tapline import _core
from tapline._arrays import ArrayFinder
from tapline._messages import InputError, warn
from tapline._program import InputFolder, run_program
from tapline._results import Result, SweepResult, page_html, text_html

FilePath: TypeAlias = str | os.PathLike[str]
Config: TypeAlias = FilePath | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any] | Sequence[str] | None
SomeResult = TypeVar("SomeResult", bound=Result)

INPUTS = "python-inputs"  # The part of a sweep's folder that holds its dicts and arrays.
# The options that take no value.
FLAGS = {"json", "explain", "every_edge", "resolved"} | {"collect", "slurm", "no_wait"}
FLAGS |= {"verify", "all", "synth", "route", "keep_design", "untrained"}


def run(
    config: Config,
    set: Settings = None,
    *,
    explain: bool = False,
    report: FilePath | None = None,
    vcd: FilePath | None = None,
    trace: Sequence[str] = (),
    window: str | None = None,
    frames: FilePath | None = None,
    values: FilePath | None = None,
    detections: FilePath | None = None,
    save: FilePath | None = None,
    load: FilePath | None = None,
    every_edge: bool = False,
) -> Result:
    """Simulates an experiment, and returns what `tapline run --json` prints.

    An expectation that is not met gives a `TaplineWarning`, and the result's `ok` is false.

    Args:
        config: The path of a YAML file, or the same as a dict. Arrays can stand for its data files.
        set: Changes to the config, such as `{"networks": 5, "net.lanes": 32}`.
        explain: Adds each step's inputs, association sets and vote, under `explanation`.
        report: An HTML page to write.
        vcd: A waveform to write.
        trace: Globs that choose the waveform's signals.
        window: The waveform's cycles, as `"FROM..TO"`.
        frames: Where to write the output frames: .npy, .csv, .tsv, or else a folder of PNG.
        values: Where to write them in the data's units.
        detections: Where to write what the last `evaluate` detected, as an Audacity label track.
        save: Where to save what has been learned.
        load: A saved memory to start from.
        every_edge: Wakes every module on every clock edge, which is slower and gives the same result.

    Raises:
        InputError: The config, a setting or the data cannot be used.
        OSError: A file cannot be written.
    """
    files = _options(report=report, vcd=vcd, frames=frames, values=values, save=save, load=load)
    files |= _options(detections=detections)
    others = _options(json=True, explain=explain, trace=trace, window=window, every_edge=every_edge)
    ok, printed, page = _call("run", config, set, files | others)
    return _result(Result, json.loads(printed), ok, partial(page_html, page))


def analyze(
    config: Config,
    set: Settings = None,
    *,
    longest_delay: int | None = None,
    examples: int | None = None,
    effort: int | None = None,
) -> Result:
    """Says what the learned sequences need, without simulating. Returns what `tapline analyze --json` prints.

    Args:
        config, set: As for `run`.
        longest_delay: The longest delay to choose from.
        examples: How many ambiguous steps to list.
        effort: Lets the searches work this many times as long before they settle for a bound.
    """
    options = _options(json=True, longest_delay=longest_delay, examples=examples, effort=effort)
    ok, printed, text = _call("analyze", config, set, options)
    return _result(Result, json.loads(printed), ok, partial(text_html, text))


def check(config: Config, set: Settings = None, *, resolved: bool = False) -> str:
    """Checks a config or a topology without simulating, and returns what `tapline check` prints.

    Args:
        config, set: As for `run`.
        resolved: Returns one self-contained config, as YAML, instead of a summary.

    Raises:
        InputError: The config has a fault.
    """
    return _call("check", config, set, _options(resolved=resolved))[1]


def sweep(
    sweep: Config | None,
    set: Settings = None,
    *,
    output: FilePath | None = None,
    jobs: int | None = None,
    accuracy: float | str | None = None,
    cost: str | None = None,
    require: Mapping[str, object] | None = None,
    route: bool = False,
    time_limit: float | str | None = None,
    collect: bool = False,
    slurm: bool = False,
    sbatch: Sequence[str] = (),
    tasks: int | None = None,
    no_wait: bool = False,
) -> SweepResult:
    """Runs many designs, and returns what `tapline sweep --json` prints. `rows` has a dict for each point.

    Args:
        sweep: The path of a sweep file, or the same as a dict, whose `base` may be a dict too. With
            `collect`, None reopens the sweep in `output`.
        set: Settings for all points.
        output: A folder in which to keep the results. Points that it holds are not run again.
        jobs: Points at a time; by default, one per core.
        accuracy, cost, require, time_limit: Replace those keys of the sweep.
        route: Confirms the winner by place and route.
        collect: Only gathers what `output` holds.
        slurm, sbatch, tasks, no_wait: Run the points as a Slurm job array.
    """
    if output is None and (collect or slurm):
        raise InputError("`collect` and `slurm` need `output`, the folder for the results")
    options = _options(jobs=jobs, accuracy=accuracy, cost=cost, route=route, time_limit=time_limit)
    options |= _options(collect=collect, slurm=slurm, sbatch=sbatch, tasks=tasks, no_wait=no_wait)
    # Points run in the sweep file's folder.
    start = "" if sweep is None or isinstance(sweep, Mapping) else os.path.dirname(sweep)
    with _scratch_folder() as scratch, _sweep_folder(output, scratch, start) as (folder, inputs):
        if isinstance(sweep, Mapping):
            sweep = inputs.yaml({key: _sweep_value(key, sweep[key], inputs) for key in sweep}, "sweep")
        options |= _options(output=folder, set=inputs.settings(set), require=_core.setting_texts(require))
        ok, printed, notes = run_program("sweep", sweep, options, inputs)
        result = _result(SweepResult, printed, ok, _sweep_report(folder, scratch))
    if slurm:
        print(notes, file=sys.stderr)  # They name the job.
    if not ok:
        failed = [point for point in result["points"] if point["status"] != "ok"]
        cause = inputs.in_message(": ".join(filter(None, (failed[0]["status"], failed[0]["message"]))))
        warn(f"{len(failed)} of {len(result['points'])} points have no result; the first is {cause}")
    return result


def search(
    config: Config,
    set: Settings = None,
    *,
    target: FilePath | None = None,
    board: FilePath | None = None,
    accuracy: float | str | None = None,
    rate: float | None = None,
    require: Mapping[str, float | str] | None = None,
    route: bool = False,
    output: FilePath | None = None,
    jobs: int | None = None,
) -> SweepResult:
    """Finds the smallest design for a target, and returns what `tapline search --json` prints.

    Args:
        config, set: As for `run`.
        target: The part or library, such as `"ice40-hx8k"`.
        board: A board, whose part, clock and serial link the design must suit.
        accuracy: The share of trials that must be right; 99% by default.
        rate: The least steps of recall per second.
        require: Bounds on any measures of a sweep, such as `{"hit_rate": 0.9, "false_alarms_per_hour": 2}`.
        route: Confirms the winner by place and route.
        output: A folder for the results of the designs that were tried.
        jobs: Simulations at a time; by default, one per core.
    """
    options = _options(target=target, board=board, accuracy=accuracy, rate=rate, route=route, jobs=jobs)
    options |= _options(require=[f"{name}={bound}" for name, bound in (require or {}).items()])
    with _scratch_folder() as scratch, _sweep_folder(output, scratch, "") as (folder, inputs):
        options |= _options(output=folder, set=inputs.settings(set))
        ok, printed, _ = run_program("search", inputs.config(config, "config"), options, inputs)
        result = _result(SweepResult, printed, ok, _sweep_report(folder, scratch))
    if not ok:
        found = result["cheapest"] is not None
        warn("some designs could not be simulated" if found else "no design meets the requirements")
    return result


def rtl(
    config: Config,
    set: Settings = None,
    *,
    output: FilePath | None = None,
    target: FilePath | None = None,
    board: FilePath | None = None,
    untrained: bool = False,
    verify: bool = False,
    all: bool = False,
    synth: bool = False,
    route: bool = False,
    pins: FilePath | None = None,
    load: FilePath | None = None,
    keep_design: bool = False,
) -> Result:
    """Writes or checks the trained design's Verilog, and returns what `tapline rtl --json` prints.

    Args:
        config, set: As for `run`.
        output: The folder to write.
        target: The part or library to build for, in place of the config's.
        board: The name or the file of a board, for which it writes a bitstream.
        untrained: Leaves out what the script learns; the test bench then teaches it.
        verify: Runs the test bench with Verilator.
        all: Puts every cue and whole streams into the test bench, in place of a sample.
        synth: Synthesises the design with Yosys.
        route: Places and routes it for an iCE40 with nextpnr, and writes a bitstream.
        pins: With `route`, a PCF file that gives each port its pin.
        load: A saved memory to start from.
        keep_design: Leaves the design and your edits in `output` as they are, to check them.
    """
    options = _options(output=output, target=target, board=board, untrained=untrained, pins=pins, load=load)
    options |= _options(verify=verify, all=all, synth=synth, route=route, keep_design=keep_design)
    with _scratch_folder() as scratch:
        inputs = InputFolder(scratch)
        options |= _options(set=inputs.settings(set))
        ok, printed, notes = run_program("rtl", inputs.config(config, "config"), options, inputs, scratch)
    checks = [printed[name] for name in ("verification", "synthesis", "routing") if printed[name]]
    for failed in (check for check in checks if not check["passed"]):
        warn(failed["report"].strip())
    text = "\n".join([notes, *(check["report"] for check in checks)])
    return _result(Result, printed, ok, partial(text_html, text))


def _options(**keywords: object) -> dict[str, list[str]]:
    """Maps each option that was given to its values, of which a flag has none."""
    options: dict[str, list[str]] = {}
    for keyword, value in keywords.items():
        values = list(value) if isinstance(value, list | tuple) else [value]
        if keyword in FLAGS:
            if value:
                options["--" + keyword.replace("_", "-")] = []
        elif value is not None and values:
            if any(isinstance(item, bool) for item in values):
                raise TypeError(f"`{keyword}` takes a value, not True or False")
            options["--" + keyword.replace("_", "-")] = [
                os.fsdecode(item) if isinstance(item, bytes | os.PathLike) else str(item) for item in values
            ]
    return options


def _call(
    command: str, config: Config, set: Settings, options: dict[str, list[str]]
) -> tuple[bool, str, str]:
    arrays = ArrayFinder()
    without_arrays = arrays.in_config(config, "config"), arrays.in_config(set, "set")
    return _core.call_command(command, *without_arrays, options, arrays.found)


def _result(
    kind: type[SomeResult], printed: dict[str, Any], ok: bool, make_html: Callable[[], str]
) -> SomeResult:
    result = kind(printed)
    result.ok = ok
    result._make_html = make_html
    return result


@contextlib.contextmanager
def _scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tapline-") as folder:
        yield Path(folder)


@contextlib.contextmanager
def _sweep_folder(
    output: FilePath | None, scratch: Path, start: str
) -> Iterator[tuple[FilePath, InputFolder]]:
    folder = scratch if output is None else output
    with contextlib.closing(InputFolder(Path(folder) / INPUTS, None if output is None else start)) as inputs:
        yield folder, inputs


def _sweep_value(key: str, value: object, inputs: InputFolder) -> object:
    look = {"base": inputs.config, "set": inputs.arrays.in_config, "vary": inputs.arrays.in_vary}.get(key)
    return look(value, f"sweep['{key}']") if look else value


def _sweep_report(folder: FilePath, scratch: Path) -> Callable[[], str]:
    page = Path(folder, "report.html").read_text(encoding="utf-8")
    return partial(page_html, page.replace(f"{scratch}/{INPUTS}/", ""))
