"""Turns an unpacked bitstream into the module `chip`, for `tapline emulate`.

icebox_vlog does the work, but it leaves out the DSP blocks. It is run in this process, so that they can be
added from its own tables. Usage: bitstream_to_verilog.py ICEBOX_VLOG PACKAGE PCF ASC VERILOG
"""

import contextlib
import gc
import importlib
import io
import re
import runpy
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# The same for every board. A port that the bitstream lacks stays unconnected.
HEADER = "module chip (input clk, rx, mic_sd, output logic tx, mic_sck, mic_ws, output logic [15:0] led);\n"
PORT = r"(?:clk|rx|tx|mic_\w+|led\[\d+\])"
NET = r"(?<![\w'])[a-z]\w*(?:\[\d+\])?"

Segment = tuple[int, int, str]


def buses(bits: Mapping[str, str]) -> str:
    """Connects by name, and joins such bits as `A_0` and `A_1` into the bus `A`."""
    by_name: dict[str, dict[int, str]] = defaultdict(dict)
    for bit, value in bits.items():
        name, _, number = bit.rpartition("_")
        by_name[name if number.isdigit() else bit][int(number) if number.isdigit() else 0] = value
    joined = {name: ", ".join(bus[bit] for bit in sorted(bus, reverse=True)) for name, bus in by_name.items()}
    return ", ".join(f".{name}({{{bus}}})" for name, bus in joined.items())


def setting(chip: Any, x: int, y: int, name: str) -> str:
    place = next(entry[0][0] for entry in chip.tile_db(x, y) if entry[1:3] == ["IpConfig", name])
    row, column = map(int, re.findall(r"\d+", place))
    return f"1'b{chip.tile(x, y)[row][column]}"


def dsp_block(chip: Any, nets: Mapping[Segment, str], x: int, y: int) -> str:
    """Empty if the block is not in use."""
    pins = chip.get_dsp_nets_db(x, y)
    if not any(segment in nets for name, segment in pins.items() if name.startswith("O_")):
        return ""
    open_outputs = {name: f"dsp_{x}_{y}_{name}" for name in pins if name == "CO" or name.startswith("O_")}
    unconnected = open_outputs | {"CE": "1'b1"}
    ports = {name: nets.get(segment, unconnected.get(name, "1'b0")) for name, segment in pins.items()}
    settings = {name: setting(chip, *place) for name, place in chip.get_dsp_config_db(x, y).items()}
    return (
        f"wire {', '.join(open_outputs.values())};\n"
        f"SB_MAC16 #({buses(settings)}) dsp_{x}_{y} ({buses(ports)});\n"
    )


def as_table(lut: re.Match[str]) -> str:
    """A LUT's nest of `?:` as a look-up, which runs faster since it has no branches."""
    inputs = sorted(set(re.findall(NET, lut["formula"])))
    if len(inputs) < 2:
        return lut[0]
    # Python works out all 16 rows at once.
    columns = dict(zip(inputs, ["0xAAAA", "0xCCCC", "0xF0F0", "0xFF00"], strict=False))
    formula = re.sub(NET, lambda net: columns[net[0]], lut["formula"]).replace("1'b", "-").replace("!", "~")
    formula = re.sub(r"\((\w+) \?", r"choose(\1,", formula).replace(" :", ",")
    table = eval(formula, {"choose": lambda test, one, zero: test & one | ~test & zero}) & 0xFFFF
    return f"1'(32'h{table:x} >> {{{', '.join(reversed(inputs))}}});"


def trace_each_wire_once(chip_type: Any) -> None:
    """icebox would trace a wire again from each of its segments, which takes most of its time."""
    trace = chip_type.expand_net
    wires: dict[Segment, set[Segment]] = {}

    def wire_of(chip: Any, segment: Segment) -> set[Segment]:
        if segment not in wires:
            wire = trace(chip, segment)
            wires.update(dict.fromkeys(wire, wire))
        return wires[segment]

    chip_type.expand_net = wire_of


def main(program: str, package: str, pcf: str, asc: str, verilog: str) -> None:
    gc.disable()  # icebox makes millions of objects, and no cycles.
    # It does not know this option.
    Path(pcf).write_text(Path(pcf).read_text().replace("-pullup yes", ""))
    script = Path(program).resolve()
    sys.path.insert(0, str(script.parent))
    trace_each_wire_once(importlib.import_module("icebox").iceconfig)
    sys.argv = [program, "-S", "-d", package, "-p", pcf, asc]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        variables = runpy.run_path(str(script))
    chip, nets = variables["ic"], variables["seg2net"]
    body = printed.getvalue().partition(");\n")[2].rpartition("endmodule")[0]
    body += "".join(dsp_block(chip, nets, x, y) for x, y in chip.dsp_tiles[0])
    body = re.sub(r"\\(led\[\d+\]) ", r"\1", body)
    body = re.sub(r"/\* LUT [^*]*\*/ (?P<formula>.*);", as_table, body)
    # An output that a flip-flop drives is declared again as a register.
    body = re.sub(rf"^wire {PORT} ?;$", "", body, flags=re.MULTILINE)
    body = re.sub(rf"^reg ({PORT}) = 0 ?;$", r"initial \1 = 0;", body, flags=re.MULTILINE)
    Path(verilog).write_text(f"{HEADER}{body}endmodule\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
