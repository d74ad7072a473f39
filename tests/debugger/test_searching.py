"""A search leaves out what it can, and loses nothing by that."""

import itertools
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

LIST_AT_HITS = {
    "gdb": """
import gdb, json
listings = []
class Listing(gdb.Breakpoint):
    def stop(self):
        listings.append(gdb.execute("tensor list --json", to_string=True))
        return False
Listing("main"), Listing("step")
""",
    "lldb": """
import json, lldb, sys
listings = []
def list_at(frame):
    result = lldb.SBCommandReturnObject()
    interpreter = frame.thread.process.target.debugger.GetCommandInterpreter()
    interpreter.HandleCommand("tensor list --json", lldb.SBExecutionContext(frame), result)
    listings.append(result.GetOutput())
    return False
sys.list_at = list_at
for name in ("main", "step"):
    place = lldb.debugger.GetSelectedTarget().BreakpointCreateByName(name)
    place.SetScriptCallbackBody("import sys; return sys.list_at(frame)")
""",
}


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


def test_a_key_from_a_long_list_still_names_its_value(torch):
    source = """if True:
        import sys, torch
        keys = [torch.ones(2) for _ in range(3000)]
        table = {keys[1500]: torch.ones(9000)}
        print("waiting", flush=True)
        sys.stdin.read()"""
    with waiting([torch.python, "-c", source]) as process:
        first = tool_json("pid", process.pid, "list", "--limit", 1)["tensors"][0]
    assert first["name"] == "table[keys[1500]]"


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


def test_a_search_is_not_kept_between_hits_that_do_not_stop(start, torch):
    """Neither debugger tells of a stop then."""
    with start() as debugger:
        debugger.load_program([torch.build("loop.cpp")])
        debugger.python(f"exec({LIST_AT_HITS[debugger.name]!r}, globals())")
        debugger.run("run")
        assert debugger.python("[json.loads(each)['count'] for each in listings]") == [0] + [1] * 6


def test_damage_is_judged_alike_in_one_of_very_many(torch, tmp_path):
    """Most of them are only checked against the first. A row's problem is from a full reading."""
    changes = [lambda word: word + 1, lambda word: word ^ 1 << 63, lambda word: word + (1 << 16)]
    with waiting(hoard(torch, tmp_path, 1, "wait")) as process:
        rows = tool_json("pid", process.pid, "list")["tensors"]
        small = sorted((row for row in rows if row["shape"] == [2]), key=lambda row: row["address"])
        places = [("address", word) for word in range(26)] + [
            ("storage", word) for word in range(10)
        ]
        victims = {}
        with open(f"/proc/{process.pid}/mem", "r+b", buffering=0) as memory:
            for (part, word), change in itertools.product(places, changes):
                row = small[-10 - 4 * len(victims)]
                victims[row["address"]] = (part, word)
                place = int(row[part], 16) + 8 * word
                old = int.from_bytes(os.pread(memory.fileno(), 8, place), "little")
                os.pwrite(memory.fileno(), (change(old) % (1 << 64)).to_bytes(8, "little"), place)
        listing = tool_json("pid", process.pid, "list", status=(0, 3))
        damaged = tool_json("pid", process.pid, "list", "--damaged", status=(0, 3))
    assert {row["address"] for row in listing["tensors"] if row["problem"]} == addresses(damaged)
    assert len(addresses(damaged) & set(victims)) > 15
    assert all(
        row["shape"]
        for row in listing["tensors"]
        if row["address"] in victims and not row["problem"]
    )
