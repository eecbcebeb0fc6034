"""Frames for the cases, one per row."""

import functools
import gzip
import subprocess
from pathlib import Path
from typing import Literal

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view

Frames = npt.NDArray[np.uint8]
Floats = npt.NDArray[np.float32]
Split = Literal["train", "t10k"]


def fashion_file(split: Split = "train") -> Path:
    return Path(f"/usr/share/datasets/fashion-mnist/{split}-images-idx3-ubyte.gz")


@functools.cache
def fashion(split: Split = "train") -> Frames:
    """Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017): 60,000 training and 10,000 test images of 28x28."""
    pixels = np.frombuffer(gzip.decompress(fashion_file(split).read_bytes()), np.uint8, offset=16)
    return pixels.reshape(-1, 784)


# One photograph of each scene, from OpenCV's examples.
PHOTOGRAPHS = (
    "aero1 aero3 aloeL apple baboon board building butterfly fruits home leuvenA messi5 orange "
    "squirrel_cls stuff"
)


def photograph(name: str) -> Frames:
    path = f"/usr/share/doc/opencv-doc/examples/data/{name}.jpg"
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        path,
        "-pix_fmt",
        "gray",
        "-c:v",
        "pgm",
        "-f",
        "image2pipe",
        "-",
    ]
    _, size, _, pixels = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, np.uint8).reshape(height, width)


@functools.cache
def patches() -> Frames:
    """60,000 grey patches of 28x28, drawn from every seventh row and column of the photographs.

    They show how the search does on data that it was not tuned for. Never profile or tune on them.
    """
    windows = [sliding_window_view(photograph(name), (28, 28))[::7, ::7] for name in PHOTOGRAPHS.split()]
    every: Frames = np.concatenate([each.reshape(-1, 784) for each in windows])
    return every.take(np.random.default_rng(1).choice(len(every), 60_000, replace=False), axis=0)


def random_frames(count: int, pixels: int, seed: int = 1) -> Frames:
    return np.random.default_rng(seed).integers(0, 256, (count, pixels), dtype=np.uint8)


def binary(frames: Frames) -> Frames:
    return (frames >= 128).astype(np.uint8) * np.uint8(255)


def small_shapes(count: int) -> Frames:
    """Test images in black and white at 14x14, which every topology can take."""
    return binary(fashion("t10k")[:count].reshape(-1, 28, 28)[:, ::2, ::2].reshape(count, -1))


def with_noise(frames: Frames, share: float, seed: int = 1) -> Frames:
    """Inverts that share of each frame's pixels, as `noise` does in a script."""
    random = np.random.default_rng(seed)
    noisy = frames.copy()
    pixels = frames.shape[1]
    for frame in noisy:
        frame[random.choice(pixels, round(share * pixels), replace=False)] ^= 255
    return noisy


def normalised(frames: Frames) -> Floats:
    """Centred and of length 1, so that an inner product is Pearson's R."""
    rows = frames.astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return rows
