"""What each release promised, in tests/released, and the means to ask this build the same."""

import json
import os
import re
import shlex
import subprocess
from collections import defaultdict

from debuggers import ROOT, TIMEOUT_SECONDS
from programs import build, linking
from runs import TOOL, tool_json

FOLDERS = sorted(path.parent for path in (ROOT / "tests/released").glob("*/pins.json"))


def pins(folder):
    return json.loads((folder / "pins.json").read_text())


def each_pin(section):
    """The folder, key and value of each entry that any release has in that section."""
    return [(folder, *entry) for folder in FOLDERS for entry in pins(folder)[section].items()]


def label(value):
    """A test's id for a folder or a key."""
    return value[:60] if isinstance(value, str) else getattr(value, "name", "")


def types_program(folder):
    return build(folder / "types.cpp", "g++", "-std=c++20")


def build_host(folder, output):
    """The header beside host.c is the only one in reach."""
    line = ["gcc", "-std=c11", "-D_GNU_SOURCE", folder / "host.c", "-o", output]
    subprocess.run([*line, *linking(ROOT / "build", "-ltensorloupe")], check=True)
    return output


def children(folder, host):
    return json.loads(subprocess.check_output([host, "children", folder / "host.yaml"]))


class Shell:
    """Runs pinned lines of the executable, with their {names} filled in from a dead run."""

    def __init__(self, run, home, pid, **env):
        ask = ["core", run.core]
        rows = tool_json(*ask, "list")["tensors"]
        results = (tool_json(*ask, "info", r["address"]) for r in rows if r["shape"] == [7, 5, 32])
        frames = tool_json(*ask, "stack")["frames"]
        self.names = {
            **run.named,
            "core": run.core,
            "pid": pid,
            "home": home,
            "data": hex(run.facts["table"]),
            "table_object": run.facts["objects"]["table"],
            "output": next(info["address"] for info in results if info.get("grad_fn")),
            "code": next(frame["pc"] for frame in frames if frame["operator"]),
            "thread": tool_json(*ask, "shape", run.named["table"], "--thread", "all")[0]["thread"],
        }
        self.home = home
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), **env}

    def words(self, line, folder):
        names = {**self.names, "release": folder}
        return [word.format_map(names) for word in shlex.split(line)]

    def run(self, line, folder):
        for saved in self.home.glob("saved.*"):
            saved.unlink()
        return subprocess.run(
            [TOOL, *self.words(line, folder)],
            cwd=self.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )


def kind_of(value):
    if isinstance(value, str):
        return "address" if re.fullmatch("0x[0-9a-f]+", value) else "string"
    names = {bool: "boolean", int: "integer", float: "real", list: "array", dict: "object"}
    return names.get(type(value), "null")


def json_kinds(answer):
    """The kinds of value at each path, such as `.tensors[].shape`. A key that only some of an
    array's objects have is also `absent`."""
    kinds = defaultdict(set)

    def visit(path, values):
        kinds[path].update(map(kind_of, values))
        elements = [element for value in values if isinstance(value, list) for element in value]
        if elements:
            visit(f"{path}[]", elements)
        objects = [value for value in values if isinstance(value, dict)]
        for key in dict.fromkeys(key for each in objects for key in each):
            visit(f"{path}.{key}", [each[key] for each in objects if key in each])
            if not all(key in each for each in objects):
                kinds[f"{path}.{key}"].add("absent")

    visit("", [answer])
    return dict(kinds)


def broken_keys(pinned, answer):
    """Each pinned path that the answer lacks, or at which it has a new kind of value."""
    found = json_kinds(answer)
    return {
        path: f"was {kinds}, is {'|'.join(sorted(found.get(path, ['missing'])))}"
        for path, kinds in pinned.items()
        if not found.get(path, {"missing"}) <= set(kinds.split("|"))
    }
