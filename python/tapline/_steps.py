"""The stream's commands and replies, over a board's link. docs/verilog.md describes them."""

import struct
import time
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from tapline import _core
from tapline._link import Link

Frame = bytes | None  # As the stream packs it. None is a gap, or no answer.

BRIEF_BODY = struct.Struct("<Hi")
NO_LABEL = 0xFFFF
BATCH_SECONDS = 0.1


class Header(IntEnum):
    """Of the stream's commands. The last two are added to others."""

    CLEAR = 0x00
    PRIME = 0x11
    LEARN = 0x12
    END = 0x22
    SETTLE = 0x03
    SHOW = 0x14
    GAP = 0x04
    PEEK = 0x24
    NEXT = 0x54
    WITH_US = 0x08
    BRIEF = 0x80


class Reply(NamedTuple):
    content: str
    is_full: bool
    frame: Frame = None
    label: int | None = None
    score: int = 0


def command(header: int, cs: Frame = None, us: Frame = None) -> bytes:
    return bytes([header | (Header.WITH_US if us else 0)]) + (cs or b"") + (us or b"")


class Stepper:
    """Sends many commands in each request, since a USB serial port may add 16 ms to every one."""

    def __init__(self, link: Link, request_bytes: int, reply_bytes: int, frame_bytes: int) -> None:
        self._link = link
        self._request_bytes = request_bytes
        self._reply_bytes = reply_bytes
        self._frame_bytes = frame_bytes
        self._batch_size = 1  # It grows while the answers come quickly, so that none nears the timeout.

    def run(self, commands: Iterable[bytes]) -> Iterator[Reply]:
        """Gives a reply for each command. A caller that stops early leaves the later batches unsent."""
        batch: list[bytes] = []
        sent = expected = 0
        for each in commands:
            longest_reply = 1 + (BRIEF_BODY.size if each[0] & Header.BRIEF else self._frame_bytes)
            is_too_long = (
                sent + len(each) > self._request_bytes or expected + longest_reply > self._reply_bytes
            )
            if batch and (is_too_long or len(batch) >= self._batch_size):
                yield from self._send(batch)
                batch, sent, expected = [], 0, 0
            batch.append(each)
            sent += len(each)
            expected += longest_reply
        if batch:
            yield from self._send(batch)

    def replies_in(self, data: bytes) -> Iterator[Reply]:
        while data:
            header, data = data[0], data[1:]
            reply = Reply(_core.content_names[header & 7], is_full=header & 16 != 0)
            if header & 64:
                label, score = BRIEF_BODY.unpack_from(data)
                reply = reply._replace(label=None if label == NO_LABEL else label, score=score)
                data = data[BRIEF_BODY.size :]
            elif reply.content == "frame":
                reply, data = reply._replace(frame=data[: self._frame_bytes]), data[self._frame_bytes :]
            yield reply

    def _send(self, batch: list[bytes]) -> Iterator[Reply]:
        start = time.monotonic()
        replies = self._link.commands(b"".join(batch))
        if time.monotonic() - start > BATCH_SECONDS:
            self._batch_size = (len(batch) + 1) // 2
        else:
            self._batch_size = max(self._batch_size, 2 * len(batch))
        return self.replies_in(replies)
