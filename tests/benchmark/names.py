"""Times names and `stack` on a fine-tune of distilgpt2, beside py-spy and pystack."""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import SOURCES
from runs import TOOL, waiting

REPEATS = 7


def seconds(lines):
    """The median for each line, or NaN if it fails. They take turns, after one round to warm up."""
    times = {name: [] for name in lines}
    for _ in range(1 + REPEATS):
        for name, line in lines.items():
            start = time.perf_counter()
            done = subprocess.run(list(map(str, line)), capture_output=True, text=True)
            if done.returncode and not times[name]:
                print(f"{name} fails: {done.stderr.splitlines()[:1]}", file=sys.stderr)
            times[name].append(math.nan if done.returncode else time.perf_counter() - start)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def measure(peers, subject, pystack, py_spy):
    took = seconds(
        {
            "list": [TOOL, *subject, "list"],
            "bare": [TOOL, *subject, "list", "--no-names"],
            "stack": [TOOL, *subject, "stack"],
            "threads": [TOOL, *subject, "--thread", "all", "stack"],
        }
    ) | seconds(
        {
            "pystack": [peers / "pystack", *pystack, "--native", "--locals"],
            "py-spy": [peers / "py-spy", "dump", *py_spy, "--locals"],
        }
    )
    return {
        "list: seconds": took["list"],
        "list: over --no-names": took["list"] / took["bare"],
        "stack: seconds": took["stack"],
        "stack: over pystack": took["stack"] / took["pystack"],
        "stack, all threads: over pystack": took["threads"] / took["pystack"],
        "stack, all threads: over py-spy": took["threads"] / took["py-spy"],
    }


def measure_both(python, samples, folder):
    peers = Path(python).parent
    with waiting([python, SOURCES / "fine_tune.py", folder, samples]) as process:
        pid, core = process.pid, f"{folder}/core.{process.pid}"
        subprocess.run(["gcore", "-o", f"{folder}/core", str(pid)], check=True, capture_output=True)
        return {
            "Live": measure(peers, ["pid", pid], ["remote", pid], ["--pid", pid, "--native"]),
            "Core": measure(peers, ["core", core], ["core", core], ["--core", core]),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="with transformers, py-spy and pystack")
    python, columns = parser.parse_args().python, {}
    for samples, label in ((0, ""), (1_000_000, ", 1,000,000 objects")):
        with tempfile.TemporaryDirectory() as folder:
            for where, column in measure_both(python, samples, folder).items():
                columns[where + label] = column
    print(f"| Measure | {' | '.join(columns)} |\n|{'---|' * (1 + len(columns))}")
    for row in columns["Live"]:
        figures = [f"{column[row]:.2f}".replace("nan", "fails") for column in columns.values()]
        print(f"| {' | '.join([row, *figures])} |")


main()
