"""Times printing, and `stats` of a very large tensor. It needs 15 GiB of memory."""

import argparse
import json
import tempfile
from pathlib import Path

from debuggers import Gdb, Lldb
from programs import Torch, dump_core

HERE = Path(__file__).resolve().parent
REPEATS = 7
PLAIN_PRINT = {
    "gdb": "print -elements unlimited -repeats unlimited -- {}",
    "lldb": "target variable --show-all-children {}",
}


def measure(debugger, facts, core):
    debugger.python(f"globals().update(inside=__import__('runpy').run_path('{HERE}/inside.py'))")

    def seconds(line, repeats=REPEATS):
        return debugger.python(f"inside['command_seconds'](execute, {line!r}, {repeats})")

    def stats(name):
        return f"tensor stats {facts[name]['expression']}"

    debugger.select("hold")
    others = {name: PLAIN_PRINT[debugger.name].format(name) for name in ("integers", "structs")}
    unloaded = {name: seconds(line, 21) for name, line in others.items()}
    debugger.load_plugin()
    loaded = {name: seconds(line, 21) for name, line in others.items()}
    first = seconds(f"tensor print {facts['2x3']['expression']}", 1)
    for name in ("2x3", "30x30", "64x512x512"):
        ours = seconds(f"tensor print {facts[name]['expression']}", 201)
        yield f"`print`, {name}: times the speed of `repr`", facts[name]["seconds"] / ours
    yield "First `print`: milliseconds", 1000 * first
    for name in others:
        yield f"10,000 {name}: loaded over not", loaded[name] / unloaded[name]
    if not core:
        yield "`stats`: 10 GiB over 1 GiB", seconds(stats("10 GiB"), 3) / seconds(stats("1 GiB"))
        extra = debugger.python(f"inside['extra_mebibytes'](execute, {stats('10 GiB')!r})")
        yield "`stats`, 10 GiB: extra MiB", extra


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
                    for work, figure in measure(debugger, facts, core):
                        rows.setdefault(work, []).append(f"{figure:.2f}")
    print("PyTorch {}.{}".format(*torch.release))
    print(f"| Measure | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for work, figures in rows.items():
        print(f"| {work} | {' | '.join(figures + [''] * (len(columns) - len(figures)))} |")


main()
