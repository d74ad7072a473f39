"""Each way of reaching a program's memory."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from cores import cut_short
from gpu_dumps import Dump
from programs import dump_core, dump_core_once, footprint, gcore, wait_until

INPUT = "tensor([[0., 1., 2.],\n        [3., 4., 5.]])"


@pytest.fixture
def program(torch):
    return torch.build("operator.cpp", "g++")


def check_kernel(debugger, route):
    debugger.select("kernel")
    assert debugger.alone("input").endswith(INPUT)
    assert debugger.run("tensor print custom").endswith("grad_fn=<CppNode<Twice>>)")
    assert debugger.json("tensor layout")["memory"] == route


def test_a_core_from_gcore(start, program, shared_scratch, tmp_path):
    core = dump_core_once([program], shared_scratch("gcore"), gcore)
    with start() as debugger:
        debugger.open_core(program, core)
        check_kernel(debugger, "the core file")
        assert debugger.run("tensor print accessor") == INPUT
        assert debugger.run("tensor print device_accessor").endswith("or not mapped>")

        # gcore has written zeros for the pages that reserve a GPU's addresses.
        sums = ("device_accessor.data_[1] + 1", "*(long *)device_accessor.data_ + 1")
        for expression in sums:
            assert "on a device, or not mapped" in debugger.error(f"tensor print {expression}")
        assert debugger.run("tensor print &device_accessor.data_[1] - device_accessor.data_") == "1"
        debugger.run(f"tensor config gpu-core {Dump(debugger.pid()).write(tmp_path / 'gpu')}")
        for expression in sums:
            assert "skip_global_memory" in debugger.error(f"tensor print {expression}")


@pytest.fixture
def waiting(program):
    """The pid of the program, asleep where it would crash."""
    env = {**os.environ, "WAIT_FOR_DEBUGGER": "1"}
    with subprocess.Popen([program], env=env, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process.pid
        process.kill()


def test_attaching(start, waiting):
    with start() as debugger:
        debugger.attach(waiting)
        check_kernel(debugger, "the process, directly")
        assert debugger.run("tensor print accessor") == INPUT


def test_gdbserver(start, program, waiting):
    line = ["gdbserver", "--once", "--attach", "127.0.0.1:0", str(waiting)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(
                found[1] for text in server.stderr if (found := re.search(r"port (\d+)", text))
            )
            with start() as debugger:
                debugger.connect(program, port)
                check_kernel(debugger, "the debugger")
                assert debugger.run("tensor print device_accessor").endswith("or not mapped>")
                # gdbserver does not tell LLDB which pages the program can read.
                expected = {"gdb": INPUT, "lldb": "or not mapped>"}[debugger.name]
                assert debugger.run("tensor print accessor").endswith(expected)
                if debugger.name == "gdb":
                    address = debugger.json("tensor info input")["address"]
                    assert address in debugger.run("tensor stack")
                else:
                    assert "cannot list this target's memory" in debugger.error("tensor list")
        finally:
            server.kill()


def test_nothing_runs_and_nothing_is_mapped(start, program):
    with start() as debugger:
        debugger.launch([program])
        debugger.select("kernel")
        before = footprint(debugger.pid())
        for expression in (
            "input",
            "outputs[one + 1]",
            "list[0]",
            "layers[0].history[1]",
            "custom",
        ):
            for command in ("print", "info", "graph"):
                assert debugger.run(f"tensor {command} {expression}")
        assert debugger.alone("local") and debugger.run("bt")
        assert debugger.error("tensor print outputs[count_call()]")
        assert footprint(debugger.pid()) == before


@pytest.mark.slow
def test_before_between_and_after_runs(start, program):
    with start() as debugger:
        assert "run the program first" in debugger.error("tensor print input")
        debugger.launch([program])
        check_kernel(debugger, "the process, directly")
        debugger.run("kill")
        assert "run the program first" in debugger.error("tensor print global_tensor")
        debugger.run("run")
        check_kernel(debugger, "the process, directly")


def is_empty(path):
    try:
        return not path.read_text()
    except OSError:
        return True


@pytest.mark.slow
def test_a_process_that_was_killed_behind_the_debuggers_back(start, program):
    with start() as debugger:
        debugger.launch([program])
        assert debugger.run("tensor print global_tensor").startswith("tensor(")
        memory = Path(f"/proc/{debugger.pid()}/maps")
        os.kill(debugger.pid(), signal.SIGKILL)
        wait_until(lambda: is_empty(memory))
        assert "run the program first" in debugger.error("tensor print global_tensor")


def test_a_core_that_is_cut_short(start, program, core_of, scratch):
    core = core_of(program.name, program)
    with start() as debugger:
        debugger.open_core(program, core)
        debugger.select("kernel")
        infos = [debugger.json(f"tensor info {name}") for name in ("input", "layer.weight")]
    small, large = infos
    # The large tensor's data is cut off, and with it all the libraries and the stack.
    short = cut_short(core, int(large["data"], 16) + 32000, scratch("short") / "core")
    with start() as debugger:
        debugger.open_core(program, short)
        shown = [debugger.run(f"tensor print {info['address']}") for info in infos]
    cut = r"(float32.*\n)?<not in core: the core is cut short before 0x\w+>"
    assert re.fullmatch(cut, shown[1])
    if max(int(small[key], 16) for key in ("address", "storage", "data")) < int(large["data"], 16):
        assert shown[0] == INPUT
    else:
        assert re.fullmatch(cut, shown[0])


@pytest.mark.slow
def test_a_library_that_has_been_replaced_since(start, torch, tmp_path):
    program = torch.build("minimal.cpp", "g++")
    original = (torch.libraries / "libc10.so").resolve()
    copy = Path(shutil.copy(original, tmp_path))
    env = ["env", f"LD_PRELOAD={copy}"]
    core = dump_core([*env, program], tmp_path)
    with start() as live:
        live.load_program([program])
        live.run(("set environment" if live.name == "gdb" else "env") + f" LD_PRELOAD={copy}")
        live.run("set startup-with-shell off" if live.name == "gdb" else "version")
        live.run("run")
        live.select("main")
        copy.unlink()
        shutil.copy((torch.libraries / "libtorch.so").resolve(), copy)
        assert live.run("tensor print ones") == "tensor([1., 1.])"
    with start() as debugger:
        debugger.open_core(program, core)
        debugger.select("main")
        shown = debugger.run("tensor print ones")
    assert shown.startswith(f"<not in core: {copy} is not the file that the program used: ")
    core.unlink()
