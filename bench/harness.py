"""What a case needs to run and time things."""

import json
import os
import resource
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import USER_ENVIRONMENT

ROOT = Path(__file__).resolve().parent.parent

Argument = str | Path


class BenchError(Exception):
    """A command failed, or gave a wrong result, so its time means nothing."""


def require(condition: bool, what: str) -> None:
    if not condition:
        raise BenchError(f"expected that {what}")


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@dataclass(frozen=True)
class Run:
    seconds: float
    stdout: str

    def json(self) -> Any:  # noqa: ANN401 - a result's shape is the command's business
        return json.loads(self.stdout)


@dataclass(frozen=True)
class Bench:
    program: Path
    folder: Path  # Empty when a case starts, and removed when it ends. Commands run in it.
    clock: Callable[[], float] = time.perf_counter
    other_build: Path | None = None  # Another tapline to compare with.

    def write(self, name: str, content: str | Mapping[str, object]) -> Path:
        """A mapping is written as JSON, which is also YAML."""
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def time(self, work: Callable[[], object], repeats: int = 3) -> float:
        """The least of `repeats` times."""
        times = []
        for _ in range(repeats):
            start = self.clock()
            work()
            times.append(self.clock() - start)
        return min(times)

    def tapline(self, *arguments: Argument, repeats: int = 3) -> Run:
        """From start to exit. Any exit status but 0 is an error."""
        return self._run([self.program, *arguments], USER_ENVIRONMENT, repeats)

    def peer(self, *command: Argument, repeats: int = 3) -> Run:
        """Another program, from start to exit."""
        return self._run(command, os.environ, repeats)

    def peak_megabytes(self, *arguments: Argument) -> float:
        """tapline's peak resident memory. GNU time measures it, since a child of Python inherits Python's."""
        report = self.folder / "peak-memory.txt"
        self._run(["time", "-f", "%M", "-o", report, self.program, *arguments], USER_ENVIRONMENT, 1)
        return int(report.read_text()) * 1024 / 1e6

    def _run(self, command: Sequence[Argument], environment: Mapping[str, str], repeats: int) -> Run:
        output = self.folder / "standard-output.txt"

        def once() -> None:
            with output.open("wb") as file:
                done = subprocess.run(
                    command, cwd=self.folder, env=environment, stdout=file, stderr=subprocess.PIPE
                )
            if done.returncode != 0:
                words = " ".join(map(str, command))
                message = done.stderr.decode(errors="replace")[-2000:]
                raise BenchError(f"{words} exited with {done.returncode}\n{message}")

        return Run(self.time(once, repeats), output.read_text(encoding="utf-8", errors="replace"))
