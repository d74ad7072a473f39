"""Targets that change underneath the plugin."""

import os
import shutil
from pathlib import Path

import pytest
from debuggers import Gdb
from programs import Torch, wait_until

ONES = "tensor([1., 1.])"


def test_pytorch_loaded_late_and_then_an_exec(start, torch):
    with start() as debugger:
        debugger.launch(torch.script("late.py", torch.build("minimal.cpp")))
        assert "libc10.so is not loaded" in debugger.error("tensor list")
        debugger.resume()
        debugger.select("hold")
        assert debugger.run("tensor print tensors[0]") == "tensor([7, 8])"
        if debugger.name == "lldb":
            debugger.run("settings set target.process.stop-on-exec false")
        debugger.resume()
        assert debugger.run("tensor print ones") == ONES
        assert [row["shape"] for row in debugger.json("tensor list")["tensors"]] == [[2]]


def test_two_programs_at_once(start, torch, request):
    """The matrix gives the second another release."""
    both = [torch, Torch(request.config.option.other_python or torch.python)]
    programs = [each.build("minimal.cpp") for each in both]
    with start() as debugger:
        debugger.launch([programs[0]])
        debugger.run("tensor set ones[0] = 5")
        if debugger.name == "gdb":
            debugger.run("add-inferior")
            debugger.run("inferior 2")
        debugger.launch([programs[1]])
        for number in (1, 0, 1, 0):
            debugger.run(
                {"gdb": f"inferior {number + 1}", "lldb": f"target select {number}"}[debugger.name]
            )
            assert debugger.alone("ones").endswith(["tensor([5., 1.])", ONES][number])
            assert debugger.json("tensor layout")["release"] == "{}.{}".format(
                *both[number].release
            )


def test_a_program_that_has_exited(start, torch):
    with start() as debugger:
        debugger.load_program([torch.build("counting.cpp")])
        debugger.run("b count")
        debugger.run("run")
        assert debugger.run("tensor print ones") == ONES
        debugger.resume()
        for line in ("print ones", "list", "stack", "whose 0x1000"):
            assert "run the program first" in debugger.error(f"tensor {line}")


def test_a_program_that_is_running(start, torch):
    with start() as debugger:
        debugger.load_program([torch.build("counting.cpp"), "wait"])
        debugger.run("b count")
        debugger.run("run")
        assert debugger.run("tensor print ones") == ONES
        pid = debugger.pid()
        if debugger.name == "gdb":
            debugger.run("delete")
            debugger.run("continue &")
        else:
            debugger.python("lldb.debugger.SetAsync(True)")
            debugger.resume()
        wait_until(lambda: "(sleeping)" in Path(f"/proc/{pid}/status").read_text())
        for line in ("print ones", "set ones = 0", "list"):
            assert "stop it first" in debugger.error(f"tensor {line}")


def test_a_recording_shows_the_past(torch, request):
    with Gdb(request.config.option.gdb) as debugger:
        debugger.load_program([torch.build("counting.cpp")])
        for line in ("break count", "run", "record full", "next", "next"):
            debugger.run(line)
        for value in "321":
            assert debugger.run("tensor print ones") == f"tensor([{value}., 1.])"
            debugger.run("reverse-next")
        assert "a recording cannot be changed" in debugger.error("tensor set ones = 0")


@pytest.mark.slow
def test_a_core_that_shrinks_while_it_is_open(start, torch, dead_run, tmp_path):
    run = dead_run("crash")
    core, gradient = shutil.copy(run.core, tmp_path), run.named["gradient"]
    with start() as debugger:
        debugger.open_core(torch.python, core)
        assert debugger.json(f"tensor stats {gradient}")["count"] == 32000
        os.truncate(core, 1 << 20)
        assert "<not in core: the core is cut short" in debugger.run(f"tensor print {gradient}")
        assert not debugger.json("tensor list")["complete"]
