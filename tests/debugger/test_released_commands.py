"""A script written against a release's commands, options, JSON or paths still works."""

import json
import os
import signal
import subprocess

import pytest
from debuggers import ROOT, Gdb
from released import FOLDERS, Shell, broken_keys, each_pin, label, pins, types_program
from runs import TOOL

DONE = (0, 3)  # wholly, or in part


def for_each_pin(section, names):
    return pytest.mark.parametrize(f"folder, {names}", each_pin(section), ids=label)


@pytest.fixture(scope="module", params=FOLDERS, ids=label)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def shell(dead_run, scratch, request):
    debuggers = {"GDB": request.config.option.gdb, "LLDB": request.config.option.lldb}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idle:
        yield Shell(dead_run("crash"), scratch("released-home"), idle.pid, **debuggers)


@pytest.fixture(scope="module")
def stopped(start, release):
    with start() as debugger:
        debugger.launch([types_program(release)])
        debugger.run(f'tensor types load "{release}/types.yaml"')
        yield debugger


@for_each_pin("options", "example, options")
def test_a_command_takes_each_option_and_choice(shell, folder, example, options):
    done = {each: shell.run(f"core {{core}} {example} {each}", folder) for each in ["", *options]}
    refused = {option: each.stderr for option, each in done.items() if each.returncode not in DONE}
    assert refused == {}


def test_set_and_trace_take_each_option_and_choice(stopped, release, tmp_path):
    for example, options in pins(release)["options in a process"].items():
        for option in ["", *options]:
            said = stopped.run(f"tensor {example} {option.format(home=tmp_path)}")
            assert ("breakpoint" in said) == example.startswith("trace ")


def test_each_debugger_has_each_command(stopped, release):
    """Only a command that exists gets as far as its options."""
    for command in pins(release)["commands"]:
        assert "--no-such-option" in stopped.error(f"tensor {command} --no-such-option"), command


def test_aliases(stopped, release):
    aliases = pins(release)["aliases"]
    assert {line: stopped.run(line) for line in aliases} == aliases


def test_gdbs_functions(release, request):
    calls = pins(release)["functions"]
    with Gdb(request.config.option.gdb) as debugger:
        debugger.launch([types_program(release)])
        debugger.run(f'tensor types load "{release}/types.yaml"')
        assert {call: debugger.alone(call) for call in calls} == calls


# The first release refused every name without a debugger. This one is a variable of Python's in
# that core, and so has an answer now. The promise that a name which means nothing fails is checked
# with another.
NOW_ANSWERED = {
    "core {core} print weight": "core {core} print no_such_weight",
    "core {core}": "core {core} no-such-command",  # it ran no command by default
}


@for_each_pin("exit statuses", "line, status")
def test_the_executables_arguments_and_statuses(shell, folder, line, status):
    done = shell.run(NOW_ANSWERED.get(line, line), folder)
    assert done.returncode == status, done.stderr


def test_a_signal_gives_128_and_its_number(shell):
    endless = f"--dtype uint8 --shape {','.join('9' * 14)} --strides {','.join('1' * 14)}"
    words = shell.words(f"core {{core}} stats {{data}} --threads 1 {endless}", None)
    with subprocess.Popen([TOOL, *words], stderr=subprocess.PIPE) as reader:
        reader.stderr.readline()  # its progress, which shows that the work has begun
        reader.terminate()
        assert reader.wait() == 128 + signal.SIGTERM


@for_each_pin("json", "line, keys")
def test_json_keys(shell, folder, line, keys):
    done = shell.run(f"{line} --json", folder)
    assert done.stdout, done.stderr
    assert broken_keys(keys, json.loads(done.stdout)) == {}


def test_json_keys_that_need_a_debugger(stopped, release):
    for line, keys in pins(release)["json in a process"].items():
        assert broken_keys(keys, stopped.json(f"tensor {line}")) == {}, line


@for_each_pin("expressions on a core", "line, text")
def test_expressions_on_a_core(shell, folder, line, text):
    done = shell.run(f"core {{core}} {line}", folder)
    assert done.stdout.rstrip("\n") == text, done.stderr


def test_the_spellings_of_dtypes(shell, release):
    def meaning(spelling):
        done = shell.run(
            f"core {{core}} info {{data}} --shape 1 --dtype {spelling} --json", release
        )
        return done.stderr or json.loads(done.stdout)["dtype"]

    expected = pins(release)["dtypes"]
    assert {spelling: meaning(spelling) for spelling in expected} == expected


def test_expressions_in_a_process(stopped, release):
    expected = pins(release)["expressions in a process"]
    assert {line: stopped.run(f"tensor {line}") for line in expected} == expected


def test_expressions_among_pytorchs_types(operator):
    operator.select("kernel")
    expected = {line: text for _, line, text in each_pin("expressions in an operator")}
    assert {line: operator.run(f"tensor {line}") for line in expected} == expected


@pytest.mark.parametrize(
    ("part", "text"), [("crow_indices", "[0,1,2]"), ("col_indices", "[1,0]"), ("values", "[1.5,2]")]
)
def test_the_parts_of_a_compressed_sparse_tensor(zoo, part, text):
    assert zoo.debugger.run(f"tensor print {zoo['csr int32']}.{part} --style flat") == text


@pytest.fixture(scope="module")
def installed(scratch):
    """Where `make install` puts everything if PREFIX is not set."""
    root = scratch("released-installation")
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "PREFIX")}
    subprocess.run(["make", "-s", "-C", ROOT, "install", f"DESTDIR={root}"], check=True, env=env)
    return root / "usr/local"


@for_each_pin("paths", "place, paths")
def test_files_stay_where_they_were(installed, folder, place, paths):
    root = {"checkout": ROOT, "prefix": installed}[place]
    assert [path for path in paths if not (root / path).is_file()] == []


@for_each_pin("load lines", "place, lines")
def test_the_line_in_an_init_file_loads_it(start, installed, folder, place, lines):
    with start(root=None) as debugger:
        debugger.run(lines[debugger.name].format(checkout=ROOT, prefix=installed))
        assert "precision" in debugger.json("tensor config")
