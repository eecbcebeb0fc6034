"""A board that is quick to make: the serial link in Python, and the export's stream under Icarus."""

import binascii
import json
import os
import pty
import select
import subprocess
import threading
import tty
from pathlib import Path


def packet(header, payload):
    body = bytes([header, *payload, len(payload) % 256])
    body += binascii.crc_hqx(body, 0xFFFF).to_bytes(2)
    return b"~" + body.replace(b"}", b"}]").replace(b"~", b"}^") + b"~~"


class FakeBoard:
    def __init__(self, folder):
        self.link = json.loads(Path(folder, "board.json").read_text())
        self.on_line = lambda answer: answer
        self.is_greeted = False
        self.latest_event = b""
        server = Path(__file__).with_name("stream_server.v")
        subprocess.run(["iverilog", "-s", "stream_server", "-c", "design.f", server], cwd=folder, check=True)
        pipe = subprocess.PIPE
        self._stream = subprocess.Popen(["vvp", "a.out"], cwd=folder, stdin=pipe, stdout=pipe, text=True)
        self._ours, self._hosts = pty.openpty()
        tty.setraw(self._hosts)
        self.port = os.ttyname(self._hosts)
        self._number, self._replies = None, b""
        self._is_open = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._is_open = False
        self._thread.join(10)
        self._stream.kill()
        self._stream.communicate()
        os.close(self._ours)
        os.close(self._hosts)

    def run(self, commands):
        print(len(commands), commands.hex(" "), file=self._stream.stdin, flush=True)
        return bytes.fromhex(self._stream.stdout.readline())

    def _serve(self):
        rest = b""
        while self._is_open:
            if select.select([self._ours], [], [], 0.05)[0]:
                *requests, rest = (rest + os.read(self._ours, 4096)).split(b"~")
                for request in filter(None, requests):
                    os.write(
                        self._ours,
                        self.on_line(self._answer(request.replace(b"}^", b"~").replace(b"}]", b"}"))),
                    )

    def _answer(self, request):
        (kind, number), commands = divmod(request[0], 16), request[1:-3]
        assert binascii.crc_hqx(request, 0xFFFF) == 0 and len(commands) <= self.link["request_bytes"]
        is_new, self._number = number != self._number, number
        if kind == 1 or not self.is_greeted:
            self.is_greeted |= kind == 1
            return packet(0x10 | number, bytes.fromhex(self.link["identity"]))
        if kind == 2 and is_new:
            self._replies = self.run(commands)
            assert len(self._replies) <= self.link["reply_bytes"]
        return packet(request[0], self._replies if kind == 2 else self.latest_event)
