"""`make test-gpu`: real CUDA tensors against their CPU twins, in real dumps and on a live GPU."""

import contextlib
import gzip
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from debuggers import TIMEOUT_SECONDS, Gdb
from gpu_runs import GpuRun, Standalone, targets_of
from programs import SOURCES, allow_cores

ALLOCATORS = {
    "default": "expandable_segments:False",
    "expandable": "expandable_segments:True",
    "asynchronous": "backend:cudaMallocAsync",
}
GATHER_TARGETS = {(0, 0): ("model.0.weight", [0, 0]), (1, 0): ("ids", [0]), (2, 0): ("out", [0])}


@pytest.fixture(scope="module")
def cubin(scratch):
    path = scratch("cubin") / "kernels.cubin"
    subprocess.run(
        ["nvcc", "-cubin", "-arch=native", SOURCES / "kernels.cu", "-o", path], check=True
    )
    return path


@pytest.fixture
def folder(tmp_path):
    """pytest would keep it, and the two cores in it take gigabytes."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture
def program(torch, cubin, folder):
    return [torch.python, SOURCES / "on_gpu.py", cubin, folder]


@contextlib.contextmanager
def started(argv, folder, **settings):
    """It must end by itself, with a signal."""
    environment = {**os.environ, "CUDA_COREDUMP_FILE": f"{folder}/gpu.%p", **settings}
    options = {"preexec_fn": allow_cores, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=folder, env=environment, **options) as process:
        try:
            yield process
            assert process.wait(TIMEOUT_SECONDS) < 0
        finally:
            process.kill()


def remains_in(folder):
    """The run, with the host's core, and the GPU's dump."""
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    assert list(folder.glob("core*")), f"no core is in the working folder: see {pattern}"
    (core,), (dump,) = folder.glob("core*"), folder.glob("gpu.*")
    return GpuRun(folder, core), dump


def crash(argv, folder, **settings):
    with started(argv, folder, CUDA_ENABLE_COREDUMP_ON_EXCEPTION="1", **settings):
        pass
    return remains_in(folder)


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize("ending", ["address", "assert"])
def test_a_dump(program, folder, allocator, ending, request):
    run, dump = crash([*program, ending], folder, PYTORCH_CUDA_ALLOC_CONF=ALLOCATORS[allocator])
    reader = run.standalone(dump)
    (folder / "saved").mkdir()
    run.check_everything(reader, folder / "saved")
    (note,) = reader.json("stats ids")["notes"]  # and none that it may be another process's
    assert "queued" in note

    kernel = reader.json("kernel")
    theirs = Gdb.output_of(request.config.option.cuda_gdb, f"target cudacore {dump}")
    assert kernel["kernel"].partition("(")[0] in theirs
    if ending == "address":
        assert (kernel["kernel"], kernel["exception"]) == ("gather", "Warp Illegal Address")
        assert targets_of(kernel) == GATHER_TARGETS
    else:
        assert kernel["exception"] in ("Warp Assert", "Trap")
        assert {("ids", 0), ("model.0.weight", 0)} <= {
            (name, index[0]) for name, index in targets_of(kernel).values() if index
        }


def test_a_blocking_launch(program, folder):
    run, dump = crash([*program, "address"], folder, CUDA_LAUNCH_BLOCKING="1")
    assert "notes" not in run.standalone(dump).json("stats cases['noise']")
    assert "partly written" in run.standalone(dump).json("stats out")["notes"][0]


def test_a_hang(program, folder):
    pipe = folder / "pipe"
    settings = {"CUDA_ENABLE_USER_TRIGGERED_COREDUMP": "1", "CUDA_COREDUMP_PIPE": str(pipe)}
    with started([*program, "hang"], folder, **settings) as process:
        assert "hanging\n" in process.stdout
        time.sleep(1)  # for the kernel to reach the GPU
        subprocess.run(["timeout", "60", "dd", "if=/dev/zero", f"of={pipe}", "bs=1M", "count=1"])
    run, dump = remains_in(folder)
    kernel = run.standalone(dump).json("kernel")
    assert (kernel["kernel"], kernel["exception"]) == ("spin", None)
    run.check_printing(run.standalone(dump))


def test_a_dump_without_global_memory(program, folder, request):
    flags = "skip_global_memory,skip_nonrelocated_elf_images"
    run, dump = crash([*program, "address"], folder, CUDA_COREDUMP_GENERATION_FLAGS=flags)
    kept = Path(request.config.option.real_gpu)
    kept.mkdir(parents=True, exist_ok=True)
    (kept / "gather.nvcudmp.gz").write_bytes(gzip.compress(dump.read_bytes()))
    assert "skip_global_memory" in run.standalone(dump).run("print ids", status=3)
    assert targets_of(run.standalone(dump).json("kernel")) == GATHER_TARGETS
    assert Standalone("core", dump).json("kernel")["kernel"] == "gather"


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_a_live_gpu(program, folder, allocator, request):
    settings = {"PYTORCH_CUDA_ALLOC_CONF": ALLOCATORS[allocator]}
    with Gdb(request.config.option.cuda_gdb, env=settings) as debugger:
        debugger.launch([*program, "live"])
        run = GpuRun(folder)
        assert debugger.run("tensor print ids").endswith("\n<on device>")
        debugger.run("tensor config gpu-live on")
        (folder / "saved").mkdir()
        run.check_everything(debugger, folder / "saved")

        debugger.resume()  # to the fault, which leaves a kernel's frame selected
        kernel = debugger.json("tensor kernel")
        assert (kernel["kernel"], kernel["exception"]) == ("gather", "Warp Illegal Address")
        assert targets_of(kernel) == GATHER_TARGETS
        run.check_printing(debugger)
