"""Every topology and every command, at a small, a usual and ten times the usual size."""

from collections.abc import Iterator, Sequence

from bench.configs import frames_from
from bench.harness import ROOT, Argument, Bench
from bench.rows import Limit, Row

SIZES = (100, 1_000, 10_000)

COMMANDS: Sequence[Sequence[str]] = (
    ("check",),
    ("check", "--resolved"),
    ("draw", "-o", "netlist.svg"),
    ("analyze",),
    ("rtl", "-o", "verilog"),
    ("run",),
    ("run", "--explain"),
    ("run", "--report", "report.html"),
    ("run", "--frames", "frames.npy"),
    ("run", "--save", "memory"),
)


def experiment(topology: str, length: int) -> dict[str, object]:
    """Learns random frames, then asks about each of them with noise, in the way that the topology answers."""
    frames = frames_from(0, length)
    learn: dict[str, object] = {"learn": frames}
    if topology == "classifier":
        learn["label"] = "all"
    ask = {"list" if topology == "associator" else "predict": frames, "noise": 0.05}
    return {"topology": topology, "patterns": {"random": {"size": "11x11"}}, "script": [learn, ask]}


def growth(bench: Bench, name: str, topology: str, command: Sequence[Argument]) -> Row:
    # Training in epochs takes a thousand times as long as the other rules.
    slow = topology == "backprop"
    seconds = []
    for size in SIZES:
        config = bench.write("config.yaml", experiment(topology, size // 10 if slow else size))
        seconds.append(bench.tapline(*command, config, repeats=1 if slow else 3).seconds)
    times = " / ".join(f"{1000 * time:,.0f}" for time in seconds)
    return Limit(f"`{name}`: {times} ms; the last over the one before", seconds[2] / seconds[1], "times")


def measure(bench: Bench) -> Iterator[Row]:
    for path in sorted((ROOT / "topologies/library").glob("*.yaml")):
        yield growth(bench, path.stem, path.stem, ("run", "--json"))
    for command in COMMANDS:
        name = " ".join(word for word in command if word == command[0] or word.startswith("--"))
        yield growth(bench, f"tapline {name}", "mann", command)
