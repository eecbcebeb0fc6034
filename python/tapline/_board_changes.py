"""Keeps what hosts have changed on a running board, since the board cannot be asked."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tapline._files import write_atomically


class BoardChanges:
    """The labels and thresholds of the board on one port, from one connection to the next."""

    def __init__(self, port: str) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._file = cache / "tapline" / f"board-{quote(os.path.realpath(port), safe='')}.json"

    def exist(self) -> bool:
        return self._file.exists()

    def read(self, identity: str) -> dict[str, Any]:
        """Nothing if they were made to another design."""
        changes: dict[str, Any] = json.loads(self._file.read_bytes()) if self.exist() else {}
        return changes if changes.get("identity") == identity else {}

    def write(self, identity: str, **changes: object) -> None:
        write_atomically(self._file, [json.dumps({"identity": identity, **changes}).encode()])

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)
