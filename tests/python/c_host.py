"""Builds c_host.c with an export's driver, and runs it."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]


class CAnswer(NamedTuple):
    content: str
    label: str | None
    step: int
    score: float
    frame: list[float]


def answer_in(line):
    content, label, step, score, *frame = line.split()
    name = None if label == "#-1" else label if label.startswith("#") else bytes.fromhex(label).decode()
    content = ["blank", "frame", "end", "unknown", "ambiguous"][int(content)]
    return CAnswer(content, name, int(step), float(score), [float(value) for value in frame])


def c_host(folder, patience=1200):
    """Gives a function of a port and calls. A call is its name, and any values and label."""
    flags = [f"-I{folder}", f"-DTAPLINE_PATIENCE={patience}", "-fsanitize=undefined", "-fno-sanitize-recover"]
    subprocess.run(["gcc", *flags, *STRICT, "-c", f"{folder}/tapline.c"], check=True)
    subprocess.run(
        ["gcc", *flags, Path(__file__).with_suffix(".c"), "tapline.o", "-lm", "-o", "c_host"], check=True
    )

    def spelled(name, values=(), label=-1):
        return f"{name} {label} {np.size(values)} {' '.join(map(str, np.ravel(values).tolist()))}\n"

    def run(port, *calls):
        text = "".join(spelled(*call) for call in calls)
        done = subprocess.run(["./c_host", port], input=text, capture_output=True, text=True, timeout=400)
        if done.returncode != 0:
            raise OSError(done.stderr)
        return [answer_in(line) for line in done.stdout.splitlines()]

    return run
