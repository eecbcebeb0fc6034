"""Runs the commands that fork or start outside tools, which is not safe in a process that has threads."""

import contextlib
import fcntl
import json
import os
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from tapline import _core
from tapline._arrays import ArrayFinder
from tapline._files import write_atomically
from tapline._messages import InputError, ProgressLine, warn

PROGRAM = Path(__file__).absolute().with_name("bin") / "tapline"
QUIET_SECONDS = 0.4


class InputFolder:
    """Writes dicts and arrays as files for the program, and puts their Python names back in its output."""

    def __init__(self, folder: Path, start: str | None = None) -> None:
        """With `start`, the folder is kept, and is named relative to `start` so that a project can move."""
        self._folder = folder
        self._is_kept = start is not None
        self._name = (
            str(folder) if start is None else os.path.relpath(folder.resolve(), Path(start).resolve())
        )
        self._places: dict[str, str] = {}
        self._lines: dict[str, str] = {}
        self._lock: int | None = None
        self.arrays = ArrayFinder(self._path_for)

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)

    def config(self, config: object, name: str) -> object:
        """The path of an experiment's config, which is written first if it is a dict."""
        return self.yaml(self.arrays.in_config(config, name), name) if isinstance(config, Mapping) else config

    def yaml(self, value: object, name: str) -> str:
        text, lines = _core.yaml_file(value, name)
        self._lines |= lines
        write_atomically(self._claimed() / _file_name(name), [text])
        return self._path_for(name)

    def settings(self, set: object) -> list[str]:
        return _core.setting_texts(self.arrays.in_config(set, "set"))

    def write_arrays(self) -> None:
        for place, (parts, is_list) in self.arrays.found.items():
            path = self._claimed() / _file_name(place)
            if path.is_dir():
                shutil.rmtree(path)
            if is_list:
                path.unlink(missing_ok=True)
            for number, part in enumerate(parts):
                write_atomically(path / f"{number}.npy" if is_list else path, part)

    def in_message(self, message: str) -> str:
        for path, place in self._places.items():
            message = re.sub(
                rf"[^\s']*{re.escape(path)}(?:/(\d+)\.npy)?",
                lambda match, place=place: f"{place}[{match[1]}]" if match[1] else place,  # type: ignore[misc]
                message,
            )
        return re.sub(r"\w+(\['base'\])?:\d+:\d+", lambda match: self._lines.get(match[0], match[0]), message)

    def in_json(self, text: str) -> str:
        """A kept file stays in the commands that the result quotes, so that those can be run."""
        for path, place in self._places.items():
            old, new = (json.dumps(name, ensure_ascii=False) for name in (path, place))
            text = text.replace(old, new) if self._is_kept else text.replace(old[1:-1], new[1:-1])
        return text

    def _claimed(self) -> Path:
        """Until `close`, no other call may replace the files that this one's points are reading."""
        if self._is_kept and self._lock is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(self._folder, os.O_RDONLY)
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"another sweep is running in {self._folder.parent}/; "
                    "wait for it, or choose another folder"
                ) from None
            except OSError:
                pass  # Some clusters' file systems have no locks.
        return self._folder

    def _path_for(self, place: str) -> str:
        path = os.path.join(self._name, _file_name(place))
        self._places[path] = place
        return path


def _file_name(place: str) -> str:
    """Depends only on the place, so that a sweep finds its finished points again."""
    words = "-".join(re.findall(r"\w+", place, re.ASCII))[:100]
    return f"{words}-{zlib.crc32(os.fsencode(place)):08x}"


def run_program(
    command: str,
    source: object,
    options: Mapping[str, list[str]],
    inputs: InputFolder,
    scratch: Path | None = None,
) -> tuple[bool, dict[str, Any], str]:
    """Returns whether the exit status is 0, the JSON that was printed, and the notes on standard error."""
    inputs.write_arrays()
    words = [str(PROGRAM), f"--caller={os.getpid()}", command, "--json"]
    for option, values in options.items():
        words += [] if values else [option]
        for value in values:
            words += [f"{option}={value}"] if value else [option, value]
    if source is not None:
        words += ["--", os.fsdecode(source)]  # type: ignore[arg-type]
    environment = None if scratch is None else os.environ | {"TMPDIR": str(scratch)}
    with tempfile.TemporaryFile() as output:
        with _started(words, output, environment) as process:
            assert process.stderr is not None
            notes, error = _follow(process.stderr, inputs)
            status = process.wait()
        if status not in (0, 1):
            raise _exception_for(status, inputs.in_message(error["text"] or notes), error["errno"])
        output.seek(0)
        return status == 0, json.loads(inputs.in_json(output.read().decode())), notes


@contextlib.contextmanager
def _started(
    words: list[str], output: IO[bytes], environment: Mapping[str, str] | None
) -> Iterator["subprocess.Popen[bytes]"]:
    # In a process group of their own, it and its tools get one signal, however Python is interrupted.
    with subprocess.Popen(
        words,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.PIPE,
        env=environment,
        process_group=0,
    ) as process:
        try:
            yield process
        finally:
            try:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
                    process.communicate()  # A sweep now writes its results so far.
            finally:
                process.kill()


def _events_of(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    """The messages of sim/text/messages.hpp, and a kind of "silence" when nothing has come for a while."""
    unread = b""
    while True:
        if not select.select([stream], [], [], 0.1)[0]:
            yield {"kind": "silence"}
        elif piece := os.read(stream.fileno(), 1 << 16):
            *lines, unread = (unread + piece).split(b"\n")
            for line in lines:
                try:
                    yield dict(json.loads(line))
                except (TypeError, ValueError):  # From a library or a tool.
                    yield {"kind": "note", "text": line.decode(errors="backslashreplace")}
        else:
            return


def _follow(stream: IO[bytes], inputs: InputFolder) -> tuple[str, dict[str, Any]]:
    """Shows the program's progress and warnings as they come. Returns its other notes, and its error."""
    progress = ProgressLine()
    show_from = time.monotonic() + QUIET_SECONDS
    notes: list[str] = []
    error = {"text": "", "errno": 0}
    latest = ""
    try:
        for event in _events_of(stream):
            match event:
                case {"kind": "error"}:
                    error = event
                case {"kind": "warning", "text": text}:
                    progress.show("")
                    warn(inputs.in_message(text))
                case {"kind": "progress", "text": text}:
                    latest = text
                case {"kind": "note", "text": text}:
                    notes.append(text)
                    latest = text.rpartition("\n")[2]
            if time.monotonic() > show_from:
                progress.show(latest)
    finally:
        progress.show("")
    return "\n".join(notes), error


def _exception_for(status: int, message: str, error_number: int) -> Exception:
    if status == 2:
        return InputError(message)
    if status < 0:
        return RuntimeError(f"the tapline program was ended by a signal: {signal.strsignal(-status)}")
    return OSError(error_number, message) if error_number else RuntimeError(message)
