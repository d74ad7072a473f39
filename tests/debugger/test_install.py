"""Installing, packaging and setting up, as a user would."""

import os
import re
import shutil
import tarfile

import pytest
from debuggers import ROOT
from installing import (
    NOBODY,
    VALUES,
    files_under,
    home_with_program,
    make,
    make_packages,
    print_in_both,
    run,
)
from programs import dump_core
from runs import TOOL, tool


@pytest.fixture(scope="module")
def packages():
    return make_packages()


@pytest.fixture
def home(torch):
    with home_with_program(torch) as folder:
        yield folder


@pytest.mark.slow
def test_from_the_tarball_for_an_ordinary_german_user(packages, home, request):
    with tarfile.open(packages[".gz"]) as archive:
        archive.extractall(home / "the source")
    (source,) = (home / "the source").iterdir()
    make(source, "install", "CFLAGS=-O0", f"DESTDIR={home}/staged here", "PREFIX=/opt/my tools")
    prefix = (home / "staged here/opt/my tools").rename(home / "größere Werkzeuge")
    shutil.rmtree(source)
    run("localedef", "-i", "de_DE", "-f", "UTF-8", home / "de_DE.UTF-8")
    german = {"LOCPATH": str(home), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
    assert run("/usr/bin/printf", "%.1f", "1", env=german) == "1,0"

    command = prefix / "bin/tensorloupe"
    print_in_both([command, "gdb"], [command, "lldb"], home, **german)
    run(command, "setup", "--write", env={"HOME": str(home)}, **NOBODY)
    print_in_both(["gdb"], [request.config.option.lldb], home, **german)
    core = dump_core([home / "program"], home)
    assert VALUES in run(
        command,
        "gdb",
        "-batch",
        "-ex",
        "print ones",
        home / "program",
        core,
        env={**os.environ, **german},
    )

    (prefix / "lib/tensorloupe/libtensorloupe.so").unlink()
    said = run(command, "gdb", "-nx", "-batch")
    assert re.fullmatch("tensorloupe: .*libtensorloupe.so.*: install tensorloupe .* again\n", said)
    make(ROOT, "uninstall", f"PREFIX={prefix}")
    assert not files_under(prefix)


def test_the_debian_package(packages, home):
    root = home / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = [
        "dpkg",
        f"--root={root}",
        f"--log={home}/log",
        "--force-depends,not-root,script-chrootless,bad-path",
    ]
    run("apt-get", "--simulate", "--no-install-recommends", "install", packages[".deb"])
    run(*dpkg, "--install", packages[".deb"])
    command = root / "usr/bin/tensorloupe"
    assert run(command, "--version").split()[1] in packages[".deb"].name
    print_in_both([command, "gdb"], [command, "lldb"], home)
    assert "TENSORLOUPE(1)" in run("man", "-M", root / "usr/share/man", "tensorloupe")
    assert (root / "usr/share/zsh/vendor-completions/_tensorloupe").read_text() == run(
        command, "completion", "zsh"
    )
    run(*dpkg, "--remove", "tensorloupe")
    assert not files_under(root / "usr")


def test_setup_keeps_the_rest_of_each_file(tmp_path):
    env = {"HOME": str(tmp_path)}
    line = f"source {ROOT}/plugin/tensorloupe_gdb.py"
    assert f"# in {tmp_path}/.gdbinit\n{line}\n" in tool("setup", env=env).stdout
    assert not files_under(tmp_path)

    # GDB reads this one in place of ~/.gdbinit.
    link, real = tmp_path / ".config/gdb/gdbinit", tmp_path / "dotfiles"
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    own = b"# caf\xe9\r\n# source /old/tensorloupe_gdb.py\r\nset pagination off"
    real.write_bytes(b"source /moved/tensorloupe_gdb.py\r\n" + own)
    real.chmod(0o600)
    for said in ("added the line", "nothing to change"):
        assert tool("setup", "--write", env=env).stdout.count(said) == 2
        assert real.read_bytes() == f"{line}\r\n".encode() + own
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600

    tool("setup", "gdb", "--remove", env=env)
    assert (
        real.read_bytes() == own and "tensorloupe_lldb.py" in (tmp_path / ".lldbinit").read_text()
    )
    tool("setup", "--write", env=env)
    assert real.read_bytes() == own + f"\r\n{line}\r\n".encode()
    assert "usage" in tool("setup", "--write", "--remove", env=env, status=2).stderr


def test_a_debugger_that_is_missing_or_has_no_python(tmp_path):
    said = tool("gdb", env={"PATH": str(tmp_path)}, status=1).stderr
    assert re.fullmatch("tensorloupe: cannot run gdb: .*; install it, .*\n", said)
    # With this setting GDB reads the script as one that has no Python does.
    said = run(
        "gdb",
        "-nx",
        "-batch",
        "-ex",
        "set script-extension off",
        "-ex",
        f"source {ROOT}/plugin/tensorloupe_gdb.py",
    )
    assert re.fullmatch("tensorloupe: this GDB has no Python: install .*\n", said)
    lldb = tmp_path / "lldb-19"
    lldb.write_text("#!/bin/sh\necho '<COULD NOT FIND PATH>'")
    lldb.chmod(0o755)
    said = tool("lldb", env={"PATH": str(tmp_path)}, status=1).stderr
    assert re.fullmatch("tensorloupe: lldb-19 has no Python: .*python3-lldb-19.*\n", said)


@pytest.mark.slow
def test_clang_builds_it_even_where_there_are_no_archives(tmp_path):
    """Fedora has no libjson-c.a. A new compiler's warning is stood in for by a broad one."""
    compiler = tmp_path / "cc"
    compiler.write_text(
        '#!/bin/sh\ncase "$*" in *-print-file-name=*) echo "${*#*=}" ;;\n*) exec clang "$@" ;; esac'
    )
    compiler.chmod(0o755)
    options = [f"CC={compiler}", f"BUILD={tmp_path}", "CFLAGS=-O0 -Wdeclaration-after-statement"]
    assert "warning: " in run("make", "-s", "-C", ROOT, *options)
    assert "libjson-c.so" in run("readelf", "-d", tmp_path / "libtensorloupe.so")
    assert "--nonfinite" in run(tmp_path / "tensorloupe", "help", "list")


def test_help_and_version():
    assert "tensorloupe core FILE" in tool("--help").stdout == tool(status=2).stderr
    assert "--nonfinite" in tool("help", "list").stdout
    assert re.fullmatch(r"tensorloupe \d+\.\d+\.\d+\n", tool("--version").stdout)
    assert run(TOOL, "gdb", "--version").startswith("GNU gdb")
