"""Measures each speed goal as a ratio to a peer in the same run. It needs 15 GiB of memory."""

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
PLAIN_PRINT = {
    "gdb": "print -elements unlimited -repeats unlimited -- {}",
    "lldb": "target variable --show-all-children {}",
}


def offset_in_core(core, address):
    with core.open("rb") as file:
        return offset_of(file.read(1 << 20), address)


def measure(debugger, facts, core):
    debugger.python(f"globals().update(inside=__import__('runpy').run_path('{HERE}/inside.py'))")

    def seconds(line, repeats=REPEATS):
        return debugger.python(f"inside['command_seconds'](execute, {line!r}, {repeats})")

    def stats(name):
        return f"tensor stats {facts[name]['expression']} --json"

    debugger.select("hold")
    others = {name: PLAIN_PRINT[debugger.name].format(name) for name in ("integers", "structs")}
    unloaded = {name: seconds(line, 21) for name, line in others.items()}
    debugger.load_plugin()
    loaded = {name: seconds(line, 21) for name, line in others.items()}
    first = seconds(f"tensor print {facts['2x3']['expression']}", 1)
    for name in ("float32", "bfloat16"):
        data = int(debugger.json(f"tensor info {facts[name]['expression']}")["data"], 16)
        source = (str(core), offset_in_core(core, data)) if core else (debugger.pid(), data)
        ours, transposed = seconds(stats(name)), seconds(stats(f"{name} transposed"))
        reading = debugger.python(f"inside['reading_seconds'](*{source!r}, {GIB}, {REPEATS})")
        yield f"stats, 1 GiB of {name}: milliseconds", "", 1000 * ours
        yield f"stats, {name}: times faster than PyTorch", ">= 5", facts[name]["seconds"] / ours
        yield f"stats, {name}: over only reading", "<= 1.5", ours / reading
        yield f"stats, {name}: transposed over contiguous", "<= 1.2", transposed / ours
    for name, goal in (("2x3", 0.5), ("30x30", 10), ("64x512x512", 5)):
        ours = seconds(f"tensor print {facts[name]['expression']}", 201)
        yield f"print, {name}: times faster than repr", f">= {goal}", facts[name]["seconds"] / ours
    yield "first print: milliseconds", "<= 100", 1000 * first
    for name in others:
        yield f"10,000 {name}: loaded over not", "<= 1.2", loaded[name] / unloaded[name]
    if not core:
        yield (
            "stats: 10 GiB over 1 GiB",
            "<= 11",
            seconds(stats("10 GiB"), 3) / seconds(stats("float32")),
        )
        yield (
            "stats, 10 GiB: extra MiB",
            "<= 64",
            debugger.python(f"inside['extra_mebibytes'](execute, {stats('10 GiB')!r})"),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="a Python that has PyTorch")
    parser.add_argument("--gdb", default="gdb")
    parser.add_argument("--lldb", default="lldb")
    options = vars(parser.parse_args())
    torch, rows, columns = Torch(options["python"]), {}, []
    with tempfile.TemporaryDirectory() as scratch:
        for mode in ("live", "core"):
            argv = torch.script(HERE / "subject.py", scratch, mode)
            core = dump_core(argv, Path(scratch)) if mode == "core" else None
            for kind in (Gdb, Lldb):
                columns.append(f"{kind.name.upper()} {mode}")
                with kind(options[kind.name], root=None) as debugger:
                    if core:
                        debugger.open_core(torch.python, core)
                    else:
                        debugger.launch(argv)
                    facts = json.loads(Path(scratch, "facts.json").read_text())
                    for work, goal, figure in measure(debugger, facts, core):
                        missed = goal and not eval(f"{figure} {goal}")
                        rows.setdefault((work, goal), []).append(
                            f"{figure:.3g}{' (miss)' if missed else ''}"
                        )
    print("PyTorch {}.{}".format(*torch.release))
    print(f"| Measure | Goal | {' | '.join(columns)} |\n|---|---|{'---|' * len(columns)}")
    for (work, goal), figures in rows.items():
        print(f"| {work} | {goal} | {' | '.join(figures + [''] * (len(columns) - len(figures)))} |")


main()
