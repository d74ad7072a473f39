"""What the tests of each kind of installation share."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from debuggers import ROOT

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
VALUES = "tensor([1., 1.])"


def run(*line, **options):
    done = subprocess.run(
        line,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        stdin=subprocess.DEVNULL,
        text=True,
        **options,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def make(folder, *arguments):
    return run("make", "-s", "-j2", "-C", folder, *arguments, env={**os.environ, "MAKEFLAGS": ""})


def files_under(folder):
    return [path for path in folder.rglob("*") if not path.is_dir()]


@functools.cache
def make_packages():
    """Each of them, by its suffix."""
    make(ROOT, "dist")
    return {path.suffix: path for path in (ROOT / "build/dist").iterdir()}


@contextlib.contextmanager
def home_with_program(torch):
    """A folder that an ordinary user can use, with a program that holds a real tensor."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        shutil.copy(torch.build("minimal.cpp"), f"{name}/program")
        yield Path(name)


def print_in_both(gdb, lldb, home, **env):
    options = {"cwd": home, "env": {"PATH": os.environ["PATH"], "HOME": str(home), **env}, **NOBODY}
    stats = "tensor diff ones, ones --atol 0.5"
    shown = [
        run(
            *gdb,
            "-batch",
            "-ex",
            "run",
            "-ex",
            "print ones",
            "-ex",
            stats,
            "-ex",
            "tensor print ones --sci-mode on",
            "program",
            **options,
        ),
        run(
            *lldb,
            "-b",
            "-o",
            "run",
            "-k",
            "v ones",
            "-k",
            stats,
            "-k",
            "tensor print ones --sci-mode on",
            "-k",
            "quit",
            "program",
            **options,
        ),
    ]
    for text in shown:
        assert (
            VALUES in text
            and "[1.0000e+00, 1.0000e+00]" in text
            and re.search(r"max_abs +0\.0", text)
        ), text
