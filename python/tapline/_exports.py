"""Finds the export that a board holds."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, Self

from tapline._board_changes import BoardChanges
from tapline._link import BoardError, Link
from tapline._messages import InputError


class Export(NamedTuple):
    """What a host needs from a folder that `tapline rtl --board` wrote."""

    folder: Path
    board: dict[str, Any]
    encoding: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls(
                folder,
                *(json.loads((folder / name).read_bytes()) for name in ("board.json", "encoding.json")),
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{folder} is not as `tapline rtl --board` wrote it: {error}") from None


def connect(
    port: str, folder: str | os.PathLike[str] | None, timeout: float, changes: BoardChanges
) -> tuple[Link, Export]:
    """Forgets the `changes` if the board has restarted since they were made."""
    nearby = [*Path().glob("board.json"), *sorted(Path().glob("*/board.json"))]
    folders = [file.parent for file in nearby if (file.parent / "encoding.json").exists()]
    exports = [Export.read(each) for each in (folders if folder is None else [Path(folder)])]
    failure: Exception = InputError(
        "there is no export for a board here; name its folder: Board(port, folder)"
    )
    for baud in dict.fromkeys(export.board["baud"] for export in exports):
        link = Link(port, baud, timeout)
        try:
            # A board that has had no hello since it started answers any request with its identity.
            first_answer = link.commands(b"").hex() if changes.exist() else None
            identity = link.hello()
        except BoardError as error:
            link.close()
            failure = error
            continue
        if first_answer == identity:
            changes.forget()
        for export in exports:
            if export.board["identity"] == identity:
                return link, export
        link.close()
        same_logic = any(export.board["identity"][:8] == identity[:8] for export in exports)
        detail = ", with the same logic but other lessons," if same_logic else ""
        names = " or ".join(str(export.folder) for export in exports)
        raise BoardError(
            f"the board on {port} holds another design{detail} than {names}; flash that folder's "
            "tapline.bin, or name the folder that the board was flashed from"
        )
    raise failure
