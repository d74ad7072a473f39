"""Times saving a model, comparing ranks and merging their reports. It needs 15 GiB of memory."""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from runs import TOOL, tool, waiting

HERE = Path(__file__).resolve().parent
REPEATS = 5
PARSE_ALL = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    json.loads(path.read_bytes())
"""


def seconds(*lines, between=lambda: None):
    """The median for each line. They take turns, after one round to warm up."""
    times = [[] for _ in lines]
    for _ in range(1 + REPEATS):
        for line, own in zip(lines, times):
            between()
            start = time.perf_counter()
            subprocess.run(list(map(str, line)), check=True, capture_output=True)
            own.append(time.perf_counter() - start)
    return [statistics.median(each[1:]) for each in times]


def peak_mebibytes(*line):
    with subprocess.Popen(list(map(str, line)), stdout=subprocess.DEVNULL) as process:
        return os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def row(work, ours, peer_name, peer):
    print(f"| {work} | {ours:.2f} | {peer_name} | {ours / peer:.2f} |", flush=True)


def measure_saving(subject, folder):
    saved, output = folder / "saved.safetensors", folder / "output.safetensors"

    def clear():
        output.unlink(missing_ok=True)
        os.sync()

    for model in ("same_float32", "same_bfloat16"):
        tool(*subject, "save", model, saved, "--force")
        lines = [TOOL, *subject, "save", model, output], ["cp", "--reflink=never", saved, output]
        ours, copying = seconds(*lines, between=clear)
        row(f"`save`, {model[5:]}, from a {subject[0]}", ours, "`cp`", copying)


def measure_comparing(cores, folder):
    """Each peer reads as many bytes, in files that are the same."""
    saved = folder / "saved.safetensors"
    subprocess.run(["cp", saved, folder / "copy"], check=True)
    peer = ["cmp", saved, folder / "copy"]
    for model, words in (
        ("same_float32", "float32, the same"),
        ("same_bfloat16", "bfloat16, the same"),
        ("drifted", "bfloat16, every element different"),
    ):
        ours, theirs = seconds([TOOL, "core", *cores, "compare", model], peer)
        row(f"`compare`, two ranks, {words}", ours, "`cmp`", theirs)
    for model, words in (("same_bfloat16", "unchanged"), ("drifted", "every element changed")):
        ours, theirs = seconds([TOOL, "core", cores[0], "diff", f"{model},", saved], peer)
        row(f"`diff` with a checkpoint, bfloat16, {words}", ours, "`cmp`", theirs)


def measure_merging(core, folder):
    report = json.loads(tool("core", core, "report", "same_float32", "--json", "--digests").stdout)
    for count in (1_000, 10_000):
        files = folder / str(count)
        files.mkdir()
        for number in range(count):
            report["read"]["rank"] = {"role": "rank", "number": number, "world_size": count}
            (files / f"{number}.json").write_text(json.dumps(report, separators=",:"))
        ours, parsing = seconds([TOOL, "merge", files], [sys.executable, "-c", PARSE_ALL, files])
        size = (files / "0.json").stat().st_size // 1000
        row(f"`merge`, {count:,} files of {size} kB", ours, "Python's `json.loads`", parsing)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="a Python that has PyTorch 2.1 or later")
    python = parser.parse_args().python
    print("| Work | Seconds | Peer | Over the peer |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with contextlib.ExitStack() as stack:
            pids = [stack.enter_context(waiting([python, HERE / "rank.py", n])).pid for n in (0, 1)]
            measure_saving(["pid", pids[0]], folder)
            line = ["gcore", "-o", folder / "core", *map(str, pids)]
            subprocess.run(line, check=True, capture_output=True)
        cores = [folder / f"core.{pid}" for pid in pids]
        measure_saving(["core", cores[0]], folder)
        measure_comparing(cores, folder)
        measure_merging(cores[0], folder)
        for count in (2, 8, 64):
            peak = peak_mebibytes(TOOL, "core", *cores * (count // 2), "compare", "same_float32")
            print(f"compare, {count} ranks: peak of {peak:.0f} MiB")
        peak = peak_mebibytes(TOOL, "core", cores[0], "save", "drifted", folder / "x.safetensors")
        print(f"save: peak of {peak:.0f} MiB")


main()
