"""Times a GPU dump beside a host core that has the same bytes. It needs 5 GiB in TMPDIR."""

import statistics
import tempfile
import time
from pathlib import Path

from gpu_dumps import Dump, Hole
from programs import build, dump_core
from runs import tool, tool_json

HERE = Path(__file__).resolve().parent
GIB, SECTION_BYTES, ON_GPU, ON_HOST = 1 << 30, 20 << 20, 0x302000000, 0x100000000
# An H100 that is full of threads has four sections for each of 132 * 2048.
SECTIONS_OF_THREADS = 4 * 132 * 2048


def seconds(*lines):
    """The median for each. They take turns, after a round that fills the page cache."""
    rounds = []
    for _ in range(8):
        rounds.append([])
        for line in lines:
            start = time.perf_counter()
            tool(*line)
            rounds[-1].append(time.perf_counter() - start)
    return [statistics.median(times) for times in zip(*rounds[1:])]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        core = dump_core([build(HERE / "noise.cpp", "g++", "-O2")], folder)
        raw = ["--dtype", "float32", "--shape", str(GIB // 4)]
        tool("core", core, "save", hex(ON_HOST), folder / "a.npy", *raw)
        data = memoryview((folder / "a.npy").read_bytes())[-GIB:]
        memory = {ON_GPU + at: data[at : at + SECTION_BYTES] for at in range(0, GIB, SECTION_BYTES)}
        rest = range(ON_GPU + 2 * GIB, ON_GPU + 76 * GIB, SECTION_BYTES)
        memory.update(dict.fromkeys(rest, Hole(SECTION_BYTES)))
        pid = tool_json("core", core, "--thread=all", "layout")[0]["thread"]
        print("| Dump | Command | Seconds | Ratio to the host core |\n|---|---|---|---|")
        for count in (0, SECTIONS_OF_THREADS):
            dump = Dump(pid, memory, unused_sections=count).write(folder / "gpu")
            title = f"{dump.stat().st_size / 1e9:.0f} GB, {len(memory) + count:,} sections"
            for command in ("stats {} --json", "stats {}", "find {} > 5.5", "print {}"):
                on_host = ["core", core, command.format(hex(ON_HOST)), *raw]
                on_gpu = ["core", core, "--gpu-core", dump, command.format(hex(ON_GPU)), *raw]
                host, gpu = seconds(on_host, on_gpu)
                print(
                    f"| {title} | `{command.format('t')}` | {gpu:.3f} | {gpu / host:.2f} |",
                    flush=True,
                )


main()
