"""Times `tensorloupe core FILE list`. It needs 20 GiB of memory, and 15 GiB in TMPDIR."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from programs import dump_core
from runs import TOOL

CROWD = Path(__file__).resolve().parent / "crowd.py"


def measure(line):
    """Median seconds and peak MiB, after a run that fills the page cache."""
    runs = []
    for _ in range(4):
        start = time.perf_counter()
        child = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        assert child.returncode == 0, line
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return [statistics.median(figures) for figures in zip(*runs[1:])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="a Python that has PyTorch")
    parser.add_argument("--gdb", default="gdb")
    options = parser.parse_args()
    print("| Core | Tensors | Seconds | Peak MiB | Ratio | Goal |\n|---|---|---|---|---|---|")
    for pair in ([(1000, 1200), (1000, 13800)], [(100_000, 100), (1_000_000, 100)]):
        smaller = None
        for count, megabytes in pair:
            with tempfile.TemporaryDirectory() as scratch:
                core = dump_core([options.python, CROWD, str(count), str(megabytes)], Path(scratch))
                seconds, peak = measure([TOOL, "core", core, "list"])
                if smaller:
                    ratio = f"{seconds / smaller:.1f} times the row above | about 10"
                else:
                    opening = measure([options.gdb, "-nx", "-batch", options.python, core])[0]
                    ratio = f"{opening / seconds:.1f} times sooner than GDB opens it | "
                    ratio += ">= 10" * (count == 1000)
                size, smaller = core.stat().st_size / 1e9, seconds
                print(
                    f"| {size:.1f} GB | {count:,} | {seconds:.2f} | {peak:.0f} | {ratio} |",
                    flush=True,
                )


main()
