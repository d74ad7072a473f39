"""Lazy and XLA tensors: looking at them must not compile or run anything."""

import json
import re

import pytest

DESCRIBING = [
    "print {}",
    "print {}[0, :3]",
    "print {} --style flat",
    "shape {}",
    "info {}",
    "graph {}",
]
NEEDING_VALUES = ["stats {}", "find {} nan", "diff {0}, {0}", "plot {}", "save {} never.npy"]


def check_tensors(debugger, back_end):
    debugger.select("hold")
    pending, computed, uploaded, stale_view, reshaped = (
        debugger.run(f"tensor print tensors[{i}]") for i in range(5)
    )
    device = f"{back_end}:0"
    assert re.fullmatch(rf"float32\[8, 4096\] {device}\n<pending: aten::add(mm)?>", pending)
    assert re.fullmatch(rf"float32\[2\] {device}\n<pending>", stale_view)
    assert re.fullmatch(rf"float32\[3, 2\] {device}\n<pending.*>", reshaped)
    if back_end == "xla":
        assert computed == f"int32[2, 2] {device}\n<on device>"
    return computed, uploaded


@pytest.fixture(autouse=True)
def xla_on_the_cpu(monkeypatch):
    monkeypatch.setenv("PJRT_DEVICE", "CPU")


def test_looking_costs_no_compile_though_repr_does(start, torch, back_end, tmp_path):
    argv = torch.script("deferred.py", back_end, tmp_path / "report.json")
    with start() as debugger:
        debugger.launch(argv)
        computed, uploaded = check_tensors(debugger, back_end)
        debugger.inline("tensors[0]")
        for line in DESCRIBING:
            assert debugger.run(f"tensor {line.format('tensors[0]')}")
        for line in NEEDING_VALUES:
            assert "<pending: aten::add" in debugger.error(f"tensor {line.format('tensors[0]')}")
        assert "lazy or XLA" in debugger.error("tensor set tensors[1][0] = 1")
        debugger.resume()
    report = json.loads(argv[-1].read_text())
    assert report["debugger"] == {"compiles": 0, "executions": 0}
    assert report["repr"] == {"compiles": 1, "executions": 1}
    if back_end == "lazy":
        assert (computed, uploaded) == (report["computed"], report["uploaded"])
    else:
        assert uploaded in (report["uploaded"], "float32[2] xla:0\n<on device>")


def test_a_core_shows_the_same(start, torch, back_end, core_of):
    argv = torch.script("deferred.py", back_end, "report.json")
    core = core_of("deferred", *argv)
    with start() as debugger:
        debugger.open_core(argv[0], core)
        check_tensors(debugger, back_end)
