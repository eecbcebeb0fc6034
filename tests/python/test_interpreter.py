"""Calls share a process with the user's code: its threads, its signals and its terminal."""

import fcntl
import os
import pty
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tapline

SHORT = {"topology": "mann", "script": [{"learn": "ABCDEF"}, {"recall": "ABC", "noise": 0.1}]}
# Thousands of millions of steps in little memory, so that it never ends within a test.
ENDLESS = {"topology": "mann", "script": [{"learn": "ABCDEFGHIJ" * 1000, "presentations": 500_000}]}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if link.readlink() == folder and link.parent.name != str(os.getpid()):
                found.append(link.parent.name)
        except OSError:
            pass  # It has ended, or belongs to another user.
    return found


class Script:
    """Python code in a process of its own, whose standard error is a terminal."""

    def __init__(self, code):
        self.shown = b""
        self._terminal, end = pty.openpty()
        os.mkdir("temporary")
        prelude = "import signal, tapline\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        self.process = subprocess.Popen(
            [sys.executable, "-c", f"{prelude}ENDLESS = {ENDLESS}\nSHORT = {SHORT}\n{code}"],
            stderr=end,
            env=os.environ | {"TMPDIR": os.path.abspath("temporary")},
        )
        self._end = end

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._terminal)
        os.close(self._end)

    def shows(self, text):
        while select.select([self._terminal], [], [], 0)[0]:
            self.shown += os.read(self._terminal, 1 << 16)
        return text.encode() in self.shown

    def interrupt_after(self, text):
        wait_for(lambda: self.shows(text) or self.process.poll() is not None)
        assert self.shows(text), self.shown
        self.process.send_signal(signal.SIGINT)
        wait_for(lambda: self.shows("KeyboardInterrupt"))
        assert self.process.wait(60) == -signal.SIGINT


def test_a_long_run_shows_progress_and_stops_on_ctrl_c_without_partial_files():
    Path("memory").write_text("kept")
    with Script("tapline.run(ENDLESS, vcd='w.vcd', window='0..99', save='memory')") as script:
        script.interrupt_after(" steps")
    assert sorted(os.listdir()) == ["memory", "temporary"]
    assert Path("memory").read_text() == "kept"


def test_runs_work_after_one_has_been_interrupted():
    def interrupt(*_):
        raise KeyboardInterrupt

    expected = tapline.run(SHORT)
    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            tapline.run(ENDLESS)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert tapline.run(SHORT) == expected


def test_ctrl_c_ends_the_wait_for_a_locked_memory():
    with open("memory", "w") as memory:
        fcntl.flock(memory, fcntl.LOCK_EX)
        with Script("tapline.run(SHORT, save='memory')") as script:
            script.interrupt_after("waiting for another run")


def test_ctrl_c_stops_a_long_analysis():
    code = """
import threading, _thread
script = [{"learn": {"random": {"length": 200_000, "vocabulary": 2}}}]
threading.Timer(1, _thread.interrupt_main).start()
tapline.analyze({"topology": "mann", "script": script}, effort=1_000_000, longest_delay=64)
"""
    with Script(code) as script:
        wait_for(lambda: script.shows("KeyboardInterrupt"))


ENDLESS_SWEEP = """
vary = {"script.1.presentations": [1, 500_000]}
tapline.sweep({"base": ENDLESS, "vary": vary}, output="out", jobs=1)
"""


def test_ctrl_c_stops_a_sweep_and_keeps_its_finished_points(tmp_path):
    with Script(ENDLESS_SWEEP) as script:
        script.interrupt_after("1 of 2 points")
    assert processes_in(tmp_path) == []
    assert os.listdir("temporary") == []
    rows = Path("out/results.csv").read_text().splitlines()
    assert [row.split(",")[1] for row in rows] == ["status", "ok", "pending"]


def test_a_sweep_ends_when_python_is_killed(tmp_path):
    with Script(ENDLESS_SWEEP) as script:
        wait_for(lambda: script.shows("1 of 2 points"))
        assert len(processes_in(tmp_path)) == 3
    wait_for(lambda: processes_in(tmp_path) == [])


def test_ctrl_c_stops_the_tools_of_rtl():
    with Script("tapline.rtl(SHORT, synth=True)") as script:
        script.interrupt_after("synthesising")
    assert os.listdir("temporary") == []


def test_threads_get_the_results_of_lone_calls():
    def work(number):
        settings = {"networks": 1 + number % 3, "seed": number}
        if number % 8 == 0:
            return tapline.sweep({"base": SHORT, "vary": {"net.lanes": [1, 2]}}, settings)
        if number % 8 == 1:
            return tapline.analyze(SHORT, settings)
        result = tapline.run(SHORT, settings, save=f"{number}.memory", vcd=f"{number}.vcd")
        return result, Path(f"{number}.memory").read_bytes(), Path(f"{number}.vcd").read_bytes()

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(work, range(48)))
    assert together == [work(number) for number in range(48)]


def test_other_threads_run_during_a_long_call():
    code = """
import os, threading, time
threading.Thread(target=tapline.run, args=[ENDLESS]).start()
while "steps" not in open("seen").read():
    time.sleep(0.02)
tapline.run(SHORT)
os._exit(7)
"""
    Path("seen").touch()
    with Script(code) as script:
        wait_for(lambda: script.shows("steps"))
        Path("seen").write_text("steps")
        assert script.process.wait(120) == 7


def test_calls_leave_the_process_as_they_found_it():
    code = """
import os, subprocess
def state():
    names = "SigBlk", "SigIgn", "SigCgt", "Umask"
    masks = [line for line in open("/proc/self/status") if line.startswith(names)]
    return masks, os.listdir("/proc/self/fd"), os.getcwd(), subprocess.check_output("env")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
before = state()
tapline.run(SHORT, save="memory", vcd="w.vcd", report="r.html")
tapline.analyze(SHORT)
tapline.sweep({"base": SHORT, "vary": {"networks": [1, 2]}})
tapline.rtl(SHORT, output="verilog")
assert state() == before
"""
    with Script(code) as script:
        assert script.process.wait(120) == 0, script.shows("") and script.shown


def test_python_exits_cleanly_while_a_daemon_thread_runs():
    code = """
import threading, time
class SlowToFree:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
delays_the_exit = SlowToFree()
threading.Thread(target=tapline.run, args=[ENDLESS], daemon=True).start()
time.sleep(0.2)
"""
    with Script(code) as script:
        assert script.process.wait(120) == 0
