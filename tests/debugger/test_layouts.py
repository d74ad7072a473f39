"""A PyTorch that no shipped table describes."""

import json
import os
import shutil
import subprocess

import pytest
from debuggers import ROOT

UNKNOWN = '<unknown layout: run "tensor layout generate">'
ONES = "tensor([1., 1.])"


def shipped_table(torch):
    suffix = "" if torch.new_strings else "-old-abi"
    return ROOT / "core/layout/tables/torch-{}.{}{}.json".format(*torch.release, suffix)


@pytest.fixture(scope="session")
def without_table(torch, scratch):
    """The product, built with every table but the one for this PyTorch."""
    root = scratch("without table")
    shutil.copytree(ROOT / "plugin", root / "plugin")
    shutil.copytree(ROOT / "core", root / "core")
    shutil.copytree(ROOT / "build/core", root / "build/core")
    shutil.copy(ROOT / "Makefile", root)
    (root / shipped_table(torch).relative_to(ROOT)).unlink()
    subprocess.run(["make", "-s", "-C", root], check=True, env={**os.environ, "MAKEFLAGS": ""})
    return root


def test_the_remedy_works_and_gives_the_shipped_table(start, torch, without_table, tmp_path):
    compiler = {"gdb": "g++", "lldb": "clang++"}[start.func.name]
    with start(
        root=without_table, env={"XDG_CACHE_HOME": str(tmp_path), "CXX": compiler}
    ) as debugger:
        debugger.launch([torch.build("minimal.cpp", "g++")])
        assert debugger.alone("ones") == UNKNOWN == debugger.run("tensor print ones")
        assert not debugger.json("tensor layout")["known"]
        assert debugger.run("tensor layout generate").startswith(f"wrote {tmp_path}/tensorloupe/")
        assert debugger.alone("ones").endswith(ONES)
        assert "generated for this build" in debugger.json("tensor layout")["source"]
    (generated,) = tmp_path.glob("tensorloupe/layouts/*")
    assert json.loads(generated.read_text()) == json.loads(shipped_table(torch).read_text())


def test_complete_debug_types_need_no_table(start, torch, without_table):
    program = torch.build("minimal.cpp", "g++", ("-femit-class-debug-always",))
    with start(root=without_table) as debugger:
        debugger.launch([program])
        assert debugger.alone("ones").endswith(ONES)
        assert debugger.json("tensor layout")["source"] == "the debugger's types"


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["/nonexistent"], {}, "there is no libc10.so at or under /nonexistent"),
        ([__file__, "--include", "HEADERS"], {}, "is not a PyTorch library"),
        (["PACKAGE", "--include", "/nonexistent"], {}, "no PyTorch headers in /nonexistent"),
        (["PACKAGE"], {"CXX": "no-such-compiler"}, "cannot run no-such-compiler"),
        (["PACKAGE", "--outptu", "x"], {}, "--outptu is not an option"),
    ],
)
def test_the_generator_names_what_is_wrong(torch, arguments, env, message):
    places = {"PACKAGE": torch.package, "HEADERS": torch.headers}
    line = [
        ROOT / "build/tensorloupe",
        "layout",
        "generate",
        *(places.get(a, a) for a in arguments),
    ]
    failed = subprocess.run(line, env={**os.environ, **env}, capture_output=True, text=True)
    assert message in failed.stderr and failed.stderr.count("\n") == 1
    assert failed.returncode == (2 if "is not an option" in message else 1)


def test_each_shipped_table_has_its_own_fingerprint_and_every_field_that_all_others_have():
    tables = [json.loads(path.read_text()) for path in (ROOT / "core/layout/tables").iterdir()]
    assert len({table["fingerprint"] for table in tables}) == len(tables)
    fields = [set(table["fields"]) for table in tables if "c10::TensorImpl" in table["sizes"]]
    came_or_went = {
        "EXTRA_SYMBOLIC",
        "EXTRA_NAMES",
        "NAMES_LIST",
        "DIMNAME_SYMBOL",
        "LAZY_DATA_VIEW",
    }
    assert set.union(*fields) - set.intersection(*fields) == came_or_went
