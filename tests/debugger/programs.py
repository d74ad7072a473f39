"""Building and crashing the programs in tests/programs against the PyTorch under test."""

import contextlib
import fcntl
import functools
import hashlib
import json
import re
import resource
import subprocess
import time
from pathlib import Path

from debuggers import ROOT, TIMEOUT_SECONDS

SOURCES = ROOT / "tests/programs"
CACHE = ROOT / "build/test-programs"


def linking(folder, *libraries):
    # conda's libraries need its own libstdc++, which is newer than the system's.
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", *libraries, "-Wl,--allow-shlib-undefined"]


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@contextlib.contextmanager
def locked(path):
    """Keeps other workers and other runs from making `path` at the same time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def build(name, compiler, *flags):
    """Compiles as a user would, with plain -g, and keeps the result between runs."""
    source = SOURCES / name
    line = [compiler, "-g", "-w", str(source), *flags]
    text = b"".join(path.read_bytes() for path in (source, *sorted(SOURCES.glob("*.h"))))
    output = CACHE / f"{source.stem}-{digest((line, text))}"
    with locked(output):
        if not output.exists():
            partial = Path(f"{output}.partial")  # the compiler may be interrupted
            subprocess.run([*line, "-o", partial], check=True)
            partial.rename(output)
    return output


@functools.cache
def ask(python, expression, modules):
    code = f"import json, {modules}; print(json.dumps({expression}))"
    return json.loads(
        subprocess.run([python, "-c", code], check=True, stdout=subprocess.PIPE).stdout
    )


def embedding(python):
    """The command that runs a program with that Python in it. Its last word is the executable."""
    names = ("INCLUDEPY", "LIBDIR", "LDVERSION")
    include, folder, version = ask(python, f"sysconfig.get_config_vars(*{names})", "sysconfig")
    flags = (f"-I{include}", f"-L{folder}", f"-Wl,-rpath,{folder}", f"-lpython{version}")
    path = ask(python, "':'.join(sys.path)", "sys")
    return ["env", f"PYTHONPATH={path}", build("embedding.cpp", "g++", *flags)]


class Torch:
    def __init__(self, python):
        self.python = python
        facts = "[torch.__version__, torch.__path__[0], torch._C._GLIBCXX_USE_CXX11_ABI]"
        version, package, self.new_strings = ask(python, facts, "torch")
        self.release = tuple(int(part) for part in version.split(".")[:2])
        self.package = Path(package)
        self.libraries = (self.package / "lib/libc10.so").resolve().parent
        folders = [self.package / "include/c10", self.libraries.parent / "include/c10"]
        self.headers = next(filter(Path.exists, folders)).resolve().parent

    def build(self, name, compiler="g++", flags=()):
        line = [f"-std=c++{20 if self.release >= (2, 10) else 17}", *flags, f"-I{self.headers}"]
        line += ["-DAT_PER_OPERATOR_HEADERS", f"-D_GLIBCXX_USE_CXX11_ABI={int(self.new_strings)}"]
        if "-shared" not in flags:
            line += linking(self.libraries, "-ltorch_cpu", "-lc10")
        return build(name, compiler, *line)

    def preloading(self, copy):
        """Starts a command line that uses a copy of a library, which may need its neighbours."""
        return ["env", f"LD_PRELOAD={copy}", f"LD_LIBRARY_PATH={self.libraries}"]

    def script(self, name, *arguments):
        hold = self.build("hold.cpp", flags=("-shared", "-fPIC"))
        return [self.python, SOURCES / name, hold, *arguments]


def gcore(argv, folder):
    core = folder / "gcore"
    line = ["gdb", "-nx", "-batch", "-ex", "run", "-ex", f"gcore {core}", "--args", *argv]
    subprocess.run(line, cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return core


def allow_cores():
    limit = resource.getrlimit(resource.RLIMIT_CORE)[1]
    resource.setrlimit(resource.RLIMIT_CORE, (limit, limit))


def kernel_core(argv, folder):
    """Null where the kernel does not leave cores in the working folder."""
    crashed = subprocess.run(argv, cwd=folder, preexec_fn=allow_cores, capture_output=True)
    assert crashed.returncode < 0, crashed.stderr.decode()
    return next(folder.glob("core*"), None)


def dump_core(argv, folder):
    return kernel_core(argv, folder) or gcore(argv, folder)


def dump_core_once(argv, folder, dump=dump_core):
    """The first worker to ask runs the program, and the others get its core."""
    core = folder / "core"
    with locked(folder):
        if not core.exists():
            folder.mkdir(exist_ok=True)
            dump(argv, folder).rename(core)
    return core


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def footprint(pid):
    """What changes if a stopped process runs any code, or has memory mapped into it."""
    switches = re.findall(r".*ctxt_switches.*", Path(f"/proc/{pid}/status").read_text())
    return switches, Path(f"/proc/{pid}/maps").read_text()
