"""Times each scan of 1 GiB beside only reading, and beside PyTorch. It needs 16 GiB of memory."""

import argparse
import json
import tempfile
from pathlib import Path

from cores import offset_of
from debuggers import Gdb, Lldb
from programs import Torch, dump_core

HERE = Path(__file__).resolve().parent
GIB = 1 << 30
REPEATS = 7
DTYPES = ["float32", "bfloat16", "float16", "float8_e4m3fn", "int8", "int64"]
# Each command, with PyTorch's way to the same answer, and the tensors that it has to read.
COMMANDS = [
    ("stats t --json", "stats --json", ["t"]),
    ("stats t", "stats", ["t"]),
    ("stats transposed", "stats", ["t"]),
    ("find t > 5.5", "find >", ["t"]),
    ("find t nonfinite", "find nonfinite", ["t"]),
    ("diff t, other", "diff", ["t", "other"]),
    ("plot t", None, ["t"]),
    ("plot transposed", None, ["t"]),
]


def prepare(debugger, core):
    """Returns where `inside.py` finds the bytes of each tensor."""
    debugger.python(f"globals().update(inside=__import__('runpy').run_path('{HERE}/inside.py'))")
    starts = {
        name: int(debugger.json(f"tensor info {name}")["data"], 16) for name in ("t", "other")
    }
    if not core:
        return debugger.pid(), starts
    with core.open("rb") as file:
        headers = file.read(1 << 20)
    return str(core), {name: offset_of(headers, start) for name, start in starts.items()}


def measure(debugger, core, peers):
    source, starts = prepare(debugger, core)
    rows = {}

    def race(line, names, repeats, is_cold):
        arguments = (f"tensor {line}", source, [starts[n] for n in names], GIB, repeats, is_cold)
        return debugger.python(f"inside['race_with_reading'](execute, *{arguments!r})")

    for line, peer, names in COMMANDS:
        ours, reading = race(line, names, REPEATS, False)
        faster = f"{peers[peer] / ours:.1f}" if peer else ""
        rows[f"`{line}`"] = [f"{ours:.2f}", f"{ours / reading:.2f}", faster]
    if core:
        ours, reading = race("stats t", ["t"], 1, True)
        rows["`stats t`, cold"] = [f"{ours:.2f}", f"{ours / reading:.2f}", ""]
    return rows


def measure_dtype(options, dtype, scratch):
    torch = Torch(options.python)
    argv = torch.script(HERE / "scanned.py", scratch, dtype)
    core = dump_core(argv, scratch)
    peers = json.loads((scratch / "facts.json").read_text())
    with Gdb(options.gdb) as debugger:
        debugger.launch(argv)
        live = measure(debugger, None, peers)
    with Lldb(options.lldb) as debugger:
        debugger.open_core(torch.python, core)
        dead = measure(debugger, core, peers)
    for name, figures in dead.items():
        print(f"| {' | '.join([dtype, name, *live.get(name, [''] * 3), *figures])} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="a Python that has PyTorch 2.1 or later")
    parser.add_argument("--gdb", default="gdb")
    parser.add_argument("--lldb", default="lldb")
    parser.add_argument("dtypes", nargs="*", default=DTYPES)
    options = parser.parse_args()
    figures = "over reading | times PyTorch's speed"
    print(f"| Dtype | Command | Live: seconds | {figures} | Core: seconds | {figures} |")
    print("|---" * 8 + "|")
    for dtype in options.dtypes:
        with tempfile.TemporaryDirectory() as scratch:
            measure_dtype(options, dtype, Path(scratch))


main()
