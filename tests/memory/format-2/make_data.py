"""Writes, in the working folder, what the aligner's memories learned, and new takes to test them on."""

import math
import struct
import wave
from pathlib import Path


def write_table(path, rises, length, offset):
    rows = ["time,volts,pascals,shock"]
    for step in range(length):
        along = step / (length - 1)
        volts = (along if rises else 1 - along) ** 2 + offset
        # Two large shocks among faint ones give this channel a curved scale.
        shock = {3: 50, 4: -40}.get(step, step * 3 % 7 / 100)
        rows.append(f"{step * 20},{volts:.3f},{90_000 + step * 7 % 5 * 100},{shock}")
    path.write_text("\n".join(rows) + "\n")


def write_glide(path, rises, length, offset):
    """A tone that glides between 400 and 3,000 Hz."""
    samples, phase = [], 0.0
    for step in range(length * 160):
        along = step / (length * 160)
        phase += 2 * math.pi * (400 + 1000 * offset + 2600 * (along if rises else 1 - along)) / 8000
        samples.append(round(9000 * math.sin(phase)))
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack(f"<{len(samples)}h", *samples))


for kind, suffix, write in [("tables", "csv", write_table), ("sounds", "wav", write_glide)]:
    for part, takes in [("learned", [(12, 0), (14, 0.04)]), ("new", [(13, 0.02)])]:
        for label in ["fall", "rise"]:
            folder = Path(part, kind, label)
            folder.mkdir(parents=True)
            for length, offset in takes:
                write(folder / f"{length}.{suffix}", label == "rise", length, offset)
Path("learned/series.csv").write_text("load\n" + "-1.5\n3.6\n0.5\n2.5\n-0.5\n" * 8)
Path("new/series.csv").write_text("load\n0.5\n2.5\n-0.5\n-1.5\n")
