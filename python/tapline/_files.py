"""Writes files that other processes may be reading, such as the points of a sweep on a cluster."""

import os
from pathlib import Path
from typing import Any


def write_atomically(path: Path, pieces: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as file:
            file.writelines(pieces)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
