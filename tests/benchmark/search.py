"""Times the search for tensors. It needs 16 GiB of memory, and 8 GiB in TMPDIR."""

import argparse
import contextlib
import os
import runpy
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from debuggers import Gdb, Lldb
from programs import dump_core
from runs import TOOL, waiting

HERE = Path(__file__).resolve().parent
ALLOCATORS = {
    "glibc": "",
    "jemalloc": "libjemalloc.so.2",
    "tcmalloc": "libtcmalloc_minimal.so.4",
    "mimalloc": "libmimalloc.so",
}
REPEATS = 5
evict = runpy.run_path(str(HERE / "inside.py"))["evict"]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float  # the peak
    bytes_read: float  # from files


def run_once(line):
    start = time.perf_counter()
    child = subprocess.Popen(
        list(map(str, line)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - start
    bytes_read = int(Path(f"/proc/{child.pid}/io").read_text().split()[1])
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0, line
    return Cost(seconds, usage.ru_maxrss / 1024, bytes_read)


def cost(*line):
    """The medians, after a run that fills the page cache."""
    runs = [run_once(line) for _ in range(1 + REPEATS)]
    return Cost(*map(statistics.median, zip(*runs[1:])))


def report(work, seconds, comparison):
    print(f"| {work} | {seconds:.3f} | {comparison} |", flush=True)


def crowd(options, kind, amount, end="wait"):
    return [options.python, HERE / "crowd.py", kind, str(amount), end]


@contextlib.contextmanager
def core_of(argv):
    with tempfile.TemporaryDirectory() as scratch:
        yield dump_core(argv, Path(scratch))


def ask(process, line):
    process.stdin.write(f"{line}\n")
    process.stdin.flush()


def measure_data(options):
    with core_of(crowd(options, "mebibytes", 410, "die")) as core:
        tenth = cost(TOOL, "core", core, "list").seconds
    for name, library in ALLOCATORS.items():
        argv = ["env", f"LD_PRELOAD={library}", *crowd(options, "mebibytes", 4096, "die")]
        with core_of(argv) as core:
            whole = cost(TOOL, "core", core, "list")
            share = whole.bytes_read / core.stat().st_size
            work = "`list`, a core with 4 GiB of tensors"
            report(f"{work}, {name}", whole.seconds, f"Reads {share:.0%} of it")
            if library:
                continue
            report(
                "The same with a tenth of the data",
                tenth,
                f"The whole takes {whole.seconds / tenth:.2f} times as long",
            )
            opening = run_once([options.gdb, "-nx", "-batch", options.python, core]).seconds
            report(
                "GDB, only opening the whole",
                opening,
                f"{opening / whole.seconds:.0f} times as long",
            )
            evict(core)
            cold = run_once([TOOL, "core", core, "list"]).seconds
            evict(core)
            reading = run_once(["cat", core]).seconds
            report("`list`, the whole, cold", cold, f"{cold / reading:.2f} times as long as `cat`")
    with waiting(crowd(options, "mebibytes", 1024)) as process:
        tenth = cost(TOOL, "pid", process.pid, "list").seconds
    with waiting(crowd(options, "mebibytes", 10240)) as process:
        whole = cost(TOOL, "pid", process.pid, "list").seconds
        report(
            "`list`, a process with 10 GiB of tensors",
            whole,
            f"{whole / tenth:.2f} times as long as with 1 GiB",
        )
        pauses = []
        for _ in range(REPEATS):
            ask(process, "watch")
            time.sleep(0.1)
            run_once([TOOL, "pid", process.pid, "stats", "model.fc.weight"])
            ask(process, "")
            pauses.append(float(process.stdout.readline()))
        report("The pause for `stats model.fc.weight` in it", statistics.median(pauses), "")


def measure_million(options):
    with waiting(crowd(options, "tensors", 1_000_000)) as process:
        costs = {
            f"`{' '.join(words)}`, a process": cost(TOOL, "pid", process.pid, *words)
            for words in (["list"], ["list", "--group", "holder"])
        }
        peers = []
        for _ in range(3):
            ask(process, "peer")
            peers.append(float(process.stdout.readline()))
        peer = statistics.median(peers)
    with core_of(crowd(options, "tensors", 1_000_000, "die")) as core:
        costs["`list`, a core"] = cost(TOOL, "core", core, "list")
    for work, each in costs.items():
        speed = f"{peer / each.seconds:.1f} times the speed of `gc.get_objects()`"
        comparison = f"{speed}, in {each.mebibytes:.0f} MiB"
        report(f"{work} with a million tensors", each.seconds, comparison)


def measure_untouched(options):
    seconds = []
    for gibibytes in (1, 1024):
        with waiting(crowd(options, "untouched", gibibytes)) as process:
            seconds.append(cost(TOOL, "pid", process.pid, "list").seconds)
    report(
        "`list`, a process with 1 TiB untouched",
        seconds[1],
        f"{seconds[1] / seconds[0]:.2f} times as long as with 1 GiB",
    )


def measure_threads(options):
    for kind, words in (("threads", "idle threads"), ("workers", "threads with a tensor each")):
        with waiting(crowd(options, kind, 100)) as process:
            one = cost(TOOL, "pid", process.pid, "stack").seconds
            every = cost(TOOL, "pid", process.pid, "stack", "--thread", "all").seconds
            as_json = cost(TOOL, "pid", process.pid, "stack", "--thread", "all", "--json").seconds
        report(
            f"`stack --thread all`, 100 {words}",
            every,
            f"{every / one:.1f} times as long as for one",
        )
        report("The same with `--json`", as_json, f"{as_json / one:.1f} times as long as for one")


def measure_again(options):
    for kind in (Gdb, Lldb):
        executable = getattr(options, kind.name)
        with waiting(crowd(options, "mebibytes", 1024)) as process, kind(executable) as debugger:
            debugger.attach(process.pid)
            debugger.python(
                f"globals().update(inside=__import__('runpy').run_path('{HERE}/inside.py'))"
            )
            data = debugger.json("tensor info held[0]")["data"]
            first, *later = (
                debugger.python(f"inside['command_seconds'](execute, 'tensor {line}', 1)")
                for line in ("list", "list", f"whose {data}", "stack")
            )
        for name, seconds in zip(("list", "whose", "stack"), later):
            report(
                f"`{name}` after `list`, {kind.name.upper()}",
                seconds,
                f"{seconds / first:.2f} of the first's time",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="a Python that has PyTorch")
    parser.add_argument("--gdb", default="gdb")
    parser.add_argument("--lldb", default="lldb")
    options = parser.parse_args()
    print("| Work | Seconds | Comparison |\n|---|---|---|")
    for measure in (
        measure_threads,
        measure_again,
        measure_untouched,
        measure_million,
        measure_data,
    ):
        measure(options)


main()
