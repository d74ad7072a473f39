#!/usr/bin/env python3
"""Runs the debugger scenarios on other PyTorch releases and debuggers, which it installs.

conda-forge's packages need micromamba. A wheel takes about 6 GB with its CUDA libraries, so all the
rows take over 100 GB unless --discard is given.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from string import digits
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
    gdb: Environment | None = None  # None for the system's
    lldb: Environment | None = None
    with_libraries: bool = False
    too_old: tuple[Environment, ...] = ()

    def environments(self) -> list[Environment]:
        wanted = [self.torch, self.gdb, self.lldb, *self.too_old]
        return [*filter(None, wanted), *[PADDLE, LIBRARIES, COMPILERS] * self.with_libraries]

    def left_to_the_system(self) -> list[str]:
        if self.gdb or self.lldb:
            return [*SAME_FOR_EVERY_ROW]
        return [
            *SAME_FOR_EVERY_ROW,
            *ABOUT_THE_DEBUGGER,
            *["libraries"] * (not self.with_libraries),
        ]


def conda(release: str) -> Environment:
    numpy = "numpy<2" if release.startswith(("1.", "2.0.", "2.1.")) else "numpy"
    return Environment(f"conda-{release}", "conda", (f"pytorch={release}=cpu*", numpy))


def wheel(release: str, *more: str) -> Environment:
    numpy = "numpy<2" if release.startswith(("1.", "2.0.", "2.1.", "2.2.")) else "numpy"
    return Environment(f"pip-{release}", "pip", (f"torch=={release}", numpy, "setuptools", *more))


GDB_8 = Environment("gdb8", "conda", ("gdb=8.3.1=py27*",))
GDB_11 = Environment("gdb11", "conda", ("gdb=11",))
GDB_12 = Environment("gdb12", "conda", ("gdb=12",))  # Ubuntu 22.04's release
GDB_18 = Environment("gdb18", "conda", ("gdb=18.1",))
CUDA_GDB = Environment("cuda-gdb", "conda", ("cuda-gdb=13.1.*=py3*",))  # the build with Python
LLDB_13 = Environment("lldb13", "debian lldb", ("13",))
LLDB_14 = Environment("lldb14", "debian lldb", ("14",))  # Ubuntu 22.04's
LLDB_18 = Environment("lldb18", "conda", ("lldb=18",))  # Ubuntu 24.04's
LLDB_21 = Environment("lldb21", "conda", ("lldb=21",))
PADDLE = Environment("paddle", "pip", ("paddlepaddle==3.3.1", "setuptools"))
LIBRARIES = Environment(
    "libraries",
    "conda",
    ("llama.cpp=9222=cpu*", "libopencv=5.0", "eigen=5.0", "xtensor=0.27", "dlpack"),
)
COMPILERS = Environment("compilers", "conda", ("gxx=16", "clangxx=22", "libcxx-devel=22"))
NEWEST = wheel("2.16.0", "transformers", "py-spy", "pystack")
PYTHONS = [
    *(Environment(f"python-3.{n}", "conda", (f"python=3.{n}", "numpy")) for n in range(10, 16)),
    *(
        Environment(f"python-3.{n}t", "conda", (f"python-freethreading=3.{n}", "numpy"))
        for n in (13, 14)
    ),
]
OLD_PYTHON = Environment("python-3.9", "conda", ("python=3.9",))
XLA = Environment("xla", "pip", ("torch==2.9.0", "torch-xla==2.9.0", "numpy"))
# Every release in core/adapters/onnxruntime/release.c. A wheel has had the library since 1.19, and
# the tests compile for it with the headers of the oldest of conda-forge's.
ONNX_RUNTIME_WHEELS = (
    *("1.19.0", "1.19.2", "1.20.0", "1.20.1", "1.21.0", "1.21.1", "1.22.0", "1.22.1", "1.23.0"),
    *("1.23.1", "1.23.2", "1.24.1", "1.24.2", "1.24.3", "1.24.4", "1.25.0", "1.25.1", "1.26.0"),
    *("1.27.0", "1.28.0", "1.29.0", "1.30.0", "1.31.0", "1.31.1", "1.32.0"),
)
ONNX_RUNTIMES = [
    *(
        Environment(f"onnxruntime-{release}", "conda", (f"onnxruntime-cpp={release}=*cpu",))
        for release in ("1.15.1", "1.16.3", "1.20.1", "1.24.2")
    ),
    *(
        Environment(f"onnxruntime-pip-{release}", "pip", (f"onnxruntime=={release}", "--no-deps"))
        for release in ONNX_RUNTIME_WHEELS
    ),
]
ONNX_RUNTIME_PYTHON = Environment(
    "onnxruntime-python", "pip", (f"onnxruntime=={ONNX_RUNTIME_WHEELS[-1]}",)
)

# These run on the system's PyTorch, and another one does not change them.
SAME_FOR_EVERY_ROW = (
    "gpu_dumps",
    "install",
    "structure",
    "python",
    "released_c",
    "released_commands",
    "released_types",
)
ABOUT_THE_DEBUGGER = ("changing", "described", "doubts", "hostile", "ides", "loading", "memory")

# One row for each shipped table that a published build has. conda-forge's builds use the new string
# ABI, and pip's used the old one up to 2.6. conda-forge has no 2.2, 2.11, 2.15 or 2.16.
OLD_ABI_WHEELS = ("1.13.1", "2.0.1", "2.1.2", "2.2.2", "2.3.1", "2.4.1", "2.5.1", "2.6.0")
ROWS = {
    each.torch.name: each
    for each in [
        Row(conda("1.13.1"), with_libraries=True),
        *(Row(conda(release)) for release in ("2.0.0", "2.1.2", "2.3.1", "2.4.1", "2.5.1")),
        *(Row(conda(release)) for release in ("2.6.0", "2.7.1", "2.8.0", "2.10.0")),
        Row(conda("2.12.1"), lldb=LLDB_14, too_old=(GDB_8, GDB_11, LLDB_13)),
        Row(conda("2.13.0"), gdb=GDB_12, lldb=LLDB_18),
        Row(conda("2.14.1"), gdb=GDB_18, lldb=LLDB_21),
        *(Row(wheel(release)) for release in OLD_ABI_WHEELS),
        Row(XLA),
        *(Row(wheel(release)) for release in ("2.11.0", "2.15.0")),
        Row(NEWEST, gdb=GDB_18, lldb=LLDB_21),
    ]
}


def unpack_debian_lldb(folder: Path, version: str) -> None:
    """conda-forge has none so old, and Debian lets only one release's Python be installed."""
    names = ("lldb-", "liblldb-", "python3-lldb-", "libllvm", "libclang-cpp")
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    download = ["apt-get", "download", "-qq", *(name + version for name in names)]
    subprocess.run(download, cwd=folder, check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, folder], check=True)
        package.unlink()
    home, (library,) = folder / f"usr/lib/llvm-{version}", folder.glob("usr/lib/*/liblldb-*.so.1")
    (home / "lib/liblldb.so").unlink(missing_ok=True)
    (home / "lib/liblldb.so").symlink_to(library)
    (module,) = home.glob("lib/*/dist-packages/lldb/__init__.py")
    settings = (
        f"LD_LIBRARY_PATH={library.parent} PYTHONPATH={module.parent.parent} "
        f"LLDB_DEBUGSERVER_PATH={home}/bin/lldb-server"
    )
    for name in ("lldb", "lldb-vscode"):
        (folder / "bin" / name).write_text(f'#!/bin/sh\n{settings} exec {home}/bin/{name} "$@"\n')
        (folder / "bin" / name).chmod(0o755)


def install(environment: Environment) -> None:
    folder = ENVIRONMENTS / environment.name
    marker = folder / "installed"
    if marker.exists() and marker.read_text() == " ".join(environment.packages):
        return
    print(f"installing {environment.name}", file=sys.stderr, flush=True)
    if environment.installer == "conda":
        create = ["micromamba", "create", "-q", "-y", "-c", "conda-forge", "-p", str(folder)]
        subprocess.run([*create, *environment.packages], check=True)
    elif environment.installer == "pip":
        subprocess.run([sys.executable, "-m", "venv", str(folder)], check=True)
        pip = [environment.program("pip"), "install", "-q", "--no-cache-dir", "--no-compile"]
        subprocess.run([*pip, *environment.packages], check=True)
    else:
        unpack_debian_lldb(folder, *environment.packages)
    marker.write_text(" ".join(environment.packages))


def compile_what_is_imported(environment: Environment) -> None:
    """The tests write no bytecode, and an import without it takes several times as long.

    Compiling a whole wheel takes longer than it saves.
    """
    if environment.installer != "pip":
        return
    # From 2.0 on, making an optimizer imports PyTorch's compiler.
    optimize = "import numpy, torch; torch.optim.SGD([torch.ones(1)], lr=1).step()"
    code = "import paddle" if environment == PADDLE else optimize
    writing_bytecode = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    line = [environment.program("python"), "-W", "ignore", "-c", code]
    subprocess.run(line, env=writing_bytecode, check=True)


def run_row(row: Row, lldb: str, system_python: str) -> bool:
    options = [f"--python={row.torch.program('python')}", f"--lldb={lldb}"]
    options.append(f"--other-python={system_python}")
    options += [f"--ignore=tests/debugger/test_{name}.py" for name in row.left_to_the_system()]
    if row.gdb:
        options.append(f"--gdb={row.gdb.program('gdb')}")
    if row.lldb:
        options.append(f"--lldb={row.lldb.program('lldb')}")
    options += [f"--too-old={old.program(old.name.rstrip(digits))}" for old in row.too_old]
    if row.with_libraries:
        options.append(f"--paddle={PADDLE.program('python')}")
        options.append(f"--libraries={ENVIRONMENTS / LIBRARIES.name}")
        options.append(f"--compilers={ENVIRONMENTS / COMPILERS.name}")
    if row.torch == XLA:
        options.append("--xla")
    if row.torch == NEWEST:
        options.append("--transformers")
    debuggers = "".join(f", {each.name}" for each in (row.gdb, row.lldb) if each)
    return run_tests(f"{row.torch.name}{debuggers}", "tests/debugger", options)


def run_on_pythons(system_python: str) -> bool:
    for environment in (*PYTHONS, OLD_PYTHON):
        install(environment)
    options = [f"--python={system_python}", f"--old-python={OLD_PYTHON.program('python')}"]
    options += [f"--interpreter={each.program('python')}" for each in PYTHONS]
    return run_tests("pythons", "tests/debugger/test_python.py", options)


def run_on_onnx_runtimes(system_python: str, lldb: str) -> bool:
    for environment in (*ONNX_RUNTIMES, ONNX_RUNTIME_PYTHON):
        install(environment)
    options = [f"--python={system_python}", f"--lldb={lldb}"]
    options += [f"--onnxruntime={ENVIRONMENTS / each.name}" for each in ONNX_RUNTIMES]
    options.append(f"--onnxruntime-python={ONNX_RUNTIME_PYTHON.program('python')}")
    return run_tests("onnxruntime", "tests/debugger/test_onnxruntime.py", options)


def run_in_cuda_gdb(system_python: str) -> bool:
    install(CUDA_GDB)
    options = [f"--python={system_python}", f"--cuda-gdb={CUDA_GDB.program('cuda-gdb')}"]
    return run_tests("cuda-gdb", "tests/debugger/test_cuda_gdb.py", options)


def run_tests(title: str, tests: str, options: list[str]) -> bool:
    options.append(f"--numprocesses={len(os.sched_getaffinity(0))}")
    pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", tests, *options]
    done = subprocess.run(
        pytest, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    report = done.stdout if done.returncode else done.stdout.splitlines()[-1]
    print(f"{title}: {report}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*ROWS, "pythons", "onnxruntime", "cuda-gdb"]
    parser.add_argument("rows", nargs="*", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--lldb", default="lldb", help="the system's LLDB")
    parser.add_argument("--python", help="one that has the system's PyTorch")
    parser.add_argument("--discard", action="store_true", help="remove each PyTorch after its row")
    parser.add_argument(
        "--python-for-benchmark", action="store_true", help="only install that, and name it"
    )
    arguments = parser.parse_args()
    if arguments.python_for_benchmark:
        install(NEWEST)
        print(NEWEST.program("python"))
        return 0
    if not arguments.python:
        parser.error("--python is needed")
    if unknown := set(arguments.rows) - set(names):
        parser.error(f"there is no row {', '.join(unknown)}")
    rows = [ROWS[name] for name in arguments.rows or names if name in ROWS]
    passed = []
    for row in rows:
        try:
            for environment in row.environments():
                install(environment)
                compile_what_is_imported(environment)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"cannot install: {error}")
        passed.append(run_row(row, arguments.lldb, arguments.python))
        if arguments.discard:
            shutil.rmtree(ENVIRONMENTS / row.torch.name)
    if "pythons" in (arguments.rows or names):
        passed.append(run_on_pythons(arguments.python))
    if "onnxruntime" in (arguments.rows or names):
        passed.append(run_on_onnx_runtimes(arguments.python, arguments.lldb))
    if "cuda-gdb" in (arguments.rows or names):
        passed.append(run_in_cuda_gdb(arguments.python))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
