"""Times `tensor catch nan` on a step of distilgpt2, beside a checker inside the process."""

import argparse
import json
import re
from pathlib import Path

from debuggers import Gdb, Lldb

BATCHES = ((2, 64), (8, 128))
ROWS = {
    "Step: seconds": ("plain", None),
    "Checker inside: seconds": ("checker", None),
    "`catch nan`: seconds": ("caught", None),
    "`catch nan`: over the checker": ("caught", "checker"),
    "Disabled: over the step": ("disabled", "plain"),
    "Deleted: over the step": ("deleted", "plain"),
}


def measure(debugger, python, batch):
    verb = "breakpoint " if debugger.name == "lldb" else ""
    debugger.launch([python, Path(__file__).with_name("stepping.py"), *batch])
    for line in ("tensor catch nan", f"{verb}disable 1", f"{verb}delete 1"):
        debugger.run(line)
        debugger.resume()
    output = debugger.log()
    if debugger.name == "lldb":
        output += debugger.python("lldb.debugger.GetSelectedTarget().process.GetSTDOUT(1 << 20)")
    times = {}
    for line in re.findall(r'\{"\w+": [\d.]+\}', output):
        times.update(json.loads(line))
    return [times[over] / (times[under] if under else 1) for over, under in ROWS.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="with transformers")
    parser.add_argument("--lldb", default="lldb")
    arguments, columns = parser.parse_args(), {}
    for batch in BATCHES:
        for kind, executable in ((Gdb, "gdb"), (Lldb, arguments.lldb)):
            with kind(executable) as debugger:
                title = f"{kind.name.upper()}, {batch[0]} x {batch[1]}"
                columns[title] = measure(debugger, arguments.python, batch)
    print(f"| Measure | {' | '.join(columns)} |\n|{'---|' * (1 + len(columns))}")
    for row, figures in zip(ROWS, zip(*columns.values())):
        print(f"| {row} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


main()
