"""`System` on streams."""

import math
import pickle
import wave
from dataclasses import asdict

import numpy as np
import pytest

import tapline
from tapline import InputError, System
from tests.support.streams import gesture_stream

TRAIN, TRAIN_EVENTS = gesture_stream(seed=1, events=30, labels=[7, 8])
TEST, TEST_EVENTS = gesture_stream(seed=2, events=10, labels=[7, 8])
RATE = 8000


@pytest.fixture(scope="module")
def trained():
    return pickle.dumps(System("tally").learn_stream(np.array(TRAIN), TRAIN_EVENTS, rate=20))


@pytest.fixture
def system(trained):
    return pickle.loads(trained)


def in_chunks(system, stream, longest, seed, **options):
    generator = np.random.default_rng(seed)
    events, start = [], 0
    system.clear()
    while start < len(stream):
        end = start + generator.integers(0, longest + 1)
        events += system.listen(stream[start:end], **options)
        start = end
    return events


def whistles(seed, count):
    """Rising and falling tones in noise, and their events in seconds."""
    generator = np.random.default_rng(seed)
    sound = generator.normal(0, 0.003, 2 * (count + 1) * RATE)
    events = []
    for number in range(count):
        start = 2 * number + 1 + generator.uniform(0, 0.3)
        pitch = np.linspace(500, 2500, RATE // 2)[:: 1 if number % 2 else -1]
        sound[int(start * RATE) :][: len(pitch)] += 0.1 * np.sin(2 * np.pi * np.cumsum(pitch) / RATE)
        events.append((start, start + 0.5, "rise" if number % 2 else "fall"))
    return (sound * 32768).astype(np.int16), events


def test_each_gesture_is_found_once_and_in_time(system):
    found = system.listen(TEST)
    assert [event.label for event in found] == [label for _, _, label in TEST_EVENTS]
    for event, (first, last, _) in zip(found, TEST_EVENTS, strict=True):
        assert first <= event.frame <= last + 10
        assert event.seconds == pytest.approx(event.frame / 20, abs=0.051)
        assert event.score >= system.thresholds[event.label]


def test_chunks_of_any_size_give_the_events_of_the_whole(system):
    whole = system.listen(TEST)
    for seed, longest in enumerate([1, 7, 500]):
        assert in_chunks(system, np.array(TEST), longest, seed) == whole
    system.clear()
    assert [event for row in TEST for event in system.listen(row)] == whole


@pytest.mark.parametrize("topology", ["tally", "listener"])
def test_sound_in_chunks_gives_the_events_of_the_command(topology):
    train, train_events = whistles(1, 16)
    test, test_events = whistles(2, 4)
    system = System(topology).learn_stream(train, train_events, rate=RATE, sound=True)
    system.save("whistles.memory")
    with wave.open("test.wav", "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(test.tobytes())
    config = {
        "topology": topology,
        "data": {"test": {"file": "test.wav"}},
        "script": [{"evaluate": {"data": "test"}}],
    }
    printed = tapline.run(config, load="whistles.memory")["evaluations"][0]["detections"]

    whole = system.listen(test, RATE)
    assert [event.label for event in whole] == [label for _, _, label in test_events]
    assert [asdict(event) for event in whole] == [
        {key: one[key] for key in asdict(whole[0])} for one in printed
    ]
    assert in_chunks(system, test, 700, seed=3, rate=RATE) == whole
    assert in_chunks(system, np.stack([test, test], axis=1) / 32768, 9000, seed=4, rate=RATE) == whole
    with pytest.raises(InputError, match="call `clear` to start a new stream"):
        system.listen(test, 16000)
    system.clear()
    with pytest.raises(InputError, match="divide 16-bit values by 32768"):
        system.listen(test.astype(float), RATE)


def test_cut_examples_and_background_are_enough():
    rows = np.array(TRAIN)
    examples = {own: [rows[a : b + 1] for a, b, label in TRAIN_EVENTS if label == own] for own in (7, 8)}
    background = np.random.default_rng(1).normal(0, 0.05, (4000, 3))
    system = System("tally").learn_stream(background, examples=examples)
    found = system.listen(TEST)
    assert [(event.label, event.seconds) for event in found] == [(label, None) for _, _, label in TEST_EVENTS]


def test_examples_without_background_are_refused():
    data = {"takes": {"file": [np.eye(4), np.eye(4)[::-1]], "labels": [7, 8]}}
    data["idle"] = {"file": np.zeros((50, 4)), "background": True}
    with pytest.raises(InputError, match="also `learn` an item with `background: true`"):
        tapline.run({"topology": "tally", "data": data, "script": [{"learn": {"data": "takes"}}]})


def test_a_bad_event_is_named_as_an_item_of_the_argument():
    with pytest.raises(InputError, match=r"^events\[1\]: "):
        System("tally").learn_stream(TRAIN, [(10, 20, 7), (50, 40, 8)])


def test_a_value_that_rounds_to_the_end_of_the_scale_is_not_called_clipped():
    system = System("aligner", scale=(0, 255)).learn(np.arange(20.0))
    system.predict([255.4, -0.4])
    with pytest.warns(tapline.TaplineWarning, match="values clipped in all: 2"):
        system.predict([255.6, -0.6])


def test_thresholds_change_on_the_running_design_and_are_saved(system):
    fitted = dict(system.thresholds)
    middle = TEST_EVENTS[4][0] - 50
    before = system.listen(TEST[:middle])
    system.thresholds[7] = math.inf
    after = system.listen(TEST[middle:])
    assert [event.label for event in before + after] == [7, 8, 7, 8, 8, 8, 8]
    assert after[0].frame > middle

    copy = pickle.loads(pickle.dumps(system))
    assert {event.label for event in copy.listen(TEST)} == {8}
    copy.thresholds = fitted
    assert copy.thresholds == fitted
    with pytest.raises(InputError, match=r"9 was not learned; the labels are \[7, 8\]"):
        copy.thresholds[9] = 0.5


def test_a_call_for_the_other_kind_of_system_says_which_to_use(system):
    with pytest.raises(InputError, match="use `listen`"):
        system.classify(TEST)
    with pytest.raises(InputError, match="use `learn_stream`"):
        system.learn(TEST, 7)
    with pytest.raises(InputError, match="this is for sound"):
        system.listen(TEST, 20)
    with pytest.raises(InputError, match="call `learn_stream`"):
        System("tally").learn(TEST, 7).listen(TEST)


def test_sweeps_and_searches_can_require_detections():
    lines = ["first,last,label", *(",".join(map(str, event)) for event in TRAIN_EVENTS)]
    with open("events.csv", "w") as file:
        file.write("\n".join(lines))
    data = {"arm": {"file": np.array(TRAIN), "events": "events.csv", "rate": 20, "scale": [-2, 2]}}
    script = [{"learn": {"data": "arm", "events": "0..19"}}, {"evaluate": {"data": "arm", "events": "20.."}}]
    base = {"topology": "tally", "data": data, "script": script}
    require = {"hit_rate": "90%", "false_alarms_per_hour": 1, "mean_latency_seconds": 0.5}
    # So long a wait for a higher score makes every detection too late to be a hit.
    swept = tapline.sweep({"base": base, "vary": {"detector.patience": [50, 2]}, "require": require})
    assert [(row["hits"], row["misses"], row["f1"]) for row in swept.rows] == [(0, 10, 0), (10, 0, 1)]
    assert swept["cheapest"] == {"detector.patience": 2}

    found = tapline.search(base, {"topology": "tally"}, target="ice40-up5k", require=require)
    assert found.ok
    winner = tapline.run(base, found["cheapest"])["evaluations"][0]
    assert winner["hits"] >= 9
    assert winner["false_alarms"] == 0
