"""`tensorloupe core` and `tensorloupe pid`, which need no debugger."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from cores import cut_short
from debuggers import ROOT
from programs import SOURCES, build, dump_core, wait_until
from runs import TOOL, Run, tool, tool_json


def test_a_core(dead_run, tmp_path):
    run = dead_run("crash")
    run.check_listing(tool_json("core", run.core, "list"))
    indices = run.named["indices"]
    for words in (["print", f"{indices}[1:]"], [f"tensor print {indices}[1:]"]):
        assert tool("core", run.core, *words).stdout == "tensor([ 41, 999])\n"
    tool("core", run.core, "save", indices, tmp_path / "my indices.npy")
    assert tool_json("core", run.core, "diff", f"{indices},", tmp_path / "my indices.npy")["close"]
    for name, address in run.facts["objects"].items():
        assert tool_json("core", run.core, "info", address)["address"] == run.named[name]
    assert "needs a debugger" in tool("core", run.core, "print", "unheard_of", status=1).stderr
    assert tool("core", run.core, "print", "0x10", status=3).stdout.startswith("<invalid: ")


@pytest.mark.parametrize("ending", ["crash", "handled", "mm"])
def test_stack_with_our_own_unwinding(dead_run, ending):
    run = dead_run(ending)
    wanted = (
        ("aten::mm", "left", "right")
        if ending == "mm"
        else ("aten::embedding", "weight", "indices")
    )
    run.check_stack(tool_json("core", run.core, "stack"), *wanted)
    assert tool_json("core", run.core, "whose")["tensors"][0]["address"] == run.named[wanted[1]]


def test_tensors_that_were_freed_with_their_counts_intact(torch, tmp_path):
    core = dump_core([torch.build("owned.cpp", flags=["-DNDEBUG"])], tmp_path)
    rows = tool_json("core", core, "list")["tensors"]
    core.unlink()
    assert sorted((row["shape"], row["parameter"]) for row in rows) == [([2], False)] * 1000 + [
        ([3], True)
    ]


def test_several_cores(dead_run, tmp_path):
    runs, missing = [dead_run("crash"), dead_run("handled")], tmp_path / "missing"
    results = tool_json("core", runs[0].core, missing, runs[1].core, "list", status=1)
    assert [(each["core"], each["status"]) for each in results] == [
        (str(runs[0].core), 0),
        (str(missing), 1),
        (str(runs[1].core), 0),
    ]
    assert "No such file" in results[1]["error"]
    for run, each in zip(runs, results[::2]):
        run.check_listing(each["result"])
    text = tool("core", runs[0].core, runs[1].core, "whose").stdout
    assert re.findall("==> (.*) <==", text) == [str(run.core) for run in runs]


def test_files_that_are_not_cores(torch, tmp_path):
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "empty", tmp_path / "pipe", tmp_path, ROOT / "README.md", torch.python):
        done = tool("core", path, "list", status=1)
        assert not done.stdout and re.fullmatch(
            f"tensorloupe: {path} .*not an ELF core file.*\n", done.stderr
        )


@pytest.mark.parametrize(
    "line",
    [
        "core",
        "core x lsit",
        "pid x list",
        "core x list --sysroot /none",
        "pid 1 stack --thread",
        "cores",
    ],
)
def test_wrong_arguments(line):
    assert tool(*line.split(), status=2).stderr.count("\n") == 1


def test_a_core_that_is_cut_short_gives_what_is_left(dead_run, tmp_path):
    run = dead_run("crash")
    rows = sorted(
        tool_json("core", run.core, "list")["tensors"], key=lambda row: int(row["address"], 16)
    )
    short = cut_short(run.core, int(rows[len(rows) // 2]["address"], 16), tmp_path / "core")
    done = tool("core", short, "list", "--json", status=3)
    assert "the core is cut short: it has" in done.stderr
    listing = tool_json("core", short, "list", status=3)
    left = {(row["address"], row["dtype"]) for row in listing["tensors"]}
    assert not listing["complete"] and len(left) > len(rows) // 4
    assert left <= {(row["address"], row["dtype"]) for row in rows[: len(rows) // 2]}
    os.truncate(short, 300)
    assert "cut short inside its headers" in tool("core", short, "list", status=1).stderr


@pytest.mark.parametrize("coredump_filter", ["0x33", "0x3"], ids=["with ELF headers", "without"])
def test_a_core_from_elsewhere(torch, tmp_path, coredump_filter):
    copy = Path(shutil.copy((torch.libraries / "libc10.so").resolve(), tmp_path))
    script = f'echo {coredump_filter} > /proc/$$/coredump_filter; exec "$@"'
    program = torch.build("minimal.cpp")
    core = dump_core(["sh", "-c", script, "sh", *torch.preloading(copy), program], tmp_path)
    listing = tool_json("core", core, "list")
    assert [row["shape"] for row in listing["tensors"]] == [[2]]

    root = tmp_path / "root"
    for name in {bytes(program), *re.findall(rb"/[\w./+-]+\.so[\w.]*(?=\0)", core.read_bytes())}:
        library, link = Path(name.decode()), root / name.decode()[1:]
        if (
            library != copy
            and library.is_file()
            and library == library.resolve()
            and not link.exists()
        ):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(library)
    copy.rename(root / copy.name)
    assert f"it needs {copy}" in tool("core", core, "list", status=1).stderr
    assert tool_json("core", "--sysroot", root, core, "list") == listing
    shutil.copy((torch.libraries / "libtorch.so").resolve(), copy)
    assert "is not the file that the program used" in tool("core", core, "list", status=1).stderr
    core.unlink()


@pytest.fixture(scope="module")
def hung(torch, scratch):
    """A process that waits, and evaluates each line that it is sent."""
    folder = scratch("run-hang")
    line = [torch.python, SOURCES / "training.py", folder, "hang"]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as process:
        try:
            process.stdout.readline()
            yield process, Run(folder)
        finally:
            process.kill()


def evaluate(process, expression):
    print(expression, file=process.stdin)
    return process.stdout.readline().strip()


def states(process):
    texts = [path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/status")]
    return {re.search(r"State:\t(.)", text)[1] for text in texts}


def test_a_running_process_goes_on(hung):
    process, run = hung
    run.check_listing(tool_json("pid", process.pid, "list"))
    threads = tool_json("pid", process.pid, "stack", "--thread", "all")
    assert {each["thread"] for each in threads} == set(
        map(int, os.listdir(f"/proc/{process.pid}/task"))
    )
    assert (
        tool_json("pid", process.pid, "stack", "--thread", threads[1]["thread"])
        == threads[1]["result"]
    )
    tool("pid", process.pid, "set", f"{run.named['input']}[1] = 7")
    assert evaluate(process, "named['input'].tolist()") == "[1.0, 7.0, 1.0]"


def test_a_stopped_process_stays_stopped(hung):
    process, run = hung
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: states(process) == {"T"})
    try:
        run.check_listing(tool_json("pid", process.pid, "list"))
        wait_until(lambda: states(process) == {"T"})
    finally:
        process.send_signal(signal.SIGCONT)  # or the next test would wait for ever
    assert evaluate(process, "1 + 1") == "2"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_being_interrupted_lets_the_process_go(hung, number):
    process, _ = hung
    endless = "torch.zeros(2**20).as_strided((2**19, 2**19), (1, 1))"
    address = evaluate(process, f"hex(globals().setdefault('endless', {endless})._cdata)")
    evaluate(process, "heard.clear()")
    line = [TOOL, "pid", str(process.pid), "stats", address]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as reader:
        assert "% (Ctrl-C stops)" in reader.stderr.readline() and states(process) == {"t"}
        assert "is being debugged by" in tool("pid", process.pid, "list", status=1).stderr
        process.send_signal(signal.SIGUSR1)
        reader.send_signal(number)
        assert reader.wait() == (-number if number == signal.SIGKILL else 128 + number)
    assert evaluate(process, "globals().pop('endless').dim()") == "2"
    wait_until(lambda: evaluate(process, "len(heard)") == "1")


def test_a_process_is_released_before_the_pager_reads():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([build("stuck.cpp", "g++")], **pipes) as process:
        words = [
            process.stdout.readline().strip(),
            "--dtype=i32",
            "--shape=20000,1",
            "--profile=full",
        ]
        wait_until(lambda: states(process) == {"D"})
        with subprocess.Popen([TOOL, "pid", str(process.pid), "print", *words], **pipes) as reader:
            assert reader.stdout.read(1) == "["  # the rest is more than a pipe holds
            try:
                assert process.communicate("\n", timeout=30)[0] == "it went on\n"
                assert reader.poll() is None
            finally:
                reader.stdout.read()


@pytest.mark.parametrize("limit", ["--fsize=100000", "--as=MEMORY", "SIGKILL"])
def test_a_save_that_runs_out_of_something_leaves_nothing(hung, limit, tmp_path):
    process, _ = hung
    rows = 2**8 if limit == "SIGKILL" else 1
    turned = "torch.ones(2**11, 2**11).t()"  # which needs the largest buffer
    address = evaluate(process, f"hex((large := {turned}.expand({rows}, -1, -1))._cdata)")
    line = [TOOL, "pid", str(process.pid), "save", address, tmp_path / "large.npy"]
    if limit == "SIGKILL":
        with subprocess.Popen(line) as saver:
            wait_until(lambda: any(str(tmp_path) in path for path in open_files(saver)))
            saver.kill()
    elif "MEMORY" in limit:
        said = ""
        for mebibytes in range(400, 0, -8):  # down to where only the buffer for the values is short
            (tmp_path / "large.npy").unlink(missing_ok=True)
            limited = ["prlimit", f"--as={mebibytes << 20}", *line]
            if said := subprocess.run(limited, capture_output=True, text=True).stderr:
                break
        assert "out of memory" in said
    else:
        done = subprocess.run(["prlimit", limit, *line], capture_output=True, text=True)
        assert done.returncode == 1 and "ulimit -f" in done.stderr
    assert os.listdir(tmp_path) == []


def open_files(process):
    return [os.path.realpath(path) for path in Path(f"/proc/{process.pid}/fd").iterdir()]
