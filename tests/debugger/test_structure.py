"""What lets the library be a guest in a debugger, and keeps its layers apart."""

import re
import subprocess

from debuggers import ROOT

LIBRARY = ROOT / "build/libtensorloupe.so"
CORE = ROOT / "core"
SOURCES = {path.relative_to(CORE): path.read_text() for path in sorted(CORE.glob("*/**/*.[ch]"))}

# The folders that each builds on. It may also include whatever those may.
BUILDS_ON = {
    "include": [],
    "base": [],
    "arch": ["base"],
    "memory": ["arch"],
    "program": ["memory"],
    "tensor": ["program"],
    "layout": ["program"],
    "gpu": ["program"],
    "python": ["layout"],
    "result": ["tensor"],
    "analysis": ["result"],
    "render": ["result"],
    "grammar": ["tensor"],
    "adapters": ["grammar", "python", "gpu"],
    "search": ["adapters", "result"],
    "expr": ["adapters"],
    "diagnosis": ["analysis", "search"],
    "ranks": ["adapters", "result"],
    "command": ["diagnosis", "render", "expr", "ranks"],
    "session": ["command"],
    "tool": ["session"],
}
# The headers in adapters/ that belong to no one framework or library.
NEUTRAL_ADAPTERS = {
    "arrays",
    "calls",
    "collectives",
    "family",
    "files/stored",
    "frameworks",
    "models",
    "objects",
    "operators",
    "printers",
    "progress",
    "python_items",
    "rank",
    "raw",
    "registry",
    "shards",
    "state/state",
    "state/values",
    "type_name",
}
PROCESSOR_WORDS = re.compile(
    r"x86|amd64|immintrin|\b(r[abcd]x|r[sd]i|r[sbi]p|[xyz]mm\d+|avx\w*|sse\d\w*|_mm\d*_\w+)\b"
    r"|aarch64|arm64|neon",
    re.I,
)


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
        "libarchive",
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


def includes(path):
    """The modules that a file includes. A module is a header and its source, such as base/text."""
    return set(re.findall(r'#include "(\w+/[\w/]+)\.h"', SOURCES[path]))


def reachable(graph, start):
    found, waiting = set(), [start]
    while waiting:
        new = set(graph.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def in_circles(graph):
    return {node for node in graph if node in reachable(graph, node)}


def folders_that_mention(text):
    return {path.parts[0] for path, source in SOURCES.items() if text in source}


def test_includes_point_one_way():
    assert {path.parts[0] for path in SOURCES} == set(BUILDS_ON)
    assert not in_circles(BUILDS_ON)
    upward = [
        f"{path} includes {module}"
        for path in SOURCES
        for module in includes(path)
        if module.partition("/")[0] not in {path.parts[0], *reachable(BUILDS_ON, path.parts[0])}
    ]
    assert upward == []


def test_no_modules_include_each_other():
    graph = {}
    for path in SOURCES:
        module = str(path.with_suffix(""))
        graph.setdefault(module, set()).update(includes(path) - {module})
    assert in_circles(graph) == set()


def test_only_adapters_know_a_framework():
    knowing = [
        f"{path} includes {module}"
        for path in SOURCES
        for module in includes(path)
        if path.parts[0] not in ("adapters", "tool")
        and module.startswith("adapters/")
        and module.partition("/")[2] not in NEUTRAL_ADAPTERS
    ]
    assert knowing == []


def test_the_host_and_dwarf_are_each_reached_in_one_place():
    assert folders_that_mention("base/host.h") <= {"base", "memory", "program"}
    assert folders_that_mention("libdwarf.h") == {"tool"}


def test_only_arch_knows_the_processor():
    """A comment may give one as an example."""
    knowing = {
        str(path): word[0]
        for path, source in SOURCES.items()
        if path.parts[0] != "arch"
        and (word := PROCESSOR_WORDS.search(re.sub(r"/\*.*?\*/", "", source, flags=re.S)))
    }
    assert knowing == {}
