"""What lets the library be a guest in a debugger, and keeps its layers apart."""

import re
import subprocess

from debuggers import ROOT

LIBRARY = ROOT / "build/libtensorloupe.so"
LOWER = {"base", "target", "layout", "tensor"}
MAY_INCLUDE = {
    "include": set(),
    "base": set(),
    "target": {"base"},
    "layout": {"base", "target"},
    "tensor": {"base", "target"},
    "adapters": LOWER,
    "analysis": LOWER,
    "render": LOWER,
    "command": {*LOWER, "adapters", "analysis", "render"},
    "tool": {*LOWER, "adapters", "command"},
}


def symbols(which):
    listing = subprocess.check_output(["nm", "-D", which, LIBRARY], text=True)
    return {line.split()[-1].partition("@")[0] for line in listing.splitlines()}


def test_it_exports_its_interface_and_nothing_else():
    header = (ROOT / "core/include/tensorloupe.h").read_text()
    assert symbols("--defined-only") == set(re.findall(r"TL_EXPORT [^(;]*\b(tl_\w+)\(", header))


def test_its_shared_dependencies():
    listing = subprocess.check_output(["readelf", "-d", LIBRARY], text=True)
    needed = set(re.findall(r"NEEDED.*\[(.*?)\.so", listing))
    assert needed - {"libdl", "libpthread", "ld-linux-x86-64"} == {
        "libc",
        "libm",
        "libelf",
        "libstdc++",
    }


def test_it_leaves_the_process_alone():
    forbidden = {
        "exit",
        "_exit",
        "printf",
        "puts",
        "signal",
        "sigaction",
        "chdir",
        "getopt",
        "ptrace",
    }
    assert not symbols("--undefined-only") & forbidden


def test_includes_point_one_way():
    sources = list(ROOT.glob("core/*/**/*.[ch]"))
    assert {path.relative_to(ROOT).parts[1] for path in sources} == set(MAY_INCLUDE)
    for path in sources:
        layer, text = path.relative_to(ROOT).parts[1], path.read_text()
        assert set(re.findall(r'#include "(\w+)/', text)) <= {layer, *MAY_INCLUDE[layer]}, path
        assert layer == "target" or "target/host.h" not in text, path
        assert layer == "tool" or "libdwarf.h" not in text, path
