"""A type description that a release read still means the same."""

import json
import shutil

import pytest
from released import FOLDERS, label, pins, types_program
from runs import tool


@pytest.fixture(scope="module", params=FOLDERS, ids=label)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def stopped(start, release):
    with start() as debugger:
        debugger.launch([types_program(release)])
        debugger.run(f'tensor types load "{release}/types.yaml"')
        yield debugger


def test_each_entry_gives_its_values(stopped, release):
    expected = pins(release)["described"]
    assert {name: stopped.inline(name) for name in expected} == expected


def test_what_it_disables_stays_disabled(stopped):
    types = stopped.json("tensor types")["types"]
    disabled = {entry["library"] or entry["match"] for entry in types if not entry["enabled"]}
    assert disabled == {"Eigen", "OpenCV", "Hidden"}


@pytest.mark.parametrize(
    ("path", "variables"),
    [
        ("config/tensorloupe/types.yaml", {"XDG_CONFIG_HOME": "config"}),
        ("home/.config/tensorloupe/types.yaml", {"HOME": "home"}),
        ("project/.tensorloupe.yaml", {}),
        ("project/build/.tensorloupe.yaml", {}),
    ],
    ids=label,
)
def test_it_is_found_where_users_keep_it(release, dead_run, tmp_path, path, variables):
    stored, working = tmp_path / path, tmp_path / "project/build"
    for folder in (stored.parent, working):
        folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(release / "types.yaml", stored)
    env = {name: str(tmp_path / folder) for name, folder in variables.items()}
    done = tool("core", dead_run("crash").core, "types", "--json", env=env, cwd=working)
    listing = json.loads(done.stdout)
    assert listing["problems"] == []
    assert any(entry["source"].startswith(f"{stored}:") for entry in listing["types"])
