"""In the emulator, the tutorial's bitstreams must give the simulator's answers over a bad line."""

import contextlib
import re
import shlex
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from c_host import c_host

import tapline
from tapline._program import PROGRAM

PAGE = (Path(__file__).resolve().parents[2] / "docs/tutorial.md").read_text()
BLOCKS = re.findall(r"^```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
PATIENT = 120  # Seconds, for a busy machine.


def block_with(text):
    (block,) = (block for block in BLOCKS if text in block)
    return block


def prepare(recordings, config):
    subprocess.run(["bash", "-ec", block_with(recordings).replace("python3", "/usr/bin/python3")], check=True)
    Path(config).write_text(block_with(f"# {config}\n"))


def export_command(folder):
    return shlex.split(re.search(rf"^\$ tapline (rtl .* --board .* -o {folder})$", PAGE, re.MULTILINE)[1])


@contextlib.contextmanager
def emulator(*arguments):
    with open("emulator.log", "w") as log:
        process = subprocess.Popen(
            [PROGRAM, "emulate", *arguments], stdout=subprocess.PIPE, stderr=log, text=True
        )
    with process:
        try:
            port = process.stdout.readline().strip()
            assert port, Path("emulator.log").read_text()
            yield port
        finally:
            process.kill()


def logged(text):
    return Path("emulator.log").read_text().count(text)


@pytest.fixture(autouse=True)
def with_an_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.filterwarnings("ignore:.*clipped")
def test_gestures(command, capsys):
    prepare("default_rng", "train.yaml")
    exported = command(*export_command("gestures"))
    assert exported.returncode == 0, exported.stderr
    assert "iceprog gestures/tapline.bin" in exported.stdout
    tapline.run("train.yaml", save="memory")
    system = tapline.System("tally", {"networks": 1, "net.groups": 4, "net.vote_bits": 2}).load("memory")
    takes = [np.loadtxt(file, delimiter=",", skiprows=1) for file in sorted(Path("test").glob("*/[01].csv"))]
    expected = [system.classify(take).label for take in takes]
    assert set(expected) == {"circle", "eight", "reverse"}

    with emulator("gestures", "--drop", "150", "--damage", "150") as port:
        exec(block_with("board.classify").replace('"/dev/pts/3"', f"{port!r}, timeout={PATIENT}"), {})
        assert capsys.readouterr().out == "eight\n"
        with tapline.Board(port, timeout=PATIENT) as board:
            assert [board.classify(take).label for take in takes] == expected
            assert board.predict(takes[0]).labels == system.predict(takes[0]).labels
            scores = [board.scores(take) for take in takes[::2]]
            assert board.repeats > 0
        faults = logged("dropped"), logged("damaged")
        answers = c_host("gestures")(port, *(("classify", take) for take in takes[::2]))
        assert [answer.label for answer in answers] == expected[::2]
        assert [{answer.label: answer.score} for answer in answers] == scores
        assert 0 < faults[0] < logged("dropped") and 0 < faults[1] < logged("damaged")
        assert logged("to the board") > 0 and logged("to the host") > 0
    assert logged("Verilator") == 1
    with emulator("gestures"):
        assert logged("Verilator") == 0
    assert "has none" in command("emulate", "gestures", "--play", "word.wav").stderr
    bitstream = Path("gestures/tapline.bin")
    bitstream.write_bytes(bitstream.read_bytes()[:5000])
    assert "not a whole iCE40 bitstream" in command("emulate", "gestures").stderr
    assert "tapline rtl CONFIG --board" in command("emulate", "test").stderr


def test_wake_words(command):
    prepare("phonetic", "words.yaml")
    # At a quarter of the clock the design still keeps up, and the emulator is that much faster.
    Path("slow.yaml").write_text("based_on: icebreaker\ndivide_clock: 4\nbaud: 750000\n")
    exported = command(*(word.replace("icebreaker", "slow.yaml") for word in export_command("wake")))
    assert exported.returncode == 0, exported.stderr
    tapline.run("words.yaml", save="memory")
    system = tapline.System("listener", {"core.groups": 8}).load("memory")
    with wave.open("words/tango/t_p.wav") as take, wave.open("noisy.wav", "w") as noisy:
        word = np.pad(np.frombuffer(take.readframes(take.getnframes()), np.int16), (0, 4000))
        samples = (word / 2 + np.random.default_rng(1).normal(0, 30, word.size)).astype(np.int16)
        noisy.setparams(take.getparams())
        noisy.writeframes(samples.tobytes())
    (event,) = system.listen(samples, 8000)
    assert event.label == "tango"
    system.thresholds = -9
    system.clear()
    hasty_event = system.listen(samples, 8000)[0]
    assert hasty_event.frame < event.frame

    with emulator("wake", "--play", "noisy.wav", "--drop", "2000") as port:
        with tapline.Board(port, timeout=PATIENT) as board:
            assert next(board.hear(300)) == event
        heard = c_host("wake")(port, ("hear",), ("thresholds", [-9, -9]), ("hear",))
        assert [(each.step, each.label, each.score) for each in heard] == [
            (each.frame, each.label, each.score) for each in (event, hasty_event)
        ]
        assert logged("dropped") > 0
