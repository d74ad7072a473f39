"""The manylinux wheel of `make dist`, and the wheels that pip builds from the source."""

import io
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile

import pytest
from debuggers import ROOT
from installing import (
    NOBODY,
    VALUES,
    files_under,
    home_with_program,
    make_packages,
    print_in_both,
    run,
)
from programs import dump_core
from runs import TOOL, waiting

TOOLCHAIN = ROOT / "build/toolchain"
PACKAGERS = ROOT / "build/packagers/bin"
TRIPLE = f"{platform.machine()}-conda-linux-gnu"
PARTS_OF_GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|pthread|resolv|rt))\.so\.\d")

# Names and text that are not ASCII, with a combining mark, and characters that Python escapes.
SCRIPT = r"""
import os, sys, numpy, torch
größe = torch.arange(3.0)
批次 = {"clé": torch.ones(2), "नाम": torch.zeros(1), "a\u0378\u200e\x85": torch.ones(1)}
label = "naïve 🙂 \u0378 \u2028 \ud800"
numpy.savez(sys.argv[1], **{"größe": größe.numpy(), "other": numpy.zeros(3)})
print("waiting", flush=True)
input()
"""
# What a system does that has only the C locale.
NO_UTF8_LOCALE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <locale.h>
#include <string.h>
char *setlocale(int category, const char *name) { return name && strchr(name, '.') ? 0 : "C"; }
locale_t newlocale(int mask, const char *name, locale_t base) {
  locale_t (*real)(int, const char *, locale_t) = dlsym(RTLD_NEXT, "newlocale");
  return strchr(name, '.') ? 0 : real(mask, name, base);
}
"""


def pip(*arguments, python=None, **options):
    """The pip of the packagers, so that no new environment has to wait for one of its own."""
    target = ["--python", python] if python else []
    return run(PACKAGERS / "pip", "--disable-pip-version-check", *target, *arguments, **options)


class Environment:
    """A fresh virtual environment."""

    def __init__(self, folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.folder = folder
        self.command = folder / "bin/tensorloupe"
        self.private = folder / "libexec/tensorloupe"
        self.activated = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "VIRTUAL_ENV": str(folder)}

    def pip(self, *arguments, **options):
        return pip(*arguments, python=self.folder / "bin/python", **options)

    def binaries(self):
        return [self.command, self.private / "tensorloupe", *self.private.glob("*.so*")]


@pytest.fixture(scope="module")
def packages():
    return make_packages()


@pytest.fixture(scope="module")
def home(torch):
    with home_with_program(torch) as folder:
        yield folder


@pytest.fixture(scope="module")
def core(home):
    return dump_core([home / "program"], home)


def with_wheel(folder, packages):
    environment = Environment(folder)
    environment.pip("install", "--no-index", packages[".whl"])
    return environment


@pytest.fixture(scope="module")
def installed(packages, home):
    return with_wheel(home / "my env", packages)


def check_report(command, core, **options):
    assert "float32[2] cpu" in run(command, "core", core, "list", **options)


def test_it_is_for_any_python_and_needs_no_package(packages):
    assert packages[".whl"].name.endswith(
        f"-py3-none-manylinux2014_{platform.machine()}.manylinux_2_17_{platform.machine()}.whl"
    )
    with zipfile.ZipFile(packages[".whl"]) as wheel:
        (metadata,) = (name for name in wheel.namelist() if name.endswith("/METADATA"))
        fields = wheel.read(metadata).decode().partition("\n\n")[0]
        knowing = [name for name in wheel.namelist() if bytes(ROOT) + b"/" in wheel.read(name)]
        vendored = [name for name in wheel.namelist() if ".libs/" in name]
    assert not re.search("(?m)^(Requires-|Licen)", fields)
    assert knowing == []
    assert vendored == []


def test_it_needs_only_glibc_2_17(installed):
    own = {path.name for path in installed.binaries()}
    for path in installed.binaries():
        listing = run("readelf", "--dynamic", "--version-info", "--wide", path)
        needed = set(re.findall(r"NEEDED.*\[(.*)\]", listing)) - own
        assert [name for name in needed if not PARTS_OF_GLIBC.fullmatch(name)] == [], path
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", listing))) <= 17, path


def test_both_debuggers_in_an_active_environment(installed, home):
    print_in_both(["tensorloupe", "gdb"], ["tensorloupe", "lldb"], home, **installed.activated)
    assert "TENSORLOUPE(1)" in run("man", "tensorloupe", env=installed.activated)
    assert "compdef" in run("tensorloupe", "completion", "zsh", env=installed.activated)


@pytest.mark.slow
def test_setup_serves_outside_the_environment_too(installed, home, request):
    settings = home / "settings"
    settings.mkdir()
    settings.chmod(0o777)
    run("tensorloupe", "setup", "--write", env={**installed.activated, "HOME": settings}, **NOBODY)
    assert str(installed.private) in (settings / ".gdbinit").read_text()
    print_in_both(["gdb"], [request.config.option.lldb], home, HOME=str(settings))


@pytest.mark.parametrize("packer", ["zstd", "lz4", "xz", "gzip"])
def test_a_packed_core(installed, packer, tmp_path):
    small = dump_core([sys.executable, "-c", "import os; answer = 42; os.abort()"], tmp_path)
    with open(small, "rb") as plain, open(tmp_path / "packed", "wb") as packed:
        subprocess.run([packer], stdin=plain, stdout=packed, check=True)
    stack = run(installed.command, "core", tmp_path / "packed", "stack", env={})
    assert "<module>" in stack
    assert stack == run(TOOL, "core", small, "stack")


def test_an_encrypted_archive_is_refused(installed, core, tmp_path):
    """The wheel's libarchive has no means to decrypt. These are the marks of WinZip's AES."""
    entry = zipfile.ZipInfo("a.npy")
    entry.extra = b"\x01\x99\x07\x00\x02\x00AE\x03\x00\x00"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(entry, bytes(200))
    flags_and_method = b"\x14\x00\x00\x00\x00\x00"
    marked = content.getvalue().replace(flags_and_method, b"\x14\x00\x01\x00\x63\x00")
    (tmp_path / "a.npz").write_bytes(marked)
    line = [installed.command, "core", core, "diff", "a.npz, a.npz"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Passphrase required" in done.stderr


def bindings_in(debugger, home, tmp_path):
    """Each (from, to, symbol) of a debugger that has read a core, with every call bound at once."""
    env = {**os.environ, "LD_DEBUG": "bindings", "LD_BIND_NOW": "1"}
    assert VALUES in run(*debugger, cwd=home, env={**env, "LD_DEBUG_OUTPUT": tmp_path / "log"})
    logs = "".join(log.read_text() for log in tmp_path.glob("log.*"))
    return set(re.findall(r"binding file (.*) \[\d+\] to (.*) \[\d+\]: \w+ symbol `(.*?)'", logs))


def load_and_print(name, environment, core, request):
    program, script = request.config.getoption(name), environment.private / "plugin/tensorloupe"
    if name == "gdb":
        loading = ["-nx", "-batch", "-iex", f"source {script}_gdb.py"]
        return [program, *loading, "-ex", "print ones", "program", core]
    loading = ["-x", "-b", "-O", f"command script import '{script}_lldb.py'"]
    return [program, *loading, "-o", "v ones", "program", "-c", core]


def check_nothing_crosses(bindings, private):
    def is_ours(path):
        return path.startswith(f"{private}/")

    outward = {
        (to, symbol) for source, to, symbol in bindings if is_ours(source) and not is_ours(to)
    }
    inward = {symbol for source, to, symbol in bindings if is_ours(to) and not is_ours(source)}
    # An executable holds the C library's variables that it uses itself, such as environ.
    libc = run("nm", "-D", "--defined-only", run("cc", "-print-file-name=libc.so.6").strip())
    variables = set(re.findall(r" [BDV] (\w+)", libc))
    assert {
        (to, symbol)
        for to, symbol in outward
        if not PARTS_OF_GLIBC.fullmatch(os.path.basename(to)) and symbol not in variables
    } == set()
    assert inward == set()
    library, libelf = f"{private}/libtensorloupe.so", f"{private}/libelf-tensorloupe.so"
    assert (library, libelf, "tensorloupe_elf_begin") in bindings


@pytest.mark.parametrize("name", ["gdb", "lldb"])
def test_no_call_crosses_to_or_from_a_debuggers_libraries(
    name, installed, home, core, request, tmp_path
):
    bindings = bindings_in(load_and_print(name, installed, core, request), home, tmp_path)
    check_nothing_crosses(bindings, installed.private)
    assert any(symbol == "inflate" for _, _, symbol in bindings), "it has a zlib of its own"


def test_libelf_can_be_replaced_as_the_manual_says(packages, home, core, request, tmp_path):
    environment = with_wheel(tmp_path / "env", packages)
    manual = (environment.folder / "share/doc/tensorloupe/docs/install.md").read_text()
    steps = re.search(r"(?s)### Replacing a library.*?```sh\n(.*?)```", manual)[1]
    systems = run("cc", "-print-file-name=libelf.so.1").strip()
    env = {**environment.activated, "PATH": f"{PACKAGERS}:{os.environ['PATH']}"}
    run("sh", "-ec", steps.replace("/path/to/libelf.so.1", systems), env=env)

    def build_id(path):
        return re.search(r"Build ID: (\w+)", run("readelf", "-n", path))[1]

    assert build_id(environment.private / "libelf-tensorloupe.so") == build_id(systems)
    check_report(environment.command, core)
    bindings = bindings_in(load_and_print("gdb", environment, core, request), home, tmp_path)
    library = f"{environment.private}/libtensorloupe.so"
    used = {to for source, to, symbol in bindings if source == library and "elf_" in symbol}
    assert used == {f"{environment.private}/libelf-tensorloupe.so"}


def test_each_library_has_its_notice(installed):
    notices = installed.folder / "share/doc/tensorloupe/third-party"
    words = {
        "bzip2": "Julian",
        "elfutils": "LESSER GENERAL PUBLIC LICENSE",
        "gcc": "RUNTIME LIBRARY EXCEPTION",
        "json-c": "Permission is hereby granted",
        "libarchive": "Tim Kientzle",
        "libdwarf": "LESSER GENERAL PUBLIC LICENSE",
        "liblzma-static": "Permission to use",
        "libzlib": "Mark Adler",
        "lz4-c-static": "Yann Collet",
        "stb": "Sean Barrett",
        "xxhash": "Yann Collet",
        "yaml": "Kirill Simonov",
        "zstd": "Zstandard",
    }
    assert {path.name for path in notices.iterdir()} == {*words, "README.md"}
    for name, expected in words.items():
        assert expected in "".join(path.read_text() for path in files_under(notices / name))
        assert name in (notices / "README.md").read_text()


def test_the_same_answers_on_glibc_2_17_with_no_locale(installed, torch, tmp_path):
    stand_in = tmp_path / "no_locale.so"
    (tmp_path / "no_locale.c").write_text(NO_UTF8_LOCALE)
    compiler = TOOLCHAIN / f"bin/{TRIPLE}-gcc"
    run(compiler, "-shared", "-fPIC", "-o", stand_in, tmp_path / "no_locale.c", "-ldl")
    libraries = TOOLCHAIN / TRIPLE / "sysroot/lib64"
    old = [libraries / "ld-2.17.so", "--library-path", libraries, installed.private / "tensorloupe"]
    expected = {
        "list": "批次['clé']",
        "list gr??e": "größe",
        "list --json": r"gr\u00f6\u00dfe",
        "stack": r"'naïve 🙂 \u0378 \u2028 \ud800'",
        r"print 批次['cl\u00e9']": VALUES,
        "print 批次['नाम']": "tensor([0.])",
        "diff größe, saved.npz:größe --json": '"max_abs":0.0',
    }
    (tmp_path / "script.py").write_text(SCRIPT)
    with waiting([torch.python, "script.py", "saved.npz"], cwd=tmp_path) as process:
        for line, part in expected.items():
            asking = ["pid", str(process.pid), line]
            answer = run(*old, *asking, cwd=tmp_path, env={"LD_PRELOAD": stand_in})
            assert part in answer
            assert answer == run(TOOL, *asking, cwd=tmp_path)


def test_a_program_inherits_what_it_would_without_the_launcher(installed, tmp_path):
    fake = tmp_path / "gdb"
    fake.write_text("#!/bin/sh\nenv; grep SigIgn /proc/$$/status")
    fake.chmod(0o755)
    options = {
        "env": {"GDB": fake},
        "preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    }
    assert run(installed.command, "gdb", **options) == run(fake, **options)


def generate_in_gdb(environment, home, core, cache, **env):
    lines = ["-ex", "tensor layout generate", "-ex", "print ones"]
    env = {**os.environ, "XDG_CACHE_HOME": cache, **env}
    return run(
        environment.command, "gdb", "-nx", "-batch", *lines, "program", core, cwd=home, env=env
    )


def test_a_debugger_finds_the_generator(installed, home, core, tmp_path):
    said = generate_in_gdb(installed, home, core, tmp_path, CXX="no-such-compiler")
    assert "cannot run no-such-compiler" in said


@pytest.mark.slow
def test_generating_a_layout_with_another_copy_of_libdwarf(packages, home, core, tmp_path):
    environment = with_wheel(tmp_path / "env", packages)
    tables = []
    for cache in (tmp_path / "as shipped", tmp_path / "replaced"):
        assert VALUES in generate_in_gdb(environment, home, core, cache)
        (table,) = files_under(cache / "tensorloupe")
        tables.append(json.loads(table.read_text()))
        shutil.copy(TOOLCHAIN / "lib/libdwarf.so.2", environment.private)
    run(
        TOOL,
        "gdb",
        "-batch",
        "-ex",
        "tensor layout generate",
        "program",
        core,
        cwd=home,
        env={**os.environ, "XDG_CACHE_HOME": tmp_path / "native"},
    )
    (table,) = files_under(tmp_path / "native/tensorloupe")
    assert tables == [json.loads(table.read_text())] * 2


def test_uninstalling_leaves_nothing(packages, request, tmp_path):
    environment = Environment(tmp_path)
    before = set(files_under(tmp_path))
    environment.pip("install", "--no-index", packages[".whl"])
    # With the power to write bytecode, and under a name that pip would not look for.
    env = {"PATH": os.environ["PATH"], "PYTHONOPTIMIZE": "1", "LLDB": request.config.option.lldb}
    assert "tensor COMMAND" in run(environment.command, "gdb", "-batch", "-ex", "tensor", env=env)
    assert "tensor COMMAND" in run(environment.command, "lldb", "-b", "-o", "tensor help", env=env)
    environment.pip("uninstall", "--yes", "tensorloupe")
    assert set(files_under(tmp_path)) == before
    assert list(tmp_path.rglob("*tensorloupe*")) == []


@pytest.mark.parametrize("option", ["--user", "--target", "--prefix"])
def test_outside_an_environment(packages, core, option, tmp_path):
    place = tmp_path / "a place"
    where = ["--user", "--break-system-packages"] if option == "--user" else [option, place]
    env = {**os.environ, "PYTHONUSERBASE": place}
    python = os.path.realpath(PACKAGERS / "python")
    pip("install", "--no-index", *where, packages[".whl"], python=python, env=env)
    (installed_command,) = place.glob("**/bin/tensorloupe")
    command = tmp_path / "link"  # as pipx makes one
    command.symlink_to(installed_command)
    check_report(command, core)
    assert "tensor COMMAND" in run(command, "gdb", "-nx", "-batch", "-ex", "tensor help")


def test_pip_builds_it_from_the_checkout(packages, home, core):
    environment = Environment(home / "built")
    environment.pip("install", ".", cwd=ROOT, env={**os.environ, "MAKEFLAGS": ""})
    check_report(environment.command, core)
    assert str(environment.private) in run(environment.command, "setup", "gdb")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["tarball", "git"])
def test_pip_builds_it_from_a_source_that_then_goes(packages, home, core, kind, tmp_path):
    if kind == "tarball":
        requirement = shutil.copy(packages[".gz"], tmp_path)
    else:
        with tarfile.open(packages[".gz"]) as archive:
            archive.extractall(tmp_path)
        (source,) = tmp_path.iterdir()
        git = ["git", "-C", source, "-c", "user.name=a", "-c", "user.email=a@example.org"]
        for line in (["init"], ["add", "."], ["commit", "-m", "All"]):
            run(*git, *line)
        requirement = f"git+{source.as_uri()}"
    environment = Environment(home / kind)
    env = {**os.environ, "MAKEFLAGS": "", "CFLAGS": "-O0"}
    environment.pip("install", "--no-cache-dir", requirement, env=env)
    shutil.rmtree(tmp_path)
    check_report(environment.command, core)
    print_in_both(["tensorloupe", "gdb"], ["tensorloupe", "lldb"], home, **environment.activated)


@pytest.mark.parametrize("package", ["gcc", "libyaml-dev"])
def test_pip_names_what_building_lacks(packages, package, tmp_path):
    (tmp_path / "yaml.h").write_text("#include <not installed>\n")
    lack = {"CC": "no-such-compiler"} if package == "gcc" else {"CPPFLAGS": f"-I{tmp_path}"}
    line = [PACKAGERS / "pip", "wheel", "--no-build-isolation", "-w", tmp_path, packages[".gz"]]
    done = subprocess.run(line, env={**os.environ, **lack}, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"Install these packages: {package}" in done.stderr
    assert "Traceback" not in done.stderr
