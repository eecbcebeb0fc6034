"""`Board` and the C driver beside `System`, on designs that are not synthesised."""

import itertools
import json
import math
import os
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from c_host import c_host
from fake_board import FakeBoard

import tapline

RANDOM = np.random.default_rng


@pytest.fixture
def flashed(command, monkeypatch):
    """Gives a board with a config's design, and a `System` that has learned the same."""
    Path("tools").mkdir()
    for tool in "yosys", "nextpnr-ice40":  # The folder is written before Yosys fails.
        Path("tools", tool).symlink_to(shutil.which("false" if tool == "yosys" else "true"))
    monkeypatch.setenv("PATH", f"{Path('tools').resolve()}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    boards = []

    def flash(topology, settings, **config):
        Path("job.yaml").write_text(
            json.dumps({"topology": topology, "set": settings, **config}, ensure_ascii=False)
        )
        assert "yosys" in command("rtl", "job.yaml", "--board", "hx8k-breakout", "-o", "chip").stderr
        assert command("run", "job.yaml", "--save", "memory").returncode == 0
        boards.append(FakeBoard("chip"))
        return boards[-1], tapline.System(topology, settings).load("memory")

    yield flash
    for board in boards:
        board.close()


def learning(rows, **options):
    np.savetxt("rows.csv", rows, delimiter=",", header="x,y", comments="")
    return {"data": {"rows": {"file": "rows.csv", **options}}, "script": [{"learn": {"data": "rows"}}]}


def loses_every_fifth_answers_byte():
    count = itertools.count()
    return lambda answer: answer[:2] + answer[3:] if next(count) % 5 == 0 else answer


def test_a_series_is_recalled_and_forecast_in_its_own_units(flashed):
    time = np.arange(24)
    rows = np.column_stack([100 + 7 * np.sin(time / 2), np.cos(time / 3)])
    fake, system = flashed("aligner", {}, **learning(rows))
    near = rows[2:7] * [1, 0.9]
    with tapline.Board(fake.port) as board:
        assert board.channels == ["x", "y"]
        np.testing.assert_array_equal(board.scale, system.scale)
        for cue, steps in (rows[18:21], None), (rows[18:21], 6), (rows[19:22] * [1, 0.97], 4), (near, 2):
            ours, theirs = board.recall(cue, steps), system.recall(cue, steps)
            assert ours.stop == theirs.stop
            np.testing.assert_array_equal(ours.frames, theirs.frames)
        ours, theirs = (each.predict([rows[3], None, rows[5]]) for each in (board, system))
        np.testing.assert_array_equal(ours.frames, theirs.frames)
        assert list(ours.answers) == list(theirs.answers)
        for frame in rows[4], rows[5], None, None:
            ours, theirs = board.step(frame), system.step(frame)
            assert ours.answer == theirs.answer
            np.testing.assert_array_equal(ours.frame, theirs.frame)
        with pytest.raises(tapline.InputError, match="frames are 3x1"):
            board.predict(np.zeros((2, 3)))
        with pytest.raises(tapline.InputError, match="no detector"):
            board.listen(rows)
    *_, first, second = c_host("chip")(fake.port, *(("step", row) for row in rows[4:8]), ("next",), ("next",))
    np.testing.assert_allclose([first.frame, second.frame], system.recall(rows[4:8], 2).frames, atol=1e-12)


@pytest.mark.parametrize(("label", "keys"), [({}, {"least", "greatest"}), ({"label": "a"}, {"knee"})])
def test_the_c_driver_scales_as_the_simulator_does_with_tails_and_curves(flashed, label, keys):
    random = RANDOM(1)
    rows = np.column_stack([random.lognormal(0, 3, 400), np.r_[-60, random.normal(size=398), 90]])
    config = learning(rows)
    config["script"][0] |= label
    fake, _ = flashed("aligner", {"align.capacity": 8, "align.place_capacity": 8}, **config)
    side = json.loads(Path("chip/encoding.json").read_text())["cs"]
    assert keys <= {key for scale in side["scales"] for key in scale}
    shown = []

    def echo(command):
        shown.append(command[1:])
        return bytes([1, *command[1:]]).ljust(7)

    fake.run = echo
    cue = np.r_[rows, random.normal(0, 50, (100, 2))]
    echoes = c_host("chip")(fake.port, *(("step", row) for row in cue))
    codec = tapline._core.Codec(side, 8)
    with pytest.warns(tapline.TaplineWarning, match="clipped"):
        assert shown[1:] == codec.cue(cue)
    if not label:
        values = np.frombuffer(codec.numbers(shown[1:], False)[0]).reshape(-1, 2)
        np.testing.assert_allclose([echo.frame for echo in echoes], values, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("topology", ["aligner", "classifier"])
def test_labels_stay_text_and_new_ones_are_learned_on_the_chip(flashed, topology):
    names = ['say "hi"\\', "*/ ??/ %s 1é"]
    takes = 255 * RANDOM(2).integers(0, 2, (4, 3, 16), np.uint8)
    np.save("takes.npy", takes[:2])
    np.save("names.npy", names)
    room = {
        "aligner": {"align": {"capacity": 12, "place_capacity": 16, "label_capacity": 4}},
        "classifier": {
            "networks": 1,
            "net": {"capacity": 12, "association_capacity": 16, "place_capacity": 16},
        },
    }
    data = {"takes": {"file": "takes.npy", "labels": "names.npy"}}
    fake, _ = flashed(topology, room[topology], data=data, script=[{"learn": {"data": "takes"}}])
    fake.on_line = loses_every_fifth_answers_byte()
    with tapline.Board(fake.port, "chip") as board:
        board.learn(takes[2], 7)
        assert [board.classify(take).label for take in takes[:3]] == [*names, 7]
        with pytest.raises(tapline.InputError, match="`label`"):
            board.learn(takes[3])
        assert board.repeats > 0
    with tapline.Board(fake.port) as board:
        assert board.classify(takes[2]).label == 7
    calls = ("learn", takes[3], 3), *(("classify", takes[at]) for at in (0, 1, 3))
    assert [answer.label for answer in c_host("chip")(fake.port, *calls)] == [*names, "#3"]
    with tapline.Board(fake.port) as board, pytest.warns(tapline.TaplineWarning, match="full"):
        board.learn(255 - takes[0], names[0])


def test_a_stream_gives_the_simulators_events_in_any_chunks_and_with_new_thresholds(flashed):
    rows = RANDOM(3).normal(0, 0.1, (600, 2))
    events = [(first, first + 5, "up" if first % 50 == 10 else "down") for first in range(10, 590, 25)]
    for first, last, label in events:
        rows[first : last + 1, int(label == "up")] += np.hanning(8)[1:-1]
    Path("events.csv").write_text(
        "first,last,label\n" + "".join("{},{},{}\n".format(*event) for event in events)
    )
    fake, system = flashed("tally", {"net.groups": 2}, **learning(rows, events="events.csv", rate=20))
    exported = dict(system.thresholds)
    with tapline.Board(fake.port) as board:
        assert board.thresholds == exported
        heard = board.listen(rows[:13]) + board.listen(rows[13]) + board.listen(rows[14:55])
        assert heard == system.listen(rows[:55])
        assert [event.label for event in heard] == ["up", "down"]
        for each in board, system:
            each.thresholds["up"] = math.inf
        assert board.thresholds == system.thresholds
        heard = board.listen(rows[55:105])
        assert heard == system.listen(rows[55:105])
        assert [event.label for event in heard] == ["down"]
        for refused, reason in (board.classify, "listen"), (board.learn, "cannot learn"):
            with pytest.raises(tapline.InputError, match=reason):
                refused(rows)
        with pytest.raises(tapline.InputError, match="no microphone"):
            next(board.hear())
    with tapline.Board(fake.port) as board:
        for each in board, system:
            each.thresholds["down"] = 0.125
        assert board.thresholds == system.thresholds
        assert {event.label for event in board.listen(rows[:55])} == {"down"}
    fake.is_greeted = False
    with tapline.Board(fake.port) as board:
        assert board.thresholds == exported


@pytest.fixture
def letters(flashed):
    return flashed("coded", {}, script=[{"learn": "AB"}])[0]


def test_a_bad_board_gets_a_message_that_says_what_is_wrong(letters):
    run_c = c_host("chip", patience=3)

    def fails(reason):
        with pytest.raises(tapline.BoardError, match=reason):
            tapline.Board(letters.port, timeout=0.1)
        with pytest.raises(OSError, match=reason):
            run_c(letters.port)

    with tapline.Board(letters.port) as board:
        letters.is_greeted = False
        with pytest.raises(tapline.BoardError, match="restarted"):
            board.step()
    letters.link["identity"] = "00" * 8
    fails("another design")
    letters.on_line = lambda answer: answer[:3] + b"?" + answer[3:]
    fails("damaged")
    letters.on_line = lambda answer: b""
    fails("silent")
    with pytest.raises(tapline.InputError, match="board.json"):
        tapline.Board(letters.port, "tools")


def test_a_lost_event_is_fetched_again_or_reported(letters):
    for name, change in [
        ("board", {"microphone": {"gain": 1}}),
        ("encoding", {"detection": {"full_score": 4}, "labels": [{"name": "go", "pixels": []}]}),
    ]:
        file = Path(f"chip/{name}.json")
        file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with tapline.Board(letters.port) as board:
        board.labels.append("go")
        assert list(board.hear(0)) == []
        letters.latest_event = struct.pack("<BHiIB", 0x41, 0, -3, 70_000, 1)
        assert list(board.hear(0)) == [tapline.Detection(70_000, None, "go", -0.75)]
        assert list(board.hear(0)) == []
        letters.latest_event = struct.pack("<BHiIB", 0x41, 0, 2, 70_100, 4)
        with pytest.warns(tapline.TaplineWarning, match="lost 2"):
            assert [event.frame for event in board.hear(0)] == [70_100]
