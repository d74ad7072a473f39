"""Building and crashing the programs in tests/programs against the PyTorch under test."""

import functools
import hashlib
import json
import os
import resource
import subprocess
import time
from pathlib import Path

from debuggers import ROOT, TIMEOUT_SECONDS

SOURCES = ROOT / "tests/programs"
CACHE = ROOT / "build/test-programs"
FACTS = """
import json, torch
print(json.dumps([torch.__version__, torch.__path__[0], torch._C._GLIBCXX_USE_CXX11_ABI]))
"""


class Torch:
    def __init__(self, python):
        self.python = python
        facts = subprocess.run([python, "-c", FACTS], check=True, stdout=subprocess.PIPE).stdout
        version, package, self.new_strings = json.loads(facts)
        self.release = tuple(int(part) for part in version.split(".")[:2])
        self.package = Path(package)
        self.libraries = (self.package / "lib/libc10.so").resolve().parent
        self.headers = (self.package / "include/c10").resolve().parent

    @functools.cache  # noqa: B019 (there is one instance)
    def build(self, name, compiler="g++", flags=()):
        """Compiles as a user would, with plain -g, and keeps the result between runs."""
        source = SOURCES / name
        line = [
            *(
                compiler,
                f"-std=c++{20 if self.release >= (2, 10) else 17}",
                "-g",
                "-w",
                *flags,
                f"-I{self.headers}",
                str(source),
            ),
            *("-DAT_PER_OPERATOR_HEADERS", f"-D_GLIBCXX_USE_CXX11_ABI={int(self.new_strings)}"),
        ]
        if "-shared" not in flags:
            # conda's libraries need its own libstdc++, which is newer than the system's.
            line += [f"-L{self.libraries}", f"-Wl,-rpath,{self.libraries}", "-ltorch_cpu", "-lc10"]
            line += ["-Wl,--allow-shlib-undefined"]
        key = hashlib.sha256(repr(line).encode() + source.read_bytes()).hexdigest()[:16]
        output = CACHE / f"{source.stem}-{key}"
        if not output.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            partial = Path(f"{output}.{os.getpid()}")  # another run may be building it too
            subprocess.run([*line, "-o", partial], check=True)
            partial.rename(output)
        return output

    def script(self, name, *arguments):
        hold = self.build("hold.cpp", flags=("-shared", "-fPIC"))
        return [self.python, SOURCES / name, hold, *arguments]


def gcore(argv, folder):
    core = folder / "gcore"
    line = ["gdb", "-nx", "-batch", "-ex", "run", "-ex", f"gcore {core}", "--args", *argv]
    subprocess.run(line, cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return core


def kernel_core(argv, folder):
    """Null where the kernel does not leave cores in the working folder."""

    def allow_cores():
        limit = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (limit, limit))

    crashed = subprocess.run(argv, cwd=folder, preexec_fn=allow_cores, capture_output=True)
    assert crashed.returncode < 0, crashed.stderr.decode()
    return next(folder.glob("core*"), None)


def dump_core(argv, folder):
    return kernel_core(argv, folder) or gcore(argv, folder)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
