"""Zeros that a core has in place of pages that could not be read."""

import subprocess

import pytest
from programs import build, dump_core, gcore

QUARTER = 1 << 18
MAPPED = f"mapped --shape {4 * QUARTER}"
DOUBT = "note: some of these zeros may not be the program's: "


def as_it_is(core):
    return core


def copied(sparse):
    def copy(core):
        subprocess.run(["cp", f"--sparse={sparse}", core, f"{core}.copy"], check=True)
        return f"{core}.copy"

    return copy


@pytest.fixture
def open_dead(start, tmp_path):
    with start() as debugger:

        def open_core(ending, dump=dump_core, copy=as_it_is):
            program = build("mapped.cpp", "g++")
            core = dump([program, tmp_path / "weights.bin", ending], tmp_path)
            debugger.open_core(program, copy(core))
            return debugger

        yield open_core


@pytest.mark.parametrize(
    ("ending", "dump", "copy"),
    [
        ("bus", dump_core, as_it_is),
        ("bus", dump_core, copied("never")),
        ("abort", dump_core, copied("never")),
        ("abort", gcore, as_it_is),
        ("abort", gcore, copied("never")),
    ],
    ids=["SIGBUS", "SIGBUS, filled", "filled", "gcore", "gcore, filled"],
)
def test_only_what_may_be_lost_is_in_doubt(open_dead, ending, dump, copy):
    debugger = open_dead(ending, dump, copy)
    values, note = debugger.run(f"tensor print {MAPPED}").split("\n")
    assert values == "[7., 7., 7.,  ..., 0., 0., 0.]"
    assert note.startswith(DOUBT) and "weights.bin" in note
    assert "notes" not in debugger.json(f"tensor stats mapped --shape {2 * QUARTER}")
    for name in ("anonymous", "shared"):
        assert "notes" not in debugger.json(f"tensor stats {name} --shape {4 * QUARTER}"), name


def test_the_note_reaches_every_command(open_dead, tmp_path):
    debugger = open_dead("bus")
    shape, last = f"--shape {4 * QUARTER}", 4 * QUARTER - 1
    with_json = [f"stats {MAPPED}", f"info {MAPPED}", f"find mapped == 0 {shape}"]
    with_json.append(f"diff anonymous, mapped {shape}")
    lines = [
        f"plot {MAPPED}",
        f"save mapped {tmp_path}/saved.npy {shape}",
        f"print {MAPPED} --style flat",
        f"print {MAPPED} --threshold 9999999 --max-output 256",
        f"print mapped[[0, {last}]] {shape}",
        f"print mapped[{last}] + 1",
        f"find anonymous > mapped[{last}] --shape 4",
    ]
    for line in [*with_json, *lines]:
        assert debugger.run(f"tensor {line}").split("\n")[-1].startswith(DOUBT), line
    for line in with_json:
        assert len(debugger.json(f"tensor {line}")["notes"]) == 1, line
    assert debugger.run(f"tensor print mapped[[0, 5]] {shape}") == "[7., 7.]"

    (tmp_path / "span.yaml").write_text("types: [{match: Span, data: values, shape: [count]}]")
    debugger.run(f"tensor types load {tmp_path}/span.yaml")
    assert debugger.inline("whole").endswith("7., ...] (?)")
    assert debugger.alone("whole").split("\n")[-1].startswith(DOUBT)
    if debugger.name == "gdb":
        assert debugger.run("output $tensor_min(whole)") == "0" and DOUBT in debugger.log()


@pytest.mark.parametrize("dump", [dump_core, gcore])
@pytest.mark.parametrize("copy", [as_it_is, copied("always")], ids=["original", "sparse copy"])
def test_the_programs_own_zeros_are_believed_while_the_file_vouches(
    open_dead, dump, copy, tmp_path
):
    debugger = open_dead("zeroed", dump, copy)
    assert debugger.run(f"tensor print {MAPPED}") == "[7., 7., 7.,  ..., 0., 0., 0.]"
    (tmp_path / "weights.bin").unlink()
    assert DOUBT in debugger.run(f"tensor print {MAPPED}")
