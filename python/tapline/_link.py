"""The host's end of a board's serial link. docs/boards.md has the protocol."""

import binascii
import re
import time
from collections import deque
from enum import IntEnum
from typing import NamedTuple

from tapline._messages import warn

FLAG = b"\x7e"
EVENT_BYTES = 12
MOST_PACKET_BYTES = 1 << 20
FIRST_SILENCE = 0.2  # In seconds, after which a request is repeated.


class BoardError(OSError):
    """A board does not answer, holds another design, or has restarted."""

    __module__ = "tapline"


class Kind(IntEnum):
    HELLO = 1
    COMMANDS = 2
    LISTEN = 3
    EVENT = 4
    DAMAGED = 5


class Packet(NamedTuple):
    kind: int
    number: int = 0
    payload: bytes = b""

    def on_line(self) -> bytes:
        body = bytes([self.kind << 4 | self.number, *self.payload, len(self.payload) % 256])
        body += binascii.crc_hqx(body, 0xFFFF).to_bytes(2)
        return FLAG + body.replace(b"\x7d", b"\x7d\x5d").replace(FLAG, b"\x7d\x5e") + FLAG + FLAG


def unpacked(between_flags: bytes) -> Packet:
    body = re.sub(b"\x7d(.)", lambda pair: bytes([pair[1][0] ^ 0x20]), between_flags, flags=re.DOTALL)
    if len(body) < 4 or body[-3] != (len(body) - 4) % 256 or binascii.crc_hqx(body, 0xFFFF) != 0:
        return Packet(Kind.DAMAGED)
    return Packet(body[0] >> 4, body[0] & 15, body[1:-3])


class Link:
    """Repeats each request until it is answered, and keeps the microphone's events."""

    def __init__(self, port: str, baud: int, timeout: float) -> None:
        try:
            import serial
        except ImportError:
            raise ImportError(
                "tapline.Board needs pyserial; install it, or Debian's python3-serial"
            ) from None
        self._port = serial.Serial(
            port, baud, timeout=FIRST_SILENCE / 4, write_timeout=timeout, exclusive=True
        )
        self._timeout = timeout
        self.repeats = 0
        self.events: deque[bytes] = deque()
        self._has_said_hello = False
        self._received = b""
        self._usual_silence = 0.0  # Needless repeats would make a slow board, or the emulator, slower still.
        self._number = self._answered_number = 0
        self._event_count: int | None = None  # None unless we have started the microphone.

    def close(self) -> None:
        self._port.close()

    def hello(self) -> str:
        """Returns the design's identity."""
        self._has_said_hello = True
        return self._request(Kind.HELLO, b"").hex()

    def commands(self, commands: bytes) -> bytes:
        self._event_count = None
        return self._request(Kind.COMMANDS, commands)

    def listen(self) -> None:
        """Starts the microphone if need be, and waits a moment for an event."""
        if self._event_count is None:
            self._event_count = 0
        elif (packet := self._receive(time.monotonic() + FIRST_SILENCE)) and packet.kind == Kind.EVENT:
            return
        # This finds an event that was lost, and a board that has stopped.
        self._note_event(self._request(Kind.LISTEN, b""))

    def _note_event(self, event: bytes) -> None:
        if len(event) != EVENT_BYTES or self._event_count is None or event[-1] == self._event_count:
            return
        lost = (event[-1] - self._event_count - 1) % 256
        self._event_count = event[-1]
        self.events.append(event)
        if lost:
            warn(f"{self._port.port}: the line has lost {lost} of the board's events")

    def _request(self, kind: Kind, payload: bytes) -> bytes:
        self._number = (self._number + 1) % 16
        if self._number == self._answered_number:  # The board would take it for a repeat.
            self._number = (self._number + 1) % 16
        request = Packet(kind, self._number, payload).on_line()
        silence = max(FIRST_SILENCE + 10 * len(request) / self._port.baudrate, self._usual_silence)
        start = time.monotonic()
        deadline = start + self._timeout + silence
        is_damaged = False
        while (now := time.monotonic()) < deadline:
            self._port.write(request)
            answer = self._await_answer(min(now + silence, deadline))
            if answer is None:
                silence *= 2  # The board may still be at work.
            elif answer.kind == kind or (answer.kind == Kind.HELLO and not self._has_said_hello):
                self._answered_number = self._number
                self._usual_silence = min(2 * (time.monotonic() - start), self._timeout / 4)
                return answer.payload
            elif answer.kind == Kind.HELLO:
                raise BoardError(
                    f"the board on {self._port.port} has restarted, and lost all that it was taught or set "
                    "since it was flashed; open it again"
                )
            else:
                is_damaged = True
            self.repeats += 1
        line = f"{self._port.port}, at {self._port.baudrate} baud,"
        if is_damaged or self._received:
            raise BoardError(f"{line} gives only damaged packets; check the wires, and what the board holds")
        raise BoardError(
            f"{line} has been silent for {self._timeout:g} s; check that the board is powered and flashed, "
            "and that this is its serial port: on a board with two, it is the second"
        )

    def _await_answer(self, deadline: float) -> Packet | None:
        while packet := self._receive(deadline):
            if packet.kind == Kind.DAMAGED or (packet.number == self._number and packet.kind != Kind.EVENT):
                break
        return packet

    def _receive(self, deadline: float) -> Packet | None:
        while True:
            first, flag, rest = self._received.lstrip(FLAG).partition(FLAG)
            if flag or len(first) > MOST_PACKET_BYTES:
                self._received = rest.lstrip(FLAG)
                packet = unpacked(first)
                if packet.kind == Kind.EVENT:
                    self._note_event(packet.payload)
                return packet
            if time.monotonic() >= deadline:
                return None
            self._received = (first + self._port.read(max(self._port.in_waiting, 1))).lstrip(FLAG)
