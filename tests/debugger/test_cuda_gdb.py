"""Real cuda-gdb, which opens dumps with no GPU: as the oracle for our reader, and as a host."""

import functools
import random
import re
import struct

import pytest
from debuggers import Gdb
from gpu_dumps import ILLEGAL_ADDRESS, Dump, Launch
from gpu_faults import FAULTS
from gpu_runs import LOOK_UP, TARGETS, Standalone, look_up_parameters, targets_of, without_notes
from programs import build

BASE = 0x302000000
ROWS = "types: [{match: 'Rows<*>', data: data, shape: sizes, strides: strides, device: cuda}]"


@pytest.fixture
def cuda_gdb(request):
    return functools.partial(Gdb, request.config.option.cuda_gdb)


def announcement(cuda_gdb, dump):
    """What cuda-gdb says as it opens the dump. 13.1 then crashes if the warp has ended."""
    return Gdb.output_of(cuda_gdb.args[0], f"target cudacore {dump}", "info cuda kernels")


@pytest.mark.parametrize("name", [name for name in FAULTS if name != "unknown"])
def test_both_readers_find_the_same_fault(cuda_gdb, name, tmp_path):
    dump = FAULTS[name][0].write(tmp_path / "gpu")
    theirs, ours = announcement(cuda_gdb, dump), Standalone("core", dump).json("kernel")
    wording = {"Warp Assert": "Assertion failed", "Trap": "signal SIGTRAP", None: "#0 "}
    assert wording.get(ours["exception"], f"CUDA Exception: {ours['exception']}\n") in theirs
    assert ours["kernel"] in theirs
    if ours["exception"]:
        assert re.search(rf"(at PC |#0 +)0x0*{ours['pc'][2:]} ", theirs)
    if ours["thread"]:
        block, thread = (",".join(map(str, ours[key])) for key in ("block", "thread"))
        assert f"block ({block}), thread ({thread}), device {ours['device']}," in theirs


def test_both_readers_name_each_exception_alike(cuda_gdb, tmp_path):
    for number in range(1, 37):
        dump = Dump(1, launches=[Launch("spin", exception=number)]).write(tmp_path / "gpu")
        ours = Standalone("core", dump).json("kernel")["exception"]
        if ours.startswith("Unknown"):
            ours = "Device Unknown Exception"
        wanted = "Assertion failed" if ours == "Warp Assert" else f"CUDA Exception: {ours}\n"
        assert wanted in announcement(cuda_gdb, dump), number


@pytest.mark.parametrize(("count", "driver"), [(50, 555), (50, 999), (70_000, 580)])
def test_both_readers_give_the_same_bytes(cuda_gdb, count, driver, tmp_path):
    generator = random.Random(count)
    memory = {BASE + (i << 12): generator.randbytes(1 + i * 37 % 200) for i in range(count)}
    dump = Dump(1, memory, launches=[Launch("spin")], driver=driver).write(tmp_path / "gpu")
    with cuda_gdb() as debugger:
        debugger.run(f"target cudacore {dump}")
        assert debugger.json("tensor layout")["gpu_memory"] == str(dump)
        for address in generator.sample(sorted(memory), 50):
            size = len(memory[address])
            theirs = debugger.python(f"list(gdb.cuda.read_global_memory({address}, {size}))")
            flat = f"--dtype uint8 --shape {size} --max-elem 0 --max-len 0"
            ours = without_notes(debugger.run(f"tensor print {address:#x} {flat}"))
            assert ours == str(theirs).replace(" ", "")
            assert bytes(theirs) == memory[address]


@pytest.fixture(params=["file", "debugger"])
def open_pair(request):
    """Once the file is gone, only cuda-gdb can read it: the very way that a live GPU is read."""

    def open_both(debugger, program, core, dump):
        debugger.run(f"file {program}")
        debugger.run(f"target core {core} {dump}")
        if request.param == "debugger":
            dump.unlink()
        source = debugger.json("tensor layout")["gpu_memory"]
        assert source == {"file": str(dump), "debugger": "the debugger"}[request.param]

    return open_both


def test_a_pair_of_cores_from_either_frame(cuda_gdb, open_pair, gpu_run, torch, tmp_path):
    dump = gpu_run.dump(tmp_path / "gpu", launches=[gpu_run.fault()])
    expected = gpu_run.standalone(dump).json("kernel")
    with cuda_gdb() as debugger:
        open_pair(debugger, torch.python, gpu_run.core, dump)
        focus = debugger.run("cuda kernel block thread")
        gpu_run.check_everything(debugger, tmp_path)
        kernel = debugger.json("tensor kernel")
        same = ("kernel", "exception", "block", "thread", "thread_count", "pc", "parameters")
        assert {key: kernel[key] for key in same} == {key: expected[key] for key in same}
        assert targets_of(kernel) == TARGETS
        assert "have not run" in debugger.json("tensor stats ids")["notes"][0]
        assert debugger.json("tensor stack")["python"][0]["function"] == "fail"
        assert debugger.run("cuda kernel block thread") == focus

        debugger.run("thread 1")
        gpu_run.check_everything(debugger, tmp_path)
        assert "<not in core: " in debugger.run("tensor print 0x1000000000 --dtype int8 --shape 1")


def test_a_kernel_s_own_variables(cuda_gdb, open_pair, core_of, tmp_path):
    program = build("aborting.cpp", "g++")
    core = core_of("aborting", program)
    rows = struct.pack("<Q4q", BASE, 2, 3, 1, 2)
    launch = Launch("look_up", look_up_parameters(BASE, 0), ILLEGAL_ADDRESS, stack=rows + bytes(24))
    memory = {BASE: struct.pack("<6f", *range(6))}
    dump = Dump(0, memory, launches=[launch], has_debug_information=True).write(tmp_path / "gpu")
    (tmp_path / "rows.yaml").write_text(ROWS)
    values = "[[0., 2., 4.],\n [1., 3., 5.]]"
    with cuda_gdb() as debugger:
        open_pair(debugger, program, core, dump)

        def shown(expression):
            return without_notes(debugger.run(f"tensor print {expression}"))

        assert shown("rows.sizes") == "[2, 3]"
        assert shown("rows.data[5]") == "5."
        assert shown("rows.data --shape rows.sizes --strides rows.strides") == values
        debugger.run(f"tensor types load {tmp_path}/rows.yaml")
        assert without_notes(debugger.alone("rows")).endswith(values)
        assert "rows=float32[2, 3] cuda [0., 2., 4., 1., 3., 5.] (?)" in debugger.run("bt")
        debugger.run("print rows.strides")
        assert shown("$") == "[1, 2]"
        debugger.run("print &rows.strides[0]")
        assert "local memory, which is not read" in debugger.error("tensor print $[0]")


def test_a_dump_alone(cuda_gdb, tmp_path):
    launch = Launch("look_up", look_up_parameters(BASE, 0), ILLEGAL_ADDRESS)
    dump = Dump(1, managed={BASE: b"\7\11"}, launches=[launch]).write(tmp_path / "gpu")
    with cuda_gdb() as debugger:
        debugger.run(f"target cudacore {dump}")
        assert debugger.json("tensor kernel")["kernel"] == LOOK_UP
        assert "target core CORE DUMP" in debugger.error("tensor list")
        for setting in ("none", dump):
            debugger.run(f"tensor config gpu-core {setting}")
            stats = debugger.json(f"tensor stats {BASE:#x} --dtype int8 --shape 2")
            assert (stats["max"], len(stats["notes"])) == (9, 1)


def test_another_process_s_dump_is_refused(cuda_gdb, gpu_run, torch, tmp_path):
    dump = gpu_run.dump(tmp_path / "gpu.4194305", thread=4194305)
    with cuda_gdb() as debugger:
        debugger.run(f"file {torch.python}")
        debugger.run(f"target core {gpu_run.core} {dump}")
        assert "is another process's GPU dump" in debugger.run("tensor print ids")


def test_one_dump_after_another(cuda_gdb, core_of, tmp_path):
    program = build("aborting.cpp", "g++")
    core, line = core_of("aborting", program), f"tensor print {BASE:#x} --dtype int8 --shape 1"
    with cuda_gdb() as debugger:
        debugger.run(f"file {program}")
        for value in (1, 2):
            dump = Dump(0, {BASE: bytes([value])}).write(tmp_path / f"gpu{value}")
            debugger.run(f"target core {core} {dump}")
            assert debugger.run(line) == f"[{value}]"
        debugger.run(f"target core {core}")
        assert debugger.run(line).endswith("<on device, or not mapped>")


def test_a_live_gpu_is_read_only_if_that_is_allowed(cuda_gdb, gpu_run, torch, tmp_path):
    """There is none here. So the shim is made to say that cuda-gdb's dump is one."""
    dump = gpu_run.dump(tmp_path / "gpu", launches=[gpu_run.fault()])
    with cuda_gdb() as debugger:
        debugger.run(f"file {torch.python}")
        debugger.run(f"target core {gpu_run.core} {dump}")
        host = "__import__('tensorloupe_gdb_cuda').CudaGdbHost"
        debugger.python(f"setattr({host}, 'gpu', lambda _: (False, 0))")
        assert debugger.run("tensor print ids").endswith("\n<on device>")
        assert "gpu-live on" in debugger.error("tensor kernel")
        debugger.run("tensor config gpu-live on")
        gpu_run.check_printing(debugger)
        assert "does not empty its queue" in debugger.json("tensor stats ids")["notes"][0]
        assert targets_of(debugger.json("tensor kernel")) == TARGETS
        unmapped = debugger.error("tensor stats 0x1000000000 --dtype int8 --shape 1")
        assert unmapped == "the debugger cannot read 0x1000000000 of the GPU"


def test_a_live_program_that_has_not_started_cuda(cuda_gdb, torch):
    """cuda-gdb would answer a read of the GPU with bytes of its own heap."""
    with cuda_gdb() as debugger:
        debugger.launch([torch.build("operator.cpp")])
        debugger.select("kernel")
        assert debugger.python("gdb.selected_inferior().connection.type") == "native + cuda"
        assert debugger.json("tensor layout")["memory"] == "the process, directly"
        assert debugger.json("tensor config")["gpu-live"] == "off"
        debugger.run("tensor config gpu-live on")
        assert debugger.alone("cuda").endswith("\n<on device>")
        assert debugger.alone("device_accessor").endswith("\n<on device, or not mapped>")
        assert "there is no GPU to read" in debugger.error("tensor kernel")
        assert debugger.json("tensor stack")["frames"]
