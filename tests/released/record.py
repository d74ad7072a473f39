"""record.py FOLDER PYTHON: writes FOLDER/pins.json from this build's answers. See README.md."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
from debuggers import Gdb
from programs import SOURCES, Torch, dump_core
from released import Shell, build_host, children, json_kinds, types_program
from runs import Run, tool


def reference():
    """Each command's options, with what each takes."""
    return {
        name: re.findall(r"(?m)^  (--[\w-]+) ?(\S*)", tool("help", name).stdout)
        for name in re.findall(r"(?m)^## `tensor (\w+)", tool("reference").stdout)
    }


def uses(command, options):
    for option, takes in options:
        value = cases.VALUES.get(f"{command} {option}", cases.VALUES.get(takes, takes))
        yield from (f"{option} {choice}".strip() for choice in value.split("|"))
    yield from cases.OTHER_USES.get(command, [])


def keys(answer, line=""):
    incidental = tuple(key for word, key in cases.INCIDENTAL.items() if word in line.split())

    def elsewhere(path):
        return (kinds for end, kinds in cases.VARYING.items() if path.endswith(end))

    return {
        path: "|".join(sorted(kinds.union(*elsewhere(path))))
        for path, kinds in json_kinds(answer).items()
        if not path.endswith(incidental)
    }


def ask_executable(folder, shell):
    def output(line):
        done = shell.run(line, folder)
        assert done.stdout, f"{line}: {done.stderr}"
        return done.stdout.rstrip("\n")

    def dtype(spelling):
        line = f"core {{core}} info {{data}} --shape 1 --dtype {spelling} --json"
        return json.loads(output(line))["dtype"]

    return {
        "exit statuses": {line: shell.run(line, folder).returncode for line in cases.EXECUTABLE},
        "json": {line: keys(json.loads(output(f"{line} --json")), line) for line in cases.JSON},
        "dtypes": {spelling: dtype(spelling) for spelling in cases.DTYPES.split()},
        "expressions on a core": {
            line: output(f"core {{core}} {line}") for line in cases.EXPRESSIONS_ON_A_CORE
        },
    }


def ask_debugger(folder, torch):
    with Gdb("gdb") as gdb:
        gdb.launch([types_program(folder)])
        gdb.run(f'tensor types load "{folder}/types.yaml"')
        answers = {
            "aliases": {f"{name} image": gdb.run(f"{name} image") for name in cases.ALIASES},
            "functions": {call: gdb.alone(call) for call in cases.FUNCTIONS},
            "described": {name: gdb.inline(name) for name in cases.DESCRIBED.split()},
            "json in a process": {
                line: keys(gdb.json(f"tensor {line}")) for line in cases.JSON_IN_A_PROCESS
            },
            "expressions in a process": {
                line: gdb.run(f"tensor {line}") for line in cases.EXPRESSIONS_IN_A_PROCESS
            },
        }
    with Gdb("gdb") as gdb:
        gdb.launch([torch.build("operator.cpp", "g++")])
        gdb.select("kernel")
        answers["around a tensor"] = {
            name: gdb.inline(name) for name in cases.AROUND_A_TENSOR.split()
        }
        answers["expressions in an operator"] = {
            line: gdb.run(f"tensor {line}") for line in cases.EXPRESSIONS_IN_AN_OPERATOR
        }
    return answers


def record(folder, torch, home):
    commands = reference()
    examples = {"options": cases.EXAMPLES, "options in a process": cases.EXAMPLES_IN_A_PROCESS}
    unasked = set(commands).difference(*examples.values())
    assert not unasked, f"cases.py has no example of {unasked}"
    pins = {"commands": list(commands), "paths": cases.PATHS, "load lines": cases.LOAD_LINES}
    for section, lines in examples.items():
        pins[section] = {line: list(uses(name, commands[name])) for name, line in lines.items()}
    pins["json of children"] = keys(children(folder, build_host(folder, home / "host")))
    run = Run(home, dump_core([torch.python, SOURCES / "training.py", home, "crash"], home))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idle:
        pins.update(ask_executable(folder, Shell(run, home, idle.pid)))
    return {**pins, **ask_debugger(folder, torch)}


def main():
    folder, torch = Path(sys.argv[1]).resolve(), Torch(sys.argv[2])
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_CONFIG_HOME=home)
        pins = record(folder, torch, Path(home))
    (folder / "pins.json").write_text(json.dumps(pins, indent=1) + "\n")


main()
