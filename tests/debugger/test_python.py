"""Reading CPython, on every interpreter that the run is given. The program is the oracle."""

import json
import os
import re
import subprocess

import pytest
from debuggers import ROOT
from programs import SOURCES, ask, digest, embedding
from runs import Subject, tool, tool_json, waiting


@pytest.fixture(scope="module")
def objects(interpreter, mode, torch, scratch, shared_scratch, core_of):
    if interpreter == "embedded":
        command = embedding(torch.python)
    else:
        command = [torch.python if interpreter == "own" else interpreter]
    name = f"objects-{digest(interpreter)}-{mode}"
    if mode == "core":
        folder = shared_scratch(name)
        yield Subject(
            "core", core_of(name, *command, SOURCES / "objects.py", folder, "abort"), folder
        )
    else:
        with waiting([*command, SOURCES / "objects.py", scratch(name), "wait"]) as process:
            yield Subject("pid", process.pid, scratch(name))


def test_it_knows_the_release(objects):
    assert objects.json("layout")["python"] == objects.facts["release"]


def test_objects_print_as_python_prints_them(objects):
    shown = objects.facts["shown"]
    assert [objects.text(f"print shown[{i}]") for i in range(len(shown))] == shown


def test_expressions_give_what_python_gives(objects):
    expected = objects.facts["expressions"]
    assert {each: objects.text(f"print {each}") for each in expected} == expected


def test_an_instance_prints_its_attributes(objects):
    assert objects.text("print materialized").splitlines() == [
        "<Plain object>",
        "  first = 1",
        "  second = 'two'",
        "  third = 3.5",
    ]


def test_a_long_container_is_cut(objects):
    text = objects.text("print long --max-output 300")
    assert text.startswith("[0, 1, 2, ")
    assert "truncated at 300 bytes" in text


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("plain.computed", "is a property or a method of Plain, and would run code"),
        ("plain.absent", "stores no attribute absent: it has first, second"),
        ("both.unset", "stores no attribute unset"),
        ("keyed['b']", "has no key 'b': it has 'a', "),
        ("keyed.items()", "would run code in the program"),
        ("listing[2]", "has 2 items, so none is at 2"),
        ("listing['a']", "takes one integer between its brackets"),
        ("plain[0]", "cannot be had without running code"),
        ("deleted", "Python has no variable deleted in scope"),
        ("innermost::deleted", "innermost has no variable deleted that is bound"),
    ],
)
def test_what_it_cannot_read_is_refused_by_name(objects, expression, message):
    assert message in objects.error(f"print {expression}")


def test_a_name_is_sought_from_the_innermost_frame_outward(objects):
    found = [objects.text(f"print {name}") for name in ("count", "outer::count", "__main__::n")]
    assert found == ["41", "40", "99"]


def test_a_key_may_lose_its_quotes_to_the_shell(objects):
    assert objects.text("print wrapped[inside]") == "13"


def test_a_list_of_numbers_is_data(objects):
    assert objects.json("stats listing")["mean"] == 4.5


def test_frames_are_pythons_own(objects):
    frames = objects.json("stack")["python"]
    assert [[f["function"], f["file"], f["line"]] for f in frames] == objects.facts["frames"]
    assert frames[0]["locals"] == {
        "count": "41",
        "rest": "('more',)",
        "options": "{'flag': True}",
        "local": "int64[3] cpu [9, 9, 9]",
    }
    assert frames[1]["locals"]["count"] == "40"


def test_the_exception_comes_with_the_frames_that_it_has_left(objects):
    exception = objects.json("stack")["exception"]
    assert exception["type"] == "FileNotFoundError"
    assert exception["message"] == objects.facts["message"]
    source = (SOURCES / "objects.py").read_text().splitlines()
    lines = [source[frame["line"] - 1].strip() for frame in exception["traceback"]]
    assert lines == ['raise OSError(2, "No such thing", "a.txt")', "fail(array(12))"]
    assert exception["traceback"][0]["locals"] == {"unwound": "int64[3] cpu [12, 12, 12]"}


def test_pythons_frames_stand_where_the_interpreter_runs_them(objects):
    lines = objects.text("stack --all").splitlines()
    starts = [line.split()[0] if line[0] != "#" else line for line in lines if line[0] != " "]
    places = [starts.index(name) for name in ("innermost", "outer", "<module>")]
    assert places == sorted(places)
    # A native call comes between the generator and the function that runs it.
    assert places[1] > places[0] + 1
    assert "_PyEval_EvalFrame" in starts[places[0] + 1]


def test_another_thread_has_its_own_frames(objects):
    thread = objects.facts["thread"]
    stack = objects.json(f"stack --thread={thread}")
    assert "work" in [frame["function"] for frame in stack["python"]]
    assert stack["exception"] is None


def test_arrays_are_listed_and_named(objects):
    rows = [row for row in objects.json("list")["tensors"] if row["shape"] == [3]]
    by_number = {objects.text(f"print {row['address']}[0].item()"): row for row in rows}
    labels = {number: row["name"] or row["holder"] for number, row in by_number.items()}
    assert labels == {**objects.facts["names"], **objects.facts["holders"]}
    assert {row["library"] for row in rows} == {"NumPy"}
    objects.check_names_lead_back(rows)


def test_generating_gives_the_table_that_ships(interpreter, torch, tmp_path):
    python = torch.python if interpreter in ("own", "embedded") else interpreter
    library = ask(python, "sys.executable", "sys")
    if interpreter == "embedded":
        folder, version = ask(
            python, "sysconfig.get_config_vars('LIBDIR', 'LDVERSION')", "sysconfig"
        )
        library = f"{folder}/libpython{version}.so"
    tool("layout", "generate", library, "--output", tmp_path / "table.json")
    made = json.loads((tmp_path / "table.json").read_text())
    name = made["fingerprint"].replace(" ", "-")
    shipped = json.loads((ROOT / f"core/layout/tables/{name}.json").read_text())
    stated = {key.removeprefix("OFFSET_OF_") for key in shipped["fields"] if "OFFSET_OF_" in key}
    assert {key: value for key, value in made["fields"].items() if key not in stated} == {
        key: value for key, value in shipped["fields"].items() if key not in stated
    }


def test_the_interpreters_own_offsets_go_before_the_tables(interpreter, torch, tmp_path):
    """Before 3.13 it states none, and a wrong table must be noticed."""
    python = torch.python if interpreter in ("own", "embedded") else interpreter
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    tool("layout", "generate", ask(python, "sys.executable", "sys"), env=env)
    (path,) = tmp_path.glob("tensorloupe/layouts/python-*.json")
    table = json.loads(path.read_text())
    table["fields"]["INTERPRETER_SYS"][0] += 64
    path.write_text(json.dumps(table))
    states_offsets = "OFFSETS_COOKIE" in table["fields"]
    with waiting([python, "-c", "x = 5; print('waiting', flush=True); input()"]) as process:
        done = tool("pid", process.pid, "print", "x", env=env, status=int(not states_offsets))
    assert done.stdout == "5\n" if states_offsets else "does not fit its table" in done.stderr


CLAIMS_TO_BE_LATER = """
import ctypes, torch
t = torch.ones(3)
version = ctypes.addressof(ctypes.c_ubyte.in_dll(ctypes.pythonapi, "Py_Version"))
ctypes.CDLL(None).mprotect(ctypes.c_void_p(version & ~4095), 4096, 7)
ctypes.memset(version + 2, 40, 1)
"""


def test_a_python_that_is_not_known_gets_one_line(unknown_python, torch):
    is_later = unknown_python == "later"
    program = f"{CLAIMS_TO_BE_LATER * is_later}\nprint('waiting', flush=True); input()"
    release = "3.40" if is_later else "older than 3.10"
    line = f"Python {release} is not read: only CPython 3.10 to 3.15 is known"
    with waiting([torch.python if is_later else unknown_python, "-c", program]) as process:
        assert line in tool("pid", process.pid, "print", "t", status=1).stderr
        assert line in tool("pid", process.pid, "layout").stdout
        if is_later:
            listing = tool("pid", process.pid, "list").stdout
            assert "float32[3] cpu" in listing
            assert listing.splitlines()[-1] == f"{line}."
            assert tool("pid", process.pid, "stack").stdout.splitlines()[-1] == f"{line}."


def test_a_program_that_is_stopped_anywhere_shows_only_what_it_has(interpreter, torch):
    """It makes and changes its objects all the time. Every item of `table` maps n to str(n)."""
    program = """if True:
        import collections
        def churn(depth):
            table = collections.OrderedDict()
            for n in range(40):
                table[n] = str(n)
                order = sorted(table, key=lambda n: -n)
            return depth and churn(depth - 1)
        print("waiting", flush=True)
        while True:
            churn(3)"""
    python = torch.python if interpreter in ("own", "embedded") else interpreter
    with subprocess.Popen([python, "-c", program], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            stacks = [tool_json("pid", process.pid, "stack") for _ in range(60)]
        finally:
            process.kill()
    frames = [frame for stack in stacks for frame in stack["python"]]
    assert {frame["function"] for frame in frames} <= {"<module>", "churn", "<lambda>"}
    tables = [frame["locals"]["table"] for frame in frames if "table" in frame["locals"]]
    assert len(tables) > 30
    for table in tables:
        pairs = re.findall(r"(\d+)[:,] '(\d+)'", table)
        assert pairs == [(str(n), str(n)) for n in range(len(pairs))], table
