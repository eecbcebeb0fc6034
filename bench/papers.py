"""The twenty sequences of Wang and Alkon (1995), as the shipped config has them."""

import re

from bench.harness import ROOT

FONT = {"font": "/usr/share/fonts/X11/misc/wenquanyi_9pt.pcf", "size": "11x11"}
SEQUENCES: list[str] = re.findall(
    r"learn: (\w+)", (ROOT / "configs/paper-1995.yaml").read_text(encoding="utf-8")
)


def learn_cycles(sequences: list[str]) -> list[dict[str, object]]:
    return [{"learn": sequence, "cyclic": True} for sequence in sequences]
