"""Holds the Verilog that we ship to the rules of style that need no reader."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CODES = re.findall(r"(\w+) =", (ROOT / "modules/parts/tapline_codes.vh").read_text())
RULES = {
    "allows implicit nets": r"\A(?!\s*`default_nettype none\n)",
    "changes the nets of the next file": r"(?<!\n`default_nettype wire\n)\Z",
    "declares a shared code again": rf"\blocalparam\b[^;]*\b({'|'.join(CODES)}) *=(?!=)",
    "assigns to a concatenation": r"(^|^[\w ,]+:|\)|\belse|\bassign|\bbegin)\s*\{[^;\n]*\}\s*<?=(?!=)",
}


def faults(source):
    code = re.sub(r"//.*", "", source)
    return [rule for rule, pattern in RULES.items() if re.search(pattern, code, re.MULTILINE)]


def module(body):
    return f"// A part.\n`default_nettype none\nmodule m;\n  {body}\nendmodule\n`default_nettype wire\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (module("always @(posedge clk) if ({a, b} == FRAME) c <= {a, b};"), []),
        ("module m;\nendmodule\n", ["allows implicit nets", "changes the nets of the next file"]),
        (module("localparam [2:0] IDLE = 0,\n      FRAME = 1;"), ["declares a shared code again"]),
        (module("always @(posedge clk) if (rst) {a, b} <= 0;"), ["assigns to a concatenation"]),
        (module("assign {a, b} = c;"), ["assigns to a concatenation"]),
    ],
)
def test_each_rule_finds_its_fault(source, expected):
    assert faults(source) == expected


def test_the_shipped_verilog_keeps_the_rules():
    paths = [path for folder in ("modules", "sim", "examples") for path in (ROOT / folder).rglob("*.v")]
    assert ROOT / "modules/parts/tapline_ram.v" in paths
    found = {str(path.relative_to(ROOT)): faults(path.read_text()) for path in paths}
    assert {name: rules for name, rules in found.items() if rules} == {}
