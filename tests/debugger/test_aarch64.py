"""aarch64, under QEMU with real Linux and PyTorch's real wheels: natively, and its cores from here.

The expected values are PyTorch's own, and most of the checks are those that run on this machine's
architecture too. Emulation is slow, so each machine imports PyTorch once, and has only some tests.
"""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import test_names
import test_operators
import test_python
import test_ranks
import test_report
import test_tensors
from arm_runs import ArmCore, Installation
from conftest import Zoo
from debuggers import ROOT, Gdb, Lldb
from emulator import REMOTE_PORT, Machine
from jobs import groups_in
from runs import Run, tool
from test_released_layouts import end_of_zeroed_data, released_name, store

# KiB in a page, PyTorch's release, and whether the allocator tags its pointers.
USUAL, TAGGED, LARGE_PAGES = (4, "2.10.0", False), (16, "2.3.1", True), (64, "2.16.0", False)
PYTHONS = ("3.10", "3.12", "3.13", "3.13t", "3.14", "3.14t")


def on(*setups):
    cases = [
        pytest.param(each, id="{}K-{}".format(*each), marks=pytest.mark.xdist_group(each[1]))
        for each in setups
    ]
    return pytest.mark.parametrize("arm", cases, indirect=True)


on_each = on(USUAL, TAGGED, LARGE_PAGES)


@pytest.fixture(scope="module")
def installations():
    """Tests come in the order of this file, so a worker's machines last until its end."""
    with contextlib.ExitStack() as machines:
        yield {}, machines


@pytest.fixture
def arm(request, installations):
    started, machines = installations
    if request.param not in started:
        page_kib, release, is_tagged = request.param
        machine = machines.enter_context(
            Machine(Path(request.config.option.arm).resolve(), page_kib)
        )
        assert machine.run("getconf PAGESIZE") == f"{page_kib << 10}\n"
        assert " paca " in machine.run("cat /proc/cpuinfo")  # it signs return addresses
        started[request.param] = Installation(machine, release, is_tagged)
    return started[request.param]


@pytest.fixture(params=[Gdb, Lldb], ids=["gdb", "lldb"])
def start_here(request, arm):
    """Opens one of the machine's cores in a debugger of this one."""

    @contextlib.contextmanager
    def open_core(subject):
        sysroot = arm.machine.sysroot
        if request.param is Gdb:
            executable, settings = "gdb-multiarch", [f"set sysroot {sysroot}"]
        else:
            executable = request.config.option.lldb
            settings = [f"platform select remote-linux --sysroot {sysroot}"]
        with request.param(executable, settings=settings) as debugger:
            debugger.open_core(arm.python, subject.which)
            yield debugger

    return open_core


def run_of(subject):
    run = Run(subject.folder)
    run.facts, run.named = subject.facts, subject.facts["named"]
    return run


def trained(arm, ending):
    return arm.core_of(ending, "training.py", "FOLDER", ending)


def bag_of(arm):
    return arm.library("bag.cpp", "-ltorch_cpu", "-lc10")


def failed(arm, case):
    return arm.core_of(case, "failures.py", case, bag_of(arm))


def zoo_core(arm):
    return arm.core_of("zoo", "zoo.py", arm.library("hold.cpp"), "FOLDER")


# ---- On every size of page


@on_each
def test_a_live_process_is_searched(arm):
    process = arm.waiting("hang", "training.py", "FOLDER", "hang")
    run_of(process).check_listing(process.json("list"))
    layout = process.json("layout")
    assert layout["source"] == "a built-in table, chosen by fingerprint"
    assert layout["fingerprint"].endswith(" machine=aarch64")
    assert process.json("stack")["python"][0]["file"].endswith("training.py")
    process.text("set table[1, 2] = -7")
    assert process.text("print table[1, 2] --style flat") == "[-7]"


@on_each
def test_a_core_is_read_alike_there_and_here(arm):
    core = trained(arm, "crash")
    run = run_of(core)
    run.check_listing(core.on_both("list"))
    stack = core.on_both("stack")
    assert stack["operators"][-1] == "aten::embedding"
    assert not [frame for frame in stack["frames"] if frame["guessed"]]
    assert core.on_both("whose")["tensors"][0]["address"] == run.named["weight"]


@on_each
def test_names_are_pytorchs(arm):
    named = arm.core_of("named", "named.py", "FOLDER", "abort")
    test_names.test_every_name_is_pytorchs_and_leads_back(named)
    test_names.test_saved_tensors_are_those_of_pytorchs_own_nodes(named)
    assert "saved by TanhBackward0, after model.h.1.fc" in test_names.holders_of(named, [5, 8])


@on_each
@pytest.mark.parametrize("case", ["custom_operator", "nan_forward"])
def test_a_report_names_the_cause(arm, case):
    check_report(failed(arm, case), case)


def check_report(core, case):
    read, inferred, _ = test_report.sections(core.text("report") + "\n")
    assert re.search(test_report.CAUSES[case][0], inferred), inferred
    assert re.search(test_report.CAUSES[case][1], read), read
    assert core.on_both("report")["found"]


@on_each
def test_the_unit_tests_of_processes_and_stacks(arm):
    for case in ("unwinding", "spaces", "sweep"):
        check_unit_tests(arm, case)


def check_unit_tests(arm, case):
    """Forking under AddressSanitizer, and its search for leaks, take an emulator minutes."""
    settings = f"ASAN_OPTIONS=detect_leaks=0 CK_FORK=no CK_RUN_CASE={case}"
    assert re.search("100%: Checks: [1-9]", arm.machine.run(f"{settings} build/unit-tests"))


# ---- Once


@on(TAGGED)
def test_that_allocator_has_tagged_the_tensors(arm):
    core = trained(arm, "crash")
    tagged = json.loads((core.folder / "facts.json").read_text())["named"]["weight"]
    assert int(tagged, 16) >> 56
    assert core.json(f"info {tagged}")["address"] == core.facts["named"]["weight"]
    assert core.facts["table"] >> 56
    assert core.json(f"whose {core.facts['table'] + 8:#x}")["tensors"][0]["index"] == [0, 1]


@on(LARGE_PAGES)
@pytest.mark.parametrize("case", ["analysis", "scans", "numbers"])
def test_neon_gives_the_bits_of_the_portable_loops(arm, case):
    check_unit_tests(arm, case)


@on(USUAL)
@pytest.mark.parametrize("ending", ["handled", "mm"])
def test_a_handler_and_a_kernel_in_assembly_are_unwound(arm, ending):
    core = trained(arm, ending)
    run = run_of(core)
    operator, tensor = ("aten::mm", "left") if ending == "mm" else ("aten::embedding", "weight")
    stack = core.on_both("stack")
    assert stack["operators"][-1] == operator
    assert stack["python"][0]["line"]
    assert core.on_both("whose")["tensors"][0]["address"] == run.named[tensor]


@on(USUAL)
@pytest.mark.parametrize("case", ["shape_mismatch", "failed_resize", "nan_backward"])
def test_other_reports(arm, case):
    check_report(failed(arm, case), case)


@on(USUAL)
def test_an_index_that_reaches_into_the_tag(arm):
    core = failed(arm, "index_in_the_tag")
    far = core.on_both("report")["read"]["fault"]["far"]
    assert far["ids"]["index"] == [29]
    assert far["value"] == (1 << 50) + (1 << 33)


@on(USUAL)
def test_every_kind_of_tensor_prints_as_in_pytorch(arm, start_here):
    core = zoo_core(arm)
    with start_here(core) as debugger:
        zoo = Zoo(debugger, core.folder)
        for group in test_tensors.GROUPS.split():
            test_tensors.test_print_gives_pytorchs_text_or_the_reason(zoo, group)
            test_tensors.test_the_short_form_is_one_line_with_the_same_start(zoo, group)
        test_tensors.test_graph_has_pytorchs_nodes(zoo)
        test_tensors.test_what_a_core_lacks_is_missing_not_zero(zoo, "core")


@on(USUAL)
def test_neon_and_this_machine_give_the_same_figures(arm):
    core = zoo_core(arm)
    cases = json.loads((core.folder / "expected.json").read_text())["groups"]["dtypes"]
    for name in ("float32", "float16", "bfloat16", "float64", "int8", "int64"):
        core.on_both(f"stats main::{cases[name]['expression']}")
    assert trained(arm, "handled").on_both("stats layer.linear1.weight")["count"] == 80 * 32


@on(TAGGED, LARGE_PAGES)
def test_a_job_that_hangs(arm):
    ranks = arm.hung_job("mismatch", 4)
    assert arm.machine.run(f"build/tensorloupe pid {ranks}").splitlines()[:2] == test_ranks.MISMATCH
    compared = json.loads(arm.machine.run(f"build/tensorloupe pid {ranks} compare --json"))
    assert groups_in(compared)["model.module.0.weight"] == [[0, 1, 3], [2]]


@on(LARGE_PAGES)
def test_a_debugger_here_reports_on_a_core(arm, start_here):
    with start_here(failed(arm, "custom_operator")) as debugger:
        read, inferred, _ = test_report.sections(debugger.run("tensor report") + "\n")
    assert re.search(test_report.WILD_INDEX, inferred.replace("custom_operator::", ""))
    assert "SIGSEGV in bag" in read


@on(LARGE_PAGES)
def test_a_core_with_no_list_of_files(arm, tmp_path):
    """The kernel leaves it out when it is long. BOLT has moved this release's program headers."""
    core = trained(arm, "crash")
    subprocess.run(["cp", "--sparse=always", core.which, tmp_path], check=True)
    with open(tmp_path / "core", "r+b") as file:
        file.seek(file.read(1 << 20).index(b"ELIFCORE"))  # the note's type, and its owner
        file.write(b"NONE")
    run_of(core).check_listing(ArmCore(arm.machine, tmp_path).json("list"))


@on(USUAL)
def test_without_a_sysroot_it_asks_for_one(arm):
    said = tool("core", trained(arm, "crash").which, "stack", status=(1, 3))
    assert "give a sysroot that has it" in said.stdout + said.stderr


@on(TAGGED)
@pytest.mark.parametrize("version", PYTHONS)
def test_each_python_is_read(arm, version):
    folder = arm.machine.work / f"objects-{version}"
    python = arm.machine.folder / f"python-{version}/bin/python3"
    arm.machine.run(
        f"mkdir {folder}; cd {folder}; {python} {arm.programs}/objects.py . abort", None
    )
    objects = ArmCore(arm.machine, folder)
    test_python.test_it_knows_the_release(objects)
    test_python.test_objects_print_as_python_prints_them(objects)
    test_python.test_expressions_give_what_python_gives(objects)


# ---- Tables


@on(USUAL)
def test_a_table_is_generated_here_only_with_the_right_compiler(arm, tmp_path):
    generate = ["layout", "generate", arm.package, "--output", tmp_path / "table"]
    tool(*generate)
    shipped = ROOT / "core/layout/tables/torch-2.10-aarch64.json"
    assert (tmp_path / "table").read_text() == shipped.read_text()
    refused = tool(*generate, env={**os.environ, "CXX": "g++"}, status=1)
    assert "the library is for aarch64, and g++ does not compile for that" in refused.stderr


@on(TAGGED)
def test_a_table_from_before_architectures_were_named(arm, tmp_path):
    """It is taken if an Arm compiler has made it, and not if it has this machine's offsets."""
    core = trained(arm, "crash")
    libraries = arm.package / "lib"
    end = end_of_zeroed_data(libraries / "libtorch_cpu.so")
    path = tmp_path / released_name("torch", libraries / "libc10.so", end)

    def source_with(name):
        table = (ROOT / "core/layout/tables" / name).read_text()
        store(path, table.replace(" machine=aarch64", ""))
        line = ["core", "--sysroot", arm.machine.sysroot, core.which, "layout", "--json"]
        answer = tool(*line, env={**os.environ, "XDG_CACHE_HOME": str(tmp_path)})
        return json.loads(answer.stdout)["source"]

    assert source_with("torch-2.3-old-abi-aarch64.json") == f"{path}, generated for this build"
    assert source_with("torch-2.3-old-abi.json").startswith("a built-in table")


# ---- Live, in a debugger


@on(LARGE_PAGES)
def test_a_remote_target_has_its_arguments_read(arm):
    """This machine's GDB and tensorloupe, on that machine's gdbserver."""
    process = arm.waiting("calls", "remote.py", arm.programs / "calls.py", bag_of(arm))
    arm.machine.run(f"gdbserver --once --attach - {process.which} <>{REMOTE_PORT} >&0 2>/tmp/log &")
    with Gdb("gdb-multiarch", settings=[f"set sysroot {arm.machine.sysroot}"]) as debugger:
        debugger.run(f"file {arm.python}")
        debugger.run("set remotetimeout 120")
        debugger.run(f"target remote | {arm.machine.relay()}")
        arm.machine.run(f"touch {process.folder}/attached")
        debugger.resume()
        for name in test_operators.CALLS:
            debugger.run(f"tensor trace {name} --first-n 1 --log {process.folder}/{name}.log")
        debugger.resume()
    for name, arguments in test_operators.CALLS.items():
        operator = name.replace("torch.ops.my.", "my::").partition(".")[0]
        assert (process.folder / f"{name}.log").read_text() == f"#1 {operator}({arguments})\n"


@on(USUAL)
@pytest.mark.parametrize(
    "tests",
    [
        "test_every_sort_of_argument_is_read and lldb",
        "test_at_an_operator_and_inside_it and gdb",
        "test_catching_from_before_the_program_starts and gdb",
    ],
)
def test_the_machines_own_debuggers(arm, tests):
    line = f"python3 -m pytest -q tests/debugger/test_operators.py -k '{tests}'"
    line += f" --python={arm.python} --lldb=lldb-19"
    assert "1 passed" in arm.machine.run(f"TENSORLOUPE_TEST_TIMEOUT=1800 {line}")
