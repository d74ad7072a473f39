"""list, stack and whose, in a Python program that has no debug information."""

import re

import pytest
from programs import SOURCES
from runs import Run


@pytest.fixture(scope="module")
def crashed(start, mode, torch, scratch, dead_run):
    """A debugger on a fault inside aten::embedding, and the run."""
    with start() as debugger:
        if mode == "live":
            folder = scratch("run-live")
            debugger.launch([torch.python, SOURCES / "training.py", folder, "crash"])
            run = Run(folder)
        else:
            run = dead_run("crash")
            debugger.open_core(torch.python, run.core)
        yield debugger, run


def test_list_has_every_live_tensor_and_no_freed_one(crashed):
    debugger, run = crashed
    listing = debugger.json("tensor list")
    run.check_listing(listing)
    assert debugger.json("tensor list --threads 1") == listing
    lines = debugger.run("tensor list").splitlines()
    assert (
        f" 125.0 KiB  {run.named['weight']}  float32[1000, 32] cpu  parameter  embedding.weight"
        in lines
    )
    assert lines[20] == f"... and {listing['count'] - 20} more: raise --limit"
    assert re.fullmatch(r"cpu: \d+ tensors, \d+\.\d KiB", lines[21])


def test_lists_filters(crashed):
    debugger, run = crashed

    def names(options):
        listed = {row["address"] for row in debugger.json(f"tensor list {options}")["tensors"]}
        return {name for name, address in run.named.items() if address in listed}

    assert names("--nonfinite") == {"scores", "overflow"}
    assert names("--dtype torch.double --device CPU") == {"table", "turned", "column"}
    assert names("--device meta") == {"meta"} and names("--device cuda:1") == set()
    (row,) = debugger.json("tensor list --nonfinite --dtype half")["tensors"]
    assert (row["nan"], row["inf"]) == (0, 2)
    few, every = debugger.json("tensor list --limit 3"), debugger.json("tensor list")
    assert few == {**every, "tensors": every["tensors"][:3]}
    assert '"gpu" is not a device' in debugger.error("tensor list --device gpu")
    assert debugger.run("tensor list everything").startswith("no tensors of the ")


def test_a_listed_address_and_a_python_object_are_expressions(crashed):
    debugger, run = crashed
    for address in (run.named["scores"], run.facts["objects"]["scores"]):
        assert debugger.json(f"tensor stats {address}")["first_nan"] == [11, 3]
        assert debugger.run(f"tensor print {address}[11, 2:4]") == "tensor([0., nan])"
    gradient = debugger.json(f"tensor info {run.named['weight']}.grad")
    assert gradient["address"] == run.named["gradient"]


def test_stack_shows_the_weight_and_the_indices(crashed):
    debugger, run = crashed
    run.check_stack(debugger.json("tensor stack"), "aten::embedding", "weight", "indices")
    text = debugger.run("tensor stack")
    assert text.startswith("In aten::index_select, inside aten::embedding\n#0 ")
    assert f"{run.named['indices']}  int64[3] cpu [3, 41, 999]" in text and "may be stale" in text


def test_stack_gives_the_element_that_a_pointer_is_at(crashed):
    debugger, run = crashed
    innermost = debugger.json("tensor stack")["frames"][0]["tensors"]
    places = [row["index"] for row in innermost if row["address"] == run.named["weight"]]
    assert [41, 0] in places
    assert f" [41, 0] of {run.named['weight']}  " in debugger.run("tensor stack")


def test_whose(crashed):
    debugger, run = crashed
    table, named = run.facts["table"], run.named

    def places(pointer):
        rows = debugger.json(f"tensor whose {pointer}")["tensors"]
        return {row["address"]: row["index"] for row in rows}

    def views(*indices):
        return dict(zip((named["table"], named["turned"], named["column"]), indices))

    assert places(f"{table:#x} + 8 * (41 * 6 + 2)") == views([41, 2], [2, 41], [41])
    assert places(table + 8 * 5 + 7) == views([0, 5], [5, 0], None)
    text = debugger.run(f"tensor whose {run.facts['fault']}")
    assert f"\n  at [41, 0] of {named['weight']}  float32[1000, 32] cpu" in text
    past = debugger.run(f"tensor whose {table + 64 * 6 * 8 + 4}")
    assert f" in no tensor\n  4 bytes past the end of {named['table']}  float64[64, 6]" in past
    before = debugger.json(f"tensor whose {table - 1}")["nearest"][-1]
    assert (before["address"], before["relation"], before["distance"]) == (
        named["table"],
        "before_start",
        1,
    )
    assert debugger.run("tensor whose 0x10") == "0x10 is in no tensor"
    at_fault = debugger.json("tensor whose")
    assert int(at_fault["pointer"], 16) == run.facts["fault"]
    assert debugger.run("tensor whose") == text


@pytest.mark.slow
def test_stack_inside_a_matrix_product(start, torch, dead_run):
    """Parts of MKL and OpenBLAS have no unwind tables."""
    run = dead_run("mm")
    with start() as debugger:
        debugger.open_core(torch.python, run.core)
        run.check_stack(debugger.json("tensor stack"), "aten::mm", "left", "right")
