"""Reading cut WAV files, and listening to an hour of sound, against SciPy's spectrogram in float32."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import signal
from scipy.io import wavfile

from bench.harness import Bench, require
from bench.rows import Limit, Ratio, Row

RATE = 16_000
TUNES = {"up": (400, 1200, 3000), "down": (3000, 1200, 400), "": (1200, 1200, 1200)}
PEER = "scipy.signal.spectrogram"


def tunes(count: int, seed: int) -> NDArray[np.int16]:
    """Each takes 2 s: three notes in noise, from 0.6 s to 1.02 s."""
    random = np.random.default_rng(seed)
    sound = random.normal(0, 300, (count, 2 * RATE))
    for number, row in enumerate(sound):
        hertz = np.repeat(list(TUNES.values())[number % 3], 2240) * random.uniform(0.95, 1.05)
        row[9600 : 9600 + len(hertz)] += random.uniform(3000, 9000) * np.sin(
            2 * np.pi * hertz.cumsum() / RATE
        )
    return sound.ravel().astype(np.int16)


def write_stream(bench: Bench, name: str, sound: NDArray[np.int16]) -> dict[str, str]:
    wavfile.write(bench.folder / f"{name}.wav", RATE, sound)
    labels = [list(TUNES)[number % 3] for number in range(len(sound) // (2 * RATE))]
    bench.write(
        f"{name}.txt",
        "".join(f"{2 * at}.6\t{2 * at + 1}.02\t{label}\n" for at, label in enumerate(labels) if label),
    )
    return {"file": f"{name}.wav", "events": f"{name}.txt"}


def spectrogram(samples: NDArray[np.float32], rate: int) -> None:
    """With tapline's windows, and without SciPy's default of taking out each window's mean."""
    window = round(0.032 * rate)
    signal.spectrogram(samples, rate, "hann", window, window - rate // 50, detrend=False)


def read_with_scipy(paths: list[Path]) -> None:
    for path in paths:
        rate, samples = wavfile.read(path)
        spectrogram(samples.astype(np.float32), rate)


def read_cut_files(bench: Bench) -> Iterator[Row]:
    sound = tunes(30, seed=1).reshape(30, -1)[:, 4000:]
    for rate, seconds in (8000, 0.5), (16_000, 1), (44_100, 1):
        paths = [bench.folder / str(rate) / str(number % 3) / f"{number}.wav" for number in range(2000)]
        takes = signal.resample_poly(sound.astype(float), rate, RATE, axis=1).astype(np.int16)
        for number, path in enumerate(paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            wavfile.write(path, rate, takes[number % 30, : round(seconds * rate)])
        data = {"takes": {"file": str(rate)}}
        config = bench.write(
            "cut.yaml", {"topology": "tally", "data": data, "script": [{"learn": {"data": "takes"}}]}
        )
        ours, theirs = bench.tapline("check", config).seconds, bench.time(partial(read_with_scipy, paths))
        yield Ratio("read 2,000 WAV files", f"{seconds:g} s at {rate:,} Hz", ours, PEER, theirs, target=2)


def listen(bench: Bench) -> Iterator[Row]:
    def config(action: str, sound: NDArray[np.int16]) -> Path:
        data = {"sound": write_stream(bench, action, sound)}
        return bench.write(
            f"{action}.yaml", {"topology": "listener", "data": data, "script": [{action: {"data": "sound"}}]}
        )

    bench.tapline("run", config("learn", tunes(150, seed=2)), "--save", "tunes.memory", repeats=1)
    minutes = tunes(180, seed=3)
    hour = np.tile(minutes, 10)
    load = ("--load", "tunes.memory")
    short = bench.peak_megabytes("run", config("evaluate", minutes), *load)
    test = config("evaluate", hour)
    run = bench.tapline("run", test, *load, "--json")
    require(run.json()["evaluations"][0]["f1"] > 0.95, "the listener finds the tunes")
    theirs = bench.time(partial(spectrogram, hour.astype(np.float32), RATE))
    yield Ratio("listen to sound", "1 hour", run.seconds, PEER, theirs, target=0.5)
    yield Limit(
        "peak memory of an hour, over that of 6 minutes",
        bench.peak_megabytes("run", test, *load) - short,
        "MB",
        5,
    )


def measure(bench: Bench) -> Iterator[Row]:
    yield from read_cut_files(bench)
    yield from listen(bench)
