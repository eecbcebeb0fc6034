"""Forecasts of trends and of many steps, and a loop that learns as it goes."""

import pickle

import numpy as np
import pytest

import tapline
from tapline import System

STEPS = np.arange(3000)


def wave(trend=0.0, noise=0.02, period=47.3):
    return (
        np.sin(2 * np.pi * STEPS / period) + trend * STEPS + np.random.default_rng(1).normal(0, noise, 3000)
    )


def error(forecasts, truth):
    return np.abs(np.asarray(forecasts, np.float64) - truth).mean()


@pytest.mark.parametrize("trend", [0.0005, 0.003, -0.003])
def test_a_trend_is_forecast_better_than_by_the_last_value(trend):
    series = wave(trend)
    unseen = series[2000:]
    forecasts = System("aligner").learn(series[:2000]).predict(unseen).frames
    assert error(forecasts[:-1], unseen[1:]) < 0.6 * error(unseen[:-1], unseen[1:])


@pytest.mark.parametrize("trend", [0, 0.003])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_all_the_steps_that_are_asked_for_are_given(trend, noise):
    series = wave(trend, noise)
    system = System("aligner").learn(series[:2000])
    # The first cue is the end of what was learned.
    for start in range(2000, 2900, 110):
        truth = series[start : start + 48]
        recall = system.recall(series[start - 100 : start], steps=48)
        assert (len(recall.frames), recall.stop) == (48, "steps")
        assert error(recall.frames, truth) < 0.5 * error(series[start - 1], truth)


def test_a_recall_without_steps_still_declines_and_an_exact_one_ends():
    series = wave(noise=0.1)
    system = System("aligner").learn(series[:2000])
    assert system.recall(wave(period=11)[:50]).stop == "unknown"
    rest = system.recall(series[1900:1990], steps=48)
    assert rest.stop == "end"
    assert np.allclose(rest.frames, series[1990:2000], atol=0.01)


def test_a_smooth_path_that_never_repeats_is_still_recalled_at_double_speed():
    noise = np.random.default_rng(4).normal(0, 1, (3, 1029))
    path = np.stack([np.convolve(channel, np.hanning(30), "valid") for channel in noise], axis=1)
    system = System("aligner").learn(path)
    for start in range(50, 900, 85):
        # The 20 frames of the cue end at start + 38.
        recalled = system.recall(path[start : start + 40 : 2]).frames[:5]
        assert np.allclose(recalled, path[start + 39 : start + 44], atol=0.2)


@pytest.mark.parametrize("step", [1, 0.37])
def test_room_for_a_trend_never_merges_values_that_had_a_level_each(step):
    ramp = np.arange(200) * step
    assert np.allclose(System("aligner").learn(ramp).recall(ramp[:5]).frames, ramp[5:], atol=step / 2)


def test_a_script_and_a_saved_memory_forecast_as_the_system_does():
    series = wave(0.003)
    system = System("aligner").learn(series[:2000])
    wanted = system.recall(series[2400:2500], steps=48).frames
    assert np.array_equal(
        pickle.loads(pickle.dumps(system)).recall(series[2400:2500], steps=48).frames, wanted
    )
    script = [
        {"learn": {"data": "wave", "range": "0..1999"}},
        {"recall": {"data": "wave", "range": "2400..2499"}, "steps": 48},
        {"evaluate": {"data": "wave", "range": "2400..2519"}, "cue_length": 100, "steps": 10},
    ]
    result = tapline.run({"topology": "aligner", "data": {"wave": series}, "script": script})
    assert np.allclose(np.ravel(result["recalls"][0]["values"]), wanted)
    assert result["evaluations"][0]["answer_rate"] == 1


def live_forecasts(system, series, first, lesson):
    forecasts = []
    for now in range(first, len(series)):
        forecasts.append(system.step(series[now]).frame)
        system.learn(lesson(now))
    assert all(forecast is not None for forecast in forecasts[1:])
    return np.array(forecasts[1:])


def test_a_loop_learns_a_new_rhythm_from_single_readings():
    # The rhythm is noise that repeats, so nothing but having learned it can forecast it.
    rhythm = np.random.default_rng(2).uniform(-1, 1, 23)
    series = np.concatenate([wave()[:500], np.tile(rhythm, 60)])
    system = System("aligner").learn(series[:500])
    forecasts = live_forecasts(system, series, 500, lambda now: series[now : now + 1])
    assert error(forecasts[:20], series[501:521]) > 0.3
    assert error(forecasts[-300:], series[-300:]) < 0.05
    loaded = pickle.loads(pickle.dumps(system))
    assert np.allclose(loaded.recall(rhythm, steps=10).frames, rhythm[:10], atol=0.02)
    assert loaded.costs()["total"]["stored_bits"] == system.costs()["total"]["stored_bits"]


@pytest.mark.filterwarnings("ignore:.*clipped")
@pytest.mark.parametrize("frames", [1, 2, 200])
def test_a_loop_follows_a_trend_past_its_first_scale(frames):
    series = wave(0.005)[: 900 if frames == 1 else 360]
    system = System("aligner").learn(series[:300])
    forecasts = live_forecasts(system, series, 300, lambda now: series[now + 1 - frames : now + 1])
    assert error(forecasts, series[301:]) < error(series[300:-1], series[301:])


def test_any_design_goes_on_answering_after_a_lesson():
    frames = np.random.default_rng(3).random((12, 8, 8)) < 0.5
    system = System("tracker").learn(frames[:8])
    for now in range(7):
        answer = system.step(frames[now])
        assert now == 0 or np.array_equal(answer.frame, frames[now])
        system.learn(frames[8:])
    system.clear()
    assert system.step(frames[7]).frame is None
