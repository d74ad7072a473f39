"""A layout table that a release generated is still found, and still gives the right values."""

import json
import struct
from pathlib import Path

import pytest
from debuggers import ROOT, Gdb
from programs import build, linking
from released import FOLDERS, label, pins
from runs import tool

PT_LOAD, SHT_DYNSYM = 1, 11


def elf_entries(path, place, counts, entry):
    """The program or section headers, given where the ELF header keeps their offset and count."""
    with path.open("rb") as file:
        header = file.read(64)
        file.seek(*struct.unpack_from("<Q", header, place))
        size, count = struct.unpack_from("<HH", header, counts)
        return list(struct.iter_unpack(entry, file.read(size * count)))


def defined_symbols(path):
    """The address and size of each, in the order of the dynamic symbol table."""
    sections = elf_entries(path, 40, 58, "<4xI16xQQ24x")
    start, size = next(place for kind, *place in sections if kind == SHT_DYNSYM)
    symbols = struct.iter_unpack("<6xHQQ", path.read_bytes()[start : start + size])
    return [place for section, *place in symbols if section]


def end_of_zeroed_data(path):
    segments = elf_entries(path, 32, 54, "<I12xQ8xQQ8x")
    return max(
        at + size for kind, at, stored, size in segments if kind == PT_LOAD and size > stored
    )


def released_name(framework, library, *more):
    """The name that format 1 gives a build's table: FNV-1a over the library's symbols."""
    words = [*(word for symbol in defined_symbols(library) for word in symbol), *more]
    digest = 0xCBF29CE484222325
    for byte in struct.pack(f"<{len(words)}Q", *words):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"tensorloupe/layouts/{framework}-{digest:016x}.json"


def store(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture(scope="module", params=FOLDERS, ids=label)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def name(torch):
    end = end_of_zeroed_data(torch.libraries / "libtorch_cpu.so")
    return released_name("torch", torch.libraries / "libc10.so", end)


@pytest.fixture(scope="module")
def table(release, torch):
    """Only the oldest and newest PyTorch have a frozen table. For the others, today's stands in,
    which still shows that a table is found under its released name and used."""
    file = "torch-{}.{}{}.json".format(*torch.release, "" if torch.new_strings else "-old-abi")
    frozen = release / "layouts" / file
    return (frozen if frozen.exists() else ROOT / "core/layout/tables" / file).read_text()


@pytest.fixture
def ask(tmp_path):
    """Runs a command on a core, with a cache folder of the test's own."""

    def run(core, *words):
        return tool("core", core, *words, env={"XDG_CACHE_HOME": str(tmp_path)}).stdout

    return run


@pytest.fixture
def gdb(request, tmp_path):
    with Gdb(request.config.option.gdb, env={"XDG_CACHE_HOME": str(tmp_path)}) as debugger:
        yield debugger


@pytest.mark.parametrize(("variable", "below"), [("XDG_CACHE_HOME", ""), ("HOME", ".cache")])
def test_it_is_found_under_its_released_name(dead_run, name, table, tmp_path, variable, below):
    stored = store(tmp_path / below / name, table)
    done = tool("core", dead_run("crash").core, "layout", "--json", env={variable: str(tmp_path)})
    assert json.loads(done.stdout)["source"].startswith(str(stored))


def test_the_answers_come_from_it(dead_run, ask, name, table, tmp_path):
    run, altered = dead_run("crash"), json.loads(table)
    dtypes = altered["enums"]["c10::ScalarType"]
    long, double = dtypes.index("Long"), dtypes.index("Double")
    dtypes[long], dtypes[double] = "Double", "Long"
    store(tmp_path / name, json.dumps(altered))
    assert json.loads(ask(run.core, "info", run.named["indices"], "--json"))["dtype"] == "float64"


def test_it_gives_the_programs_values(dead_run, ask, name, table, tmp_path):
    run = dead_run("crash")
    store(tmp_path / name, table)
    run.check_listing(json.loads(ask(run.core, "list", "--json")))
    assert ask(run.core, "print", run.named["indices"]) == "tensor([  3,  41, 999])\n"
    column = ask(run.core, "print", f"{run.named['column']}[:3]")
    assert column == "tensor([ 2.,  8., 14.], dtype=torch.float64)\n"


def test_it_serves_each_kind_of_tensor_as_the_built_in_one_does(
    dead_run, ask, name, table, tmp_path
):
    run = dead_run("crash")
    results = [address for address, facts in run.facts["known"].items() if facts[1] == [7, 5, 32]]
    lines = [("stack",), ("whose",), ("list", "--json"), *(("graph", each) for each in results)]
    lines += [
        (verb, each) for verb in ("print", "info") for each in (*run.named.values(), *results)
    ]
    lines += [("print", each) for each in run.facts["objects"].values()]
    built_in = {line: ask(run.core, *line) for line in lines}
    store(tmp_path / name, table)
    assert {line: ask(run.core, *line) for line in lines} == built_in


def test_it_serves_the_types_around_a_tensor(release, gdb, torch, core_of, name, table, tmp_path):
    program, expected = torch.build("operator.cpp", "g++"), pins(release)["around a tensor"]
    stored = store(tmp_path / name, table)
    gdb.open_core(program, core_of(program.name, program))
    gdb.select("kernel")
    assert str(stored) in gdb.json("tensor layout")["source"]
    # Whether a tensor owns its memory is a fact that this release did not show.
    shown = {variable: gdb.inline(variable).replace(" borrowed", "") for variable in expected}
    assert shown == expected


def test_opencvs_table(release, gdb, tmp_path):
    flags = ["-I/usr/include/opencv4", *linking("/usr/lib", "-lopencv_core")]
    flags.append("-femit-struct-debug-baseonly")  # or the debugger's types would go first
    gdb.launch([build(release / "opencv.cpp", "g++", *flags)])
    name = released_name("opencv", Path(gdb.json("tensor layout")["library"]))
    stored = store(tmp_path / name, (release / "layouts/opencv-4.json").read_text())
    gdb.run("run")  # a layout is chosen once for each process
    assert gdb.json("tensor layout")["source"].startswith(str(stored))
    assert gdb.run("tensor print pixels --style flat") == "[1,2,3,4,7,8,9,10]"
    assert gdb.json("tensor info pixels")["channels"] == 2


def test_one_that_no_shipped_table_completes_serves_for_what_it_has(
    dead_run, ask, name, table, tmp_path
):
    run, altered = dead_run("crash"), json.loads(table)
    altered["sizes"]["a class of another build"] = 8
    for key in ("NODE_SEQUENCE", "DISPATCHER_OPERATORS", "SAVED_VERSION"):
        altered["fields"].pop(key, None)
    store(tmp_path / name, json.dumps(altered))
    assert "In aten::" in ask(run.core, "stack")
    graph = ask(run.core, "graph", "output")
    assert "AddBackward0" in graph and 'may be missing: run "tensor layout generate"' in graph
    report = tool("core", run.core, env={"XDG_CACHE_HOME": str(tmp_path)}, status=(0, 3)).stdout
    assert "Stopped by SIGSEGV" in report and "largest holders" in report
