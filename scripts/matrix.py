#!/usr/bin/env python3
"""Runs the debugger scenarios on other PyTorch releases and debuggers, which it installs.

conda-forge's packages need micromamba. A wheel takes about 6 GB with its CUDA libraries.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENTS = Path(os.environ.get("TENSORLOUPE_ENVIRONMENTS", ROOT / "build/environments"))


class Environment(NamedTuple):
    name: str
    installer: str
    packages: tuple[str, ...]

    def program(self, name: str) -> str:
        return str(ENVIRONMENTS / self.name / "bin" / name)


class Row(NamedTuple):
    torch: Environment
    new_debuggers: bool = False
    with_libraries: bool = False

    def environments(self) -> list[Environment]:
        return [
            self.torch,
            *[GDB, LLDB] * self.new_debuggers,
            *[PADDLE, LIBRARIES] * self.with_libraries,
        ]

    def left_to_the_system(self) -> list[str]:
        if self.new_debuggers:
            return [*SAME_FOR_EVERY_ROW]
        return [
            *SAME_FOR_EVERY_ROW,
            *ABOUT_THE_DEBUGGER,
            *["libraries"] * (not self.with_libraries),
        ]


def conda(release: str) -> Environment:
    numpy = "numpy<2" if release.startswith(("1.", "2.0.", "2.1.")) else "numpy"
    return Environment(f"conda-{release}", "conda", (f"pytorch={release}=cpu*", numpy))


def wheel(release: str, numpy: str = "numpy") -> Environment:
    return Environment(f"pip-{release}", "pip", (f"torch=={release}", numpy))


GDB = Environment("gdb18", "conda", ("gdb=18.1",))
LLDB = Environment("lldb21", "conda", ("lldb=21",))
PADDLE = Environment("paddle", "pip", ("paddlepaddle==3.3.1", "setuptools"))
LIBRARIES = Environment(
    "libraries", "conda", ("llama.cpp=9222=cpu*", "libopencv=5.0", "eigen=5.0", "dlpack")
)
XLA = Environment("xla", "pip", ("torch==2.9.0", "torch-xla==2.9.0", "numpy"))

# These run on the system's PyTorch, and another one does not change them.
SAME_FOR_EVERY_ROW = ("install", "structure", "released_c", "released_commands", "released_types")
ABOUT_THE_DEBUGGER = ("changing", "described", "hostile", "ides", "loading", "memory")

# One row for each minor release. conda-forge has no 2.2, 2.11, 2.15 or 2.16.
ROWS = {
    row.torch.name: row
    for row in [
        Row(conda("1.13.1"), with_libraries=True),
        *(Row(conda(release)) for release in ("2.0.0", "2.1.2")),
        Row(wheel("2.2.2", "numpy<2")),  # with the old string ABI
        *(
            Row(conda(release))
            for release in ("2.3.1", "2.4.1", "2.5.1", "2.6.0", "2.7.1", "2.8.0")
        ),
        Row(XLA),
        Row(conda("2.10.0")),
        Row(wheel("2.11.0")),
        *(Row(conda(release)) for release in ("2.12.1", "2.13.0")),
        Row(conda("2.14.1"), new_debuggers=True),
        Row(wheel("2.15.0")),
        Row(wheel("2.16.0"), new_debuggers=True),
    ]
}


def install(environment: Environment) -> None:
    folder = ENVIRONMENTS / environment.name
    if (folder / "installed").exists():
        return
    print(f"installing {environment.name}", flush=True)
    if environment.installer == "conda":
        installer = ["micromamba", "create", "-q", "-y", "-c", "conda-forge", "-p", str(folder)]
    else:
        subprocess.run([sys.executable, "-m", "venv", str(folder)], check=True)
        installer = [environment.program("pip"), "install", "-q", "--no-cache-dir", "--no-compile"]
    subprocess.run([*installer, *environment.packages], check=True)
    (folder / "installed").touch()


def compile_what_is_imported(environment: Environment) -> None:
    """The tests write no bytecode, and an import without it takes several times as long.

    Compiling a whole wheel takes longer than it saves.
    """
    if environment.installer != "pip":
        return
    # An optimizer's first step imports PyTorch's compiler.
    code = "import paddle" if environment == PADDLE else "import numpy, torch._dynamo"
    writing_bytecode = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    line = [environment.program("python"), "-W", "ignore", "-c", code]
    subprocess.run(line, env=writing_bytecode, check=True)


def run_row(row: Row, lldb: str, system_python: str) -> bool:
    options = [f"--python={row.torch.program('python')}", f"--lldb={lldb}"]
    options.append(f"--other-python={system_python}")
    options += [f"--ignore=tests/debugger/test_{name}.py" for name in row.left_to_the_system()]
    if row.new_debuggers:
        options += [f"--gdb={GDB.program('gdb')}", f"--lldb={LLDB.program('lldb')}"]
    if row.with_libraries:
        options.append(f"--paddle={PADDLE.program('python')}")
        options.append(f"--libraries={ENVIRONMENTS / LIBRARIES.name}")
    if row.torch == XLA:
        options.append("--xla")
    options.append(f"--numprocesses={len(os.sched_getaffinity(0))}")
    pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/debugger", *options]
    done = subprocess.run(
        pytest, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    report = done.stdout if done.returncode else done.stdout.splitlines()[-1]
    print(f"{row.torch.name}{' with GDB 18 and LLDB 21' * row.new_debuggers}: {report}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--lldb", default="lldb", help="the system's LLDB")
    parser.add_argument("--python", required=True, help="one that has the system's PyTorch")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(unknown)}")
    rows = [ROWS[name] for name in arguments.rows or ROWS]
    try:
        for row in rows:
            for environment in row.environments():
                install(environment)
                compile_what_is_imported(environment)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot install: {error}")
    passed = [run_row(row, arguments.lldb, arguments.python) for row in rows]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
