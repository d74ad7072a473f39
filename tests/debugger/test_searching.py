"""A search leaves out what it can, and loses nothing by that."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from programs import SOURCES, dump_core
from runs import TOOL, tool, tool_json, waiting

ALLOCATORS = ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so"]
# Notes what the shim says each time that it is asked which stop this is.
NOTE_STOPS = """
import sys
host, stops = getattr(sys.modules["tensorloupe_{0}_host"], "{0}".title() + "Host"), []
identify_stop = host.identify_stop
host.identify_stop = lambda self: stops.append(identify_stop(self)) or stops[-1]
"""


def hoard(torch, folder, mebibytes, mode):
    return [torch.python, SOURCES / "hoard.py", folder, str(mebibytes), mode]


def addresses(listing):
    return {row["address"] for row in listing["tensors"]}


def bytes_read_by(*arguments):
    with subprocess.Popen([TOOL, *arguments], stdout=subprocess.DEVNULL) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        return int(Path(f"/proc/{process.pid}/io").read_text().split()[1])


@pytest.mark.parametrize("allocator", ALLOCATORS, ids=lambda name: name or "glibc")
def test_data_is_not_read_and_no_tensor_is_lost(torch, tmp_path, allocator):
    core = dump_core(
        ["env", f"LD_PRELOAD={allocator}", *hoard(torch, tmp_path, 400, "die")], tmp_path
    )
    try:
        facts = json.loads((tmp_path / "hoard.json").read_text())
        assert allocator.encode() in subprocess.check_output(["head", "-c", "4000000", core])
        listing = tool_json("core", core, "list", "--no-names")
        assert listing["complete"]
        assert set(facts["addresses"]) <= addresses(listing)
        assert listing == tool_json("core", core, "list", "--no-names", "--threads", "1")
        assert bytes_read_by("core", core, "list") < core.stat().st_size - 0.8 * facts["bytes"]
    finally:
        core.unlink()


def test_the_first_rows_have_the_names_that_they_have_among_all(torch, tmp_path):
    with waiting(hoard(torch, tmp_path, 1, "wait")) as process:
        whole = tool_json("pid", process.pid, "list")
        for limit in (1, 8, 30):
            first = tool_json("pid", process.pid, "list", "--limit", limit)
            assert first == {**whole, "tensors": whole["tensors"][:limit]}
        text = tool("pid", process.pid, "list").stdout
    assert "crowd[3000].extra" in text
    assert "crowd[5000]" in text


def test_address_space_that_was_never_touched_is_not_read(torch):
    source = """if True:
        import mmap, sys, torch
        NO_RESERVE = 0x4000
        space = mmap.mmap(-1, 8 << 40, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | NO_RESERVE)
        space[5 << 40] = 1
        t = torch.ones(977)
        print("waiting", flush=True)
        sys.stdin.read()"""
    with waiting([torch.python, "-c", source]) as process:
        before = Path(f"/proc/{process.pid}/status").read_text().split("VmPTE:")[1].split()[0]
        rows = tool_json("pid", process.pid, "list")["tensors"]
        after = Path(f"/proc/{process.pid}/status").read_text().split("VmPTE:")[1].split()[0]
    assert [row["name"] for row in rows if row["shape"] == [977]] == ["t"]
    assert int(after) - int(before) < 1024


def test_a_search_is_kept_until_the_program_runs_or_is_written_to(start, torch):
    with start() as debugger:
        debugger.load_program([torch.build("loop.cpp")])
        for function in ("main", "step"):
            debugger.run(f"b {function}")
        debugger.run("run")
        debugger.python(f"exec({NOTE_STOPS.format(debugger.name)!r}, globals())")

        def shapes():
            return [row["shape"] for row in debugger.json("tensor list")["tensors"]]

        assert shapes() == []
        debugger.resume()
        assert shapes() == [[2]]
        debugger.python("stops.clear()")
        impl = int(debugger.json("tensor list")["tensors"][0]["address"], 16)
        for line in ("up", "tensor stack", f"tensor whose {impl}", "tensor list"):
            debugger.run(line)
        stops = debugger.python("stops")
        assert len(stops) == 4
        assert len(set(stops)) == 1

        counts = int(debugger.run(f"tensor print *(unsigned long *){impl + 8}"))
        debugger.poke(impl + 8, 0)
        assert shapes() == []
        assignment = f"*(unsigned long *){impl + 8} = {counts}"
        debugger.run({"gdb": "print ", "lldb": "expression "}[debugger.name] + assignment)
        assert shapes() == [[2]]
        debugger.run(f"tensor set *(unsigned long *){impl + 8} = 0")
        assert shapes() == []
