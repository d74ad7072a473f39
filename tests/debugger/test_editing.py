"""set, trace, raw pointers and GDB's functions, on live programs."""

import json
import re
import threading

import pytest
from debuggers import CommandError, Gdb
from programs import SOURCES

TRACED_LINE = next(
    number for number, text in enumerate((SOURCES / "loop.cpp").open(), 1) if "traced" in text
)


def test_the_program_sees_what_pytorch_would_have_stored(start, torch, tmp_path):
    faults = []
    with start() as debugger:
        debugger.launch(torch.script("edit.py", tmp_path))
        debugger.select("hold")
        statements = json.loads((tmp_path / "statements.json").read_text())
        for statement, refusal in statements.items():
            try:
                said = debugger.run(f"tensor set {statement}") or None
            except CommandError as error:
                said = refusal if refusal and re.search(refusal, str(error)) else str(error)
            if said != refusal:
                faults.append(f"{statement}: {said}, where {refusal} was expected")
        debugger.resume()
    assert len(statements) > 150 and not faults, "\n".join(faults)
    assert json.loads((tmp_path / "different.json").read_text()) == {}


def test_what_cannot_be_set(zoo, mode):
    reasons = {
        "meta weight": "meta",
        "zero tensor": "zero tensor",
        "functional": "functional",
        "coo": "dense",
    }
    for name, reason in reasons.items():
        message = zoo.debugger.error(f"tensor set {zoo[name]} = 1")
        assert (reason if mode == "live" else "a core cannot be changed") in message


def test_device_memory_cannot_be_set(operator, mode):
    operator.select("kernel")
    assert {"live": "<on device>", "core": "a core"}[mode] in operator.error(
        "tensor set cuda[0] = 1"
    )


@pytest.fixture
def loop(start, torch):
    with start() as debugger:
        debugger.load_program([torch.build("loop.cpp", "g++")])
        yield debugger


def enabled_breakpoints(debugger):
    if debugger.name == "gdb":
        return debugger.python("[found.number for found in gdb.breakpoints() if found.enabled]")
    every = "lldb.debugger.GetSelectedTarget().breakpoint_iter()"
    return debugger.python(f"[found.GetID() for found in {every} if found.IsEnabled()]")


def test_traces_print_and_go_on(loop, tmp_path):
    place, log = f"loop.cpp:{TRACED_LINE}", tmp_path / "trace.log"
    said = loop.run(f"tensor trace {place} state --first-n 2 --message in step")
    assert said.endswith("tracing at breakpoint 1")
    loop.run(f"tensor trace step state[1:] --style flat --timestamp --log {log}")
    loop.run("tensor trace step state --summarize 1 --no-name --no-lod --first-n 1 --message block")
    loop.run("tensor trace step missing --first-n 1")
    loop.run("tensor trace step state --message deleted")
    loop.run({"gdb": "delete 5", "lldb": "breakpoint delete 5"}[loop.name])
    printed = loop.run("run") + loop.log()

    entries = re.findall(r"in step #(\d) state = float32\[2\] cpu .*\n(.*)", printed)
    assert entries == [("1", "tensor([0., 1.])"), ("2", "tensor([0., 2.])")]
    assert printed.count("  - message: block\n") == printed.count("  - data: [0.000000]\n") == 1
    assert re.search(r"#1 missing = <error: .*missing", printed) and "deleted" not in printed
    stamp = r"\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}\]"
    logged = re.findall(rf"(?m)^{stamp} #\d state\[1:\] = \[(.*)\]$", log.read_text())
    assert logged == ["1", "2", "3", "nan", "5", "6"]
    assert enabled_breakpoints(loop) == [2]
    assert "finish" in loop.run("bt")


def test_a_trace_of_no_passes_prints_none(loop, tmp_path):
    loop.run(f"tensor trace step state --first-n 0 --log {tmp_path}/log")
    loop.run("run")
    assert (tmp_path / "log").read_text() == ""
    assert enabled_breakpoints(loop) == []


def test_a_call_through_a_stub_is_traced_once(start, torch, tmp_path):
    """pip's libraries call their own functions through the PLT."""
    source = "import os, torch; a = torch.ones(2, 2); torch.addmm(a, a, a); os._exit(0)"
    (tmp_path / "once.py").write_text(source)
    with start() as debugger:
        debugger.load_program([torch.python, tmp_path / "once.py"])
        debugger.run(f"tensor trace at::_ops::addmm::call $rsi --stats --log {tmp_path}/log")
        debugger.run("run")
    (entry,) = (tmp_path / "log").read_text().splitlines()
    assert entry.startswith("#1 $rsi = float32[2, 2] cpu")


def test_a_trace_can_stop_at_the_first_nan(loop):
    assert "not a test" in loop.error("tensor trace step state --stop-if sometimes")
    assert "cannot write" in loop.error("tensor trace step state --log /nonexistent/log")
    loop.run("tensor trace step state --stats --stop-if nan")
    printed = loop.run("run") + loop.log()
    assert (
        "#3 state = float32[2] cpu nan=0 inf=0 zeros=1 min=0 max=3 mean=1.5 std=2.12132\n"
        in printed
    )
    assert "stopped by --stop-if nan: 1 in state, the first at [1]" in printed
    assert loop.alone("pass") == "4"
    loop.run("tensor set state[1] = pass")
    assert loop.run("tensor print state") == "tensor([0., 4.])"


@pytest.mark.slow
def test_a_trace_waits_for_its_library(start, torch, tmp_path):
    with start() as debugger:
        debugger.load_program(torch.script("deferred.py", "lazy", tmp_path / "report.json"))
        debugger.run(f"tensor trace hold tensors[2] --style flat --log {tmp_path}/log")
        debugger.run("run")
    assert (tmp_path / "log").read_text() == "#1 tensors[2] = [1,2]\n"


def test_raw_pointers(loop):
    loop.run("run")
    matrix = "[[0., 1., 2.],\n [3., 4., 5.]]"
    for shape in ("2,3", "2x3", "(2, 3)", "[2, 3]", "2 X 3", "rows, rows + 1", "sizes"):
        assert loop.run(f"tensor print out --shape {shape}") == matrix
    for dtype in ("fp16", "half", "torch.float16", "Float16", "at::kHalf"):
        assert loop.run(f"tensor print bytes --dtype={dtype} --shape=2") == "[ 1.5000, -2.0000]"
    shown = {
        "print out[1, ::2] --shape 2,3": "[3., 5.]",
        "print out --shape 3,2 --strides 1,3": "[[0., 3.],\n [1., 4.],\n [2., 5.]]",
        "print out + 5 --shape 2 --strides -2": "[5., 3.]",
        "print (&out[4]) --shape ()": "4.",
        "print grid[1] --shape 2,3 --style torch": "tensor([4, 5, 6], dtype=torch.int16)",
        "print weights --dtype double": "[0.5000, 1.5000, 2.5000]",
        "find out > limit --shape 2,2": "1 match\n[1, 1]  3.0",
        "set out[0] = weights --shape 3": None,
        "set out[1:] = limit --shape 3": "",
        "print out --shape 4": "[0.0000, 2.5000, 2.5000, 3.0000]",
    }
    for line, text in shown.items():
        if text is None:
            assert "cannot be broadcast" in loop.error(f"tensor {line}")
        else:
            assert loop.run(f"tensor {line}") == text
    refused = {
        "print out": "add --shape",
        "print out --dtype float32": "add --shape",
        "print bytes --shape 2": "add --dtype",
        "print out --shape 2 --dtype float17": "not a dtype",
        "print out --shape 2,-3": "size -3",
        "print out --shape 2,3 --strides 1": "needs 2 numbers",
        "print weights --shape 4": "needs 32 bytes, and weights has 24",
        "print out --shape 100000000000000": "beyond the memory",
    }
    for line, message in refused.items():
        assert message in loop.error(f"tensor {line}")
    loop.select("main")
    assert "for raw pointers" in loop.error("tensor print state --shape 2")
    assert loop.json("tensor diff state, out --shape 2")["max_abs"] == 3.5


def test_long_work_shows_progress_and_stops_on_ctrl_c(loop):
    def interrupt_once_it_reports():
        while not done.wait(0.05):
            if "Ctrl-C stops" in loop.log():
                return loop.interrupt()

    loop.run("run")
    endless = f"--shape {','.join('9' * 14)} --strides {','.join('1' * 14)}"  # overlapping windows
    done, watcher = threading.Event(), threading.Thread(target=interrupt_once_it_reports)
    watcher.start()
    try:
        assert loop.error(f"tensor stats out {endless}") in ("interrupted", "Quit")
    finally:
        done.set()
        watcher.join()
    # LLDB stays interrupted until the test's own script ends, so this is all that it will answer.
    assert loop.pid() > 0


def test_gdbs_functions_in_a_condition(request, torch):
    with Gdb(request.config.option.gdb) as debugger:
        debugger.load_program([torch.build("loop.cpp", "g++")])
        debugger.run("break step if $tensor_max(state) > 1 && $tensor_numel(state) == 2")
        debugger.run("run")
        assert debugger.alone("pass") == "2"
        debugger.run("condition 1 $tensor_nonfinite(state)")
        debugger.resume()
        assert debugger.alone("pass") == "4"
        assert debugger.alone("$tensor_size(state, -1) + $tensor_min(&state)") == "2"
        assert "no dimension 1" in debugger.error("print $tensor_size(state, 1)")
        assert "not a tensor" in debugger.error("print $tensor_min(pass)")
