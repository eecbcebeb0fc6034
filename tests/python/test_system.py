"""`tapline.System`. The command, run on the same data, gives the expected answers and cycles."""

import copy
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tapline import InputError, System, TaplineWarning
from tapline._program import PROGRAM


def run_config(config, *arguments, **arrays):
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    Path("config.yaml").write_text(json.dumps(config))
    done = subprocess.run([PROGRAM, "run", "config.yaml", "--json", *arguments], capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def pictures(count=12, seed=1, grey=False):
    levels = np.random.default_rng(seed).integers(0, 256, (count, 8, 9), dtype=np.uint8)
    return levels if grey else (levels // 128 * 255).astype(np.uint8)


def wave(length=300):
    time = np.arange(length)
    return np.stack([500 + 300 * np.sin(time / 7), np.cos(time / 3.1) / 1000], axis=1)


def assert_same_costs(system, result):
    costs = system.costs()
    assert costs == {key: result[key] for key in costs}


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize(
    "topology",
    ["mann", "tracker", "coded", "aligner", "hopfield", "backprop", "dystal", "focpn", "rate_independent"],
)
def test_answers_costs_and_memory_equal_the_commands(topology, grey):
    frames, settings = pictures(grey=grey), {"seed": 5, "target": "ice40-hx8k"}
    script = [
        {"learn": {"range": "0..7"}},
        {"learn": {"range": "8..11"}, "cyclic": True},
        {"recall": [0, 1, None, 3], "steps": 6},
        {"learn": [3, 9, 1], "end": "open"},
        {"predict": {"range": "2..9"}},
    ]
    config = {"topology": topology, "patterns": {"file": "frames.npy"}, "script": script, **settings}
    result = run_config(config, "--frames", "out.npy", "--save", "command.memory", frames=frames)

    system = System(topology, set=settings).learn(frames[:8]).learn(frames[8:], cyclic=True)
    recall = system.recall([frames[0], frames[1], None, frames[3]], steps=6)
    prediction = system.learn(frames[[3, 9, 1]], end="open").predict(frames[2:10])
    assert (recall.stop, recall.cycles) == (result["recalls"][0]["stop"], result["recalls"][0]["cycles"])
    assert prediction.cycles == result["predictions"][0]["cycles"]
    assert prediction.answers.tolist() == result["predictions"][0]["answers"]
    np.testing.assert_array_equal(np.concatenate([recall.frames, prediction.frames]), np.load("out.npy"))
    assert_same_costs(system, result)

    system.save("system.memory")
    config["script"] = script[-1:]
    from_system = run_config(config, "--load", "system.memory", "--frames", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), prediction.frames)
    loaded = System(topology, set=settings).load("command.memory")
    np.testing.assert_array_equal(loaded.predict(frames[2:10]).frames, prediction.frames)
    assert_same_costs(loaded, from_system)


@pytest.mark.filterwarnings("ignore:.*clipped")
def test_forecasts_of_a_series_equal_the_commands():
    series = wave()
    script = [{"learn": {"data": "x", "range": "0..199"}}, {"predict": {"data": "x", "range": "200.."}}]
    config = {"topology": "aligner", "data": {"x": {"file": "x.npy"}}, "script": script}
    result = run_config(config, "--values", "values.npy", "--save", "x.memory", x=series)["predictions"][0]
    for system in System("aligner").learn(series[:200]), System("aligner").load("x.memory"):
        prediction = system.predict(series[200:])
        np.testing.assert_array_equal(prediction.frames, np.load("values.npy").reshape(100, 2))
        assert prediction.place.tolist() == [-1 if place is None else place for place in result["place"]]
        np.testing.assert_allclose(prediction.novelty, result["novelty"], rtol=1e-5)
    # After learning, the delay line is still passing on the last step. After loading it is idle.
    assert System("aligner").learn(series[:200]).predict(series[200:]).cycles == result["cycles"]


def test_a_paired_us_has_its_own_shape_and_units():
    cs, us = pictures(4), np.array([[-1.0, 10], [0, 20], [1, 30], [4, 61]])
    system = System("aligner").learn(cs, us=us)
    for same in system, pickle.loads(pickle.dumps(system)):
        np.testing.assert_allclose(same.predict(cs[:3]).frames, us[1:], atol=1e-9)
    pairs = System("associator").learn(cs[[0, 1, 0]], us=us[[0, 1, 3]], end="open")
    np.testing.assert_allclose(pairs.associations(cs[:1]).frames, us[[0, 3]], atol=1e-9)


@pytest.mark.parametrize(
    "frames",
    [
        pictures() > 0,
        (pictures() > 0).reshape(12, -1),
        pictures(grey=True).reshape(12, -1),
        pictures(grey=True).reshape(12, 8, 3, 3),
        np.asfortranarray(pictures(grey=True).astype(">i4")),
        np.repeat(pictures(grey=True), 2, axis=2).astype(np.uint16)[::-1, :, ::2],
        (pictures() // 255).astype(np.int8).reshape(12, -1) * 2 - 1,
        pictures(grey=True).astype(np.float32) / 255,
        np.array([3, -1, 4, 1, 5, 9, 2, 6]),
        np.linspace(-5, 250, 18)[:, None],
    ],
    ids=lambda frames: f"{frames.dtype}{frames.shape}",
)
def test_frames_come_back_in_their_shape_type_and_units(frames):
    for given in frames, frames.tolist():
        recall = System("aligner").learn(given).recall(given[:2])
        assert recall.stop == "end"
        assert recall.frames.shape == frames[2:].shape
        assert recall.frames.dtype == np.asarray(given).dtype.newbyteorder("=")
        np.testing.assert_allclose(recall.frames.astype(float), frames[2:].astype(float), atol=1e-6)


def test_no_answer_is_nan_or_a_blank_picture():
    series = System("aligner").learn([10, 20, 61]).predict([10, 20, 61])
    np.testing.assert_allclose(series.frames, [20, 61, np.nan])
    assert series.answers.tolist() == ["frame", "frame", "end"]
    unknown = System("mann").learn(pictures()).predict(pictures(1, seed=2))
    assert unknown.answered.tolist() == [False]
    assert not unknown.frames.any()


def test_gaps_may_be_nan_none_or_masked():
    frames = pictures() > 0
    system = System("tracker").learn(frames)
    masked = np.ma.array(frames[:4])
    masked[2] = np.ma.masked
    for cue in masked, masked.astype(float).filled(np.nan), [frames[0], frames[1], None, frames[3]]:
        np.testing.assert_array_equal(system.recall(cue).frames, frames[4:])


def test_the_array_is_copied_when_it_is_learned():
    frames = pictures()
    system = System("mann").learn(frames)
    frames[:] = 0
    np.testing.assert_array_equal(system.recall(pictures()[:3]).frames, pictures()[3:])


@pytest.mark.parametrize("second", [np.array([500.0, -300, 800, 100]), np.array([5.001, 5.004, 5.002])])
def test_a_later_lesson_is_scaled_as_if_it_had_come_with_the_first(second):
    first = np.array([5.0, 5, 5])
    system = System("aligner").learn(first)
    system.recall(first[:1])
    at_once = System("aligner").learn(first).learn(second)
    recall = system.learn(second).recall(second[:2])
    np.testing.assert_allclose(recall.frames, second[2:], atol=np.ptp([*first, *second]) / 500)
    np.testing.assert_array_equal(recall.frames, at_once.recall(second[:2]).frames)
    assert system.costs() == at_once.costs()


def test_a_rising_series_is_never_clipped_and_seldom_learned_again():
    system, scales = System("associator"), set()
    for start in range(0, 30_000, 100):
        low, high = system.learn(np.arange(start, start + 100.0)).scale
        assert low <= 0 and high >= start + 99
        scales.add(high[0])
    assert len(scales) < 100


@pytest.mark.parametrize("as_lesson", [False, True])
def test_grey_after_black_and_white_widens_the_pixels(as_lesson):
    binary, grey = pictures(), pictures(grey=True)
    system = System("mann").learn(binary)
    assert system.costs()["pixel_bits"] == 1
    if as_lesson:
        np.testing.assert_array_equal(system.learn(grey).recall(grey[:3]).frames, grey[3:])
    else:
        np.testing.assert_array_equal(system.recall(binary[:3] // 2 + 40).frames, binary[3:])
    assert system.costs()["pixel_bits"] == 8


def test_one_bit_that_was_chosen_refuses_grey_and_goes_on():
    system = System("mann", set={"pixel_bits": 1}).learn(pictures())
    for call in system.learn, system.recall:
        with pytest.raises(InputError, match="1 bit holds only black and white"):
            call(pictures(grey=True))
    np.testing.assert_array_equal(system.recall(pictures()[:3]).frames, pictures()[3:])


def test_what_is_clipped_draws_a_warning():
    system = System("aligner", scale=(0, 10)).learn([1.0, 4, 12])
    with pytest.warns(TaplineWarning, match=r"frames: frame 2 is 12, and is clipped to 0\.\.10"):
        system.settle()
    with pytest.warns(TaplineWarning, match="cue: frame 0 is -3"):
        system.predict([-3])
    with pytest.warns(TaplineWarning, match="later steps"):
        system.step(11)
    system.step(12)


def test_a_loaded_memory_refuses_a_lesson_beyond_its_scale():
    System("aligner").learn([0.0, 51, 17]).save("a.memory")
    system = System("aligner").load("a.memory")
    with pytest.raises(InputError, match="frame 1 is 52.*Nothing was learned"):
        system.learn([3, 52])
    np.testing.assert_allclose(system.learn([30, 40, 50]).recall([30, 40]).frames, [50])


def test_a_full_network_warns():
    with pytest.warns(TaplineWarning, match="net_1: full"):
        System("mann", set={"networks": 1, "net.capacity": 3}).learn(pictures()).settle()


@pytest.mark.parametrize("labels", [[7, -2], ["up", "<b>down</b>"], [np.int64(1), np.int64(0)]])
def test_labels_keep_their_type(labels):
    frames = pictures()
    system = System("classifier").learn(frames[:6], label=labels[0]).learn(frames[6:], label=labels[1])
    system.save("labels.memory")
    for same in system, copy.deepcopy(system), System("classifier").load("labels.memory"):
        assert [same.classify(cue).label for cue in (frames[1:4], frames[7:9])] == labels
        assert same.classify(pictures(3, seed=9)).label is None
        assert same.predict(frames[6:8]).labels == [labels[1]] * 2
    assert "<b>" not in system.predict(frames[6:8])._repr_html_()


@pytest.mark.parametrize("topology", ["mann", "coded", "aligner"])
def test_steps_give_the_answers_of_predict_and_recall(topology):
    frames = pictures(grey=True)
    system, other = System(topology).learn(frames), System(topology).learn(frames)
    steps = [system.step(frame) for frame in frames[:4]] + [system.step() for _ in range(3)]
    assert steps[0].frame is None
    np.testing.assert_array_equal([step.frame for step in steps[1:]], frames[1:7])
    assert sum(step.cycles for step in steps) == other.recall(frames[:4], steps=3).cycles
    system.clear()
    assert system.step(frames[7]).frame is None


def test_grey_in_the_middle_of_a_loop_loses_no_earlier_step():
    frames = pictures()
    system = System("mann").learn(frames)
    system.step(frames[0])
    np.testing.assert_array_equal(system.step(frames[1] // 2).frame, frames[1])


def test_pickling_keeps_the_types_and_what_was_held_back():
    frames = pictures() > 0
    copied = pickle.loads(pickle.dumps(System("mann", set={"networks": 2}).learn(frames)))
    recall = pickle.loads(pickle.dumps(copied.recall(frames[:2])))
    assert recall.frames.dtype == bool
    np.testing.assert_array_equal(recall.frames, frames[2:])
    assert recall._repr_html_().count("<img") == 12
    empty = pickle.loads(pickle.dumps(System("mann")))
    assert empty.learn(frames).recall(frames[:3]).stop == "end"


def test_a_series_is_drawn_as_a_line():
    html = System("aligner").learn(wave()).recall(wave()[:20], steps=30)._repr_html_()
    assert html.count("<path") == 4
    assert "30 frames; stop: steps" in html


def test_many_systems_take_steps_in_turn():
    data = [pictures(seed=seed) for seed in range(20)]
    systems = [System("mann", set={"clock": f"{at + 90} ns"}).learn(data[at]) for at in range(20)]
    for time in range(12):
        for system, frames in zip(systems, data, strict=True):
            answer = system.step(frames[time]).frame
            assert time == 0 or (answer == frames[time]).all()


def test_threads_may_share_a_system_or_have_their_own():
    frames = pictures(400)
    shared = System("mann").learn(frames)

    def work(start):
        system = shared if start % 2 else System("tracker").learn(frames)
        return np.array_equal(system.recall(frames[start : start + 3]).frames, frames[start + 3 :])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(40)))


def interrupt(call):
    """Ctrl-C comes from another thread, which also shows that the call has released the GIL."""
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    timer.join()


def test_an_interrupted_recall_leaves_the_system_usable():
    system = System("mann").learn([[0, 1, 1], [1, 0, 0]], cyclic=True)
    interrupt(lambda: system.recall([[0, 1, 1]], steps=10_000_000))
    assert system.recall([[0, 1, 1]], steps=2).frames.tolist() == [[1, 0, 0], [0, 1, 1]]


def test_interrupted_learning_starts_again_at_the_next_question():
    frames = np.tile(pictures(), (2_000, 1, 1))
    system = System("mann", set={"networks": 60}).learn(frames, end="open")
    interrupt(system.settle)
    assert system.costs()["learning"]["steps"] == len(frames)


def test_a_call_from_a_signal_handler_is_refused():
    system = System("mann").learn([[0, 1, 1], [1, 0, 0]], cyclic=True)
    before = signal.signal(signal.SIGALRM, lambda *_: system.clear())
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(RuntimeError, match="within one of its own calls"):
        system.recall([[0, 1, 1]], steps=10_000_000)
    signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: System("man"), "'man' is neither a shipped topology nor a file.*mann"),
        (lambda s: System("mann", set={"net.lanez": 3}), "lanes"),
        (lambda s: System("mann", set={"noise": 0.1}), "takes its frames from arrays"),
        (lambda s: System("mann", scale=(3, 1)), "scale"),
        (lambda s: System("mann").recall([1]), "nothing has been learned"),
        (lambda s: System("mann").save("a.memory"), "nothing has been learned"),
        (lambda s: System("mann").learn(pictures(), label=1), "cannot learn labels"),
        (lambda s: System("mann").learn(pictures(3), us=[1, 2, 3]), "needs a US of the CS's size"),
        (lambda s: System("aligner").learn([1, 2], us=[1, 2, 3]), "the US has 3 frames and the CS 2"),
        (lambda s: System("aligner").learn([1], 1).learn([2], "1"), "would be one class"),
        (lambda s: System("classifier").learn(pictures(), 1).recall(pictures()), "terminal `out`"),
        (lambda s: s.learn(pictures(), label="a"), "each one needs neither"),
        (lambda s: s.learn(pictures(), label=0.5), "an int or a str"),
        (lambda s: s.learn(pictures(), cyclic=True, end="open"), "has no end"),
        (lambda s: s.learn([]), "the sequence is empty"),
        (lambda s: s.learn(3), "found a single number"),
        (lambda s: s.learn(None), "found None"),
        (lambda s: s.learn("ABC"), "found text"),
        (lambda s: s.learn([[1, 2], [3]]), "expected an array of numbers"),
        (lambda s: s.learn(pictures() * 1j), "found complex"),
        (lambda s: s.learn(np.zeros((2, 6, 8, 9))), "one at a time"),
        (lambda s: s.learn([pictures()[0], None]), "frame 1 is NaN, and a sequence to learn"),
        (lambda s: s.learn(pictures() > 0), "from 0 to 1, and those learned from 0 to 255"),
        (lambda s: s.recall(pictures() / 255), "from 0 to 1, and those learned from 0 to 255"),
        (lambda s: s.recall(pictures()[0]), "its frames are 9x1, but the system's are 9x8.*single frame"),
        (lambda s: s.recall(np.where(pictures() > 0, np.nan, 2)), "in a gap, every value is NaN"),
        (lambda s: s.predict(np.full((1, 8, 9), np.inf)), "is inf, which cannot be a pixel"),
        (lambda s: s.recall(pictures(), steps=-1), "steps"),
        (lambda s: s.recall(pictures(), steps=10**12), "steps"),
        (lambda s: s.classify(pictures()), "no labels"),
        (lambda s: s.load("missing.memory"), "cannot read 'missing.memory'"),
        (lambda s: (System("tracker").learn(pictures()).save("t"), s.load("t")), "another design"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message):
    system = System("mann").learn(pictures())
    with pytest.raises(InputError, match=message):
        call(system)
    np.testing.assert_array_equal(system.recall(pictures()[:3]).frames, pictures()[3:])
    assert system.costs()["total"]["frames_learned"] == 12


def test_a_save_that_fails_names_the_file():
    with pytest.raises(OSError, match="no folder/a.memory"):
        System("mann").learn(pictures()).save("no folder/a.memory")


def test_a_loop_on_fresh_frames_keeps_no_frames():
    program = """
import resource, numpy as np, tapline
random = np.random.default_rng(1)
frames = random.integers(0, 256, (5, 100, 100), dtype=np.uint8)
system = tapline.System("mann").learn(frames, cyclic=True)
for time in range(20_000):
    frame = frames[time % 5].copy()
    frame[0] = random.integers(0, 256, 100)
    system.step(frame)
    if time in (9_999, 19_999):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    middle, end = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    assert end - middle < 10_000  # In KiB. The frames of that half are 100 MB.
