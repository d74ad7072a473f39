"""What can be tested of other architectures with no emulator. test_aarch64.py has the rest."""

import json
import subprocess

import pytest
from debuggers import ROOT
from programs import build, dump_core
from runs import tool, wait_until_asleep

REFUSAL = "is for 32-bit x86, and tensorloupe reads only x86-64 and aarch64"


@pytest.fixture(scope="module")
def narrow():
    return build("narrow.cpp", "g++", "-m32", "-nostdlib", "-static")


@pytest.fixture
def narrow_process(narrow):
    with subprocess.Popen([narrow]) as process:
        try:
            wait_until_asleep(process.pid)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("command", ["list", "stack", "report"])
def test_a_process_of_another_is_refused_by_name(narrow_process, command):
    assert REFUSAL in tool("pid", narrow_process.pid, command, status=1).stderr


def test_a_debugger_refuses_it_too(start, narrow_process):
    with start() as debugger:
        debugger.attach(narrow_process.pid)
        assert REFUSAL in debugger.error("tensor list")


def test_so_is_its_core(narrow, tmp_path):
    core = dump_core(["sh", "-c", '(sleep 0.5; kill -ABRT $$) & exec "$0"', narrow], tmp_path)
    assert REFUSAL in tool("core", core, "list", status=1).stderr


def test_each_table_of_pytorch_and_python_has_a_twin_for_aarch64():
    tables = ROOT / "core/layout/tables"
    names = [*tables.glob("torch-*"), *tables.glob("python-*")]
    first = [path for path in names if not path.stem.endswith("-aarch64")]
    assert len(names) == 2 * len(first)
    for path in first:
        table = json.loads(path.read_text())
        twin = json.loads((tables / f"{path.stem}-aarch64.json").read_text())
        assert twin["fingerprint"].endswith(" machine=aarch64"), path.name
        assert set(twin["fields"]) == set(table["fields"]), path.name
        assert twin.get("enums") == table.get("enums"), path.name
