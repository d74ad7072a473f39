"""Tensors that are damaged, in doubt or oddly placed, in tests/programs/troubled.py."""

import re

import pytest
from programs import SOURCES
from runs import Run

PROBLEMS = {
    "bad index": "its indices hold 9000000000, at [1, 3000], which is out of range 0 to 49",
    "rows go back": "its crow_indices fall from 2 to 1, at [3]",
    "overrun": "storage too small: needs 409600 bytes, has 4096",
    "released": "storage too small: needs 120000 bytes, has 0",
    "size overwritten": "its sizes do not make its 1517 elements",
    "size negative": "dimension 0 has size -37",
    "storage overwritten": "0x1234560",
}


@pytest.fixture(scope="module")
def troubled(start, mode, torch, scratch_for_mode, core_of):
    folder = scratch_for_mode(f"troubled-{mode}")
    argv = [torch.python, SOURCES / "troubled.py", folder]
    with start() as debugger:
        if mode == "live":
            debugger.launch(argv)
        else:
            debugger.open_core(torch.python, core_of(folder.name, *argv))
        yield debugger, Run(folder)


def by_name(run, rows):
    names = {address: name for name, address in run.named.items()}
    return {names[row["address"]]: row for row in rows if row["address"] in names}


def test_each_damaged_tensor_is_listed_with_its_problem(troubled):
    debugger, run = troubled
    rows = by_name(run, debugger.json("tensor list")["tensors"])
    assert set(rows) == set(run.named)
    for name, row in rows.items():
        if name in PROBLEMS:
            assert PROBLEMS[name] in row["problem"]
        else:
            assert row["problem"] is None, name
    assert rows["size overwritten"]["shape"] is None
    assert set(by_name(run, debugger.json("tensor list --damaged")["tensors"])) == set(PROBLEMS)


def test_the_limit_does_not_hide_them(troubled):
    debugger, run = troubled
    text = debugger.run("tensor list --limit 3")
    assert re.search(r"\n\d+ of those are damaged:\n  0x", text)
    assert re.search(r"\n  ... and \d more: see --damaged\n", text)
    row = f"{run.named['bad index']}  float32[6000, 50] cpu sparse_coo nnz=6000"
    row += "  named['bad index']"
    assert f"{row}  problem: {PROBLEMS['bad index']}" in debugger.run("tensor list --damaged")


def test_a_damaged_tensors_parts_can_be_read(troubled):
    debugger, run = troubled
    sparse = run.named["bad index"]
    assert debugger.json(f"tensor info {sparse}")["problem"] == PROBLEMS["bad index"]
    found = debugger.run(f"tensor find {sparse}.indices >= 6000")
    assert found == "1 match\n[1, 3000]  9000000000"
    assert debugger.json(f"tensor stats {sparse}.values")["mean"] == 1


def test_the_fault_is_traced_to_the_shape_that_overruns(troubled):
    debugger, run = troubled
    owner = by_name(run, debugger.json("tensor whose")["tensors"])["overrun"]
    assert (owner["index"][0], owner["beyond_storage"]) == (70, True)
    text = debugger.run(f"tensor whose {run.facts['overrun']} + 4 * (1024 * 70 + 9)")
    assert f"at [70, 9], beyond the storage, of {run.named['overrun']}" in text
    innermost = debugger.json("tensor stack")["frames"][0]["tensors"]
    assert any(row["index"][0] == 70 and row["problem"] for row in innermost if row["index"])


def test_an_offset_from_null_is_traced_to_a_released_storage(troubled):
    debugger, run = troubled
    owners = by_name(run, debugger.json("tensor whose 4 * (100 * 7 + 3)")["tensors"])
    assert owners["released"]["index"] == [7, 3]


def test_what_could_not_be_checked_is_named_with_a_remedy(troubled, mode):
    debugger, run = troubled
    listing = debugger.json("tensor list --nonfinite")
    rows = by_name(run, listing["unchecked_tensors"])
    assert listing["unchecked"] == len(listing["unchecked_tensors"])
    assert "FSDP" in rows["released"]["remedy"] and "damaged" in rows["bad index"]["remedy"]
    assert "shared zeros" not in rows and "lost pages" in rows
    text = debugger.run("tensor list --nonfinite")
    assert f"\n{listing['unchecked']} could not be checked:\n" in text
    row = f"{run.named['released']}  float32[300, 100] cpu  named['released']"
    assert f"\n  {row}  problem: " in text
    if mode == "core" and "unchanged file" in rows:  # gcore dumps even what has not changed
        assert "shard.bin" in rows["unchanged file"]["why"] and "Remedy: add --from-disk" in text
        listing = debugger.json("tensor list --nonfinite --from-disk")
        assert any("shard.bin as it is on disk now" in note for note in listing["notes"])
    assert by_name(run, listing["tensors"])["unchanged file"]["nan"] == 4096


def test_pages_that_could_not_be_read(troubled, mode):
    debugger, run = troubled
    lost = run.named["lost pages"]
    assert debugger.run(f"tensor print {lost}[:3]") == "tensor([8., 8., 8.])"
    assert debugger.run(f"tensor print {run.named['shared zeros']}[-2:]") == "tensor([0., 0.])"
    shown = debugger.run(f"tensor print {lost}").split("\n")[-1]
    assert shown.startswith("<invalid: cannot read" if mode == "live" else "note: some of these")
    row = by_name(run, debugger.json("tensor list")["tensors"])["lost pages"]
    assert ("notes" in row) == (mode == "core")


def test_a_masked_array_has_a_note(troubled):
    debugger, run = troubled
    assert "mask is not applied" in debugger.json(f"tensor stats {run.facts['masked']}")["notes"][0]
    assert "\nnote: it is a masked array" in debugger.run(f"tensor print {run.facts['masked']}[1:]")


def test_what_a_subclass_answers_for_itself_is_not_taken_from_memory(troubled):
    debugger, run = troubled
    shown = debugger.run(f"tensor print {run.named['dispatching']}")
    assert shown.startswith("tensor([1., 1.])\nnote: these are the stored values of a Dispatching")
    info = debugger.json(f"tensor info {run.named['own sizes']}")
    assert (info["shape"], info["stale_shape"]) == (None, [0])
    assert debugger.json(f"tensor info {run.named['own device']}")["device"] == "?"


def test_a_renamed_device(troubled, torch):
    debugger, run = troubled
    if torch.release < (2, 0):  # it cannot be renamed yet
        assert '"npu" is not a device' in debugger.error("tensor list --device npu")
        return
    assert debugger.json(f"tensor info {run.named['on npu']}")["device"] == "npu:0"
    for spelling in ("npu", "NPU:0", "privateuseone:0"):
        rows = debugger.json(f"tensor list --device {spelling}")["tensors"]
        assert [row["address"] for row in rows] == [run.named["on npu"]], spelling
