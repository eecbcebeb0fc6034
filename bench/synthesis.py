"""What the tools measure for a design, kept so that new estimates need no new synthesis."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Argument, require

Figures = dict[str, float]


@dataclass(frozen=True)
class Synthesis:
    program: Path
    cache: Path

    def output_of(self, folder: Path, *arguments: Argument) -> str:
        """A design that does not fit gives exit status 1, and still has figures."""
        done = subprocess.run([self.program, *arguments], cwd=folder, capture_output=True, text=True)
        require(done.returncode in (0, 1), f"tapline {arguments[0]} succeeds: {done.stderr}")
        return done.stdout

    def measure(self, folder: Path, options: Sequence[str], check: str, salt: str = "") -> Figures:
        """The figures of `tapline rtl OPTIONS CHECK`, by name. `salt` is whatever else they depend on."""
        with tempfile.TemporaryDirectory() as scratch:
            export = Path(scratch)
            target = json.loads(self.output_of(folder, "rtl", *options, "-o", export, "--json"))["target"]
            names = [*(export / "design.f").read_text(encoding="utf-8").split(), "synth.ys"]
            inputs = [export / name for name in names] + sorted(export.glob("preload/*"))
            digest = hashlib.sha256(f"{target} {check} {salt}".encode())
            for path in inputs:
                digest.update(path.read_bytes())
        kept = self.cache / f"{digest.hexdigest()}.json"
        if not kept.exists():
            print("measuring", *options, file=sys.stderr)
            self.cache.mkdir(parents=True, exist_ok=True)
            kept.write_text(self.output_of(folder, "rtl", *options, check, "--json"), encoding="utf-8")
        figures = json.loads(kept.read_text(encoding="utf-8"))["figures"]
        return {figure["name"]: figure["measured"] for figure in figures}
