"""A PyTorch run's CUDA tensors, from its core and a GPU dump. The GPU is pretended, so the dump is
written here; tests/debugger/test_real_gpu.py makes the same checks where there is a real one."""

import re
import shlex
import subprocess

import pytest
from debuggers import ROOT
from gpu_dumps import SKIP_GLOBAL_MEMORY, Dump, Launch
from gpu_runs import (
    LOOK_UP,
    TARGETS,
    GpuRun,
    Standalone,
    look_up_parameters,
    targets_of,
    without_notes,
)
from runs import TOOL, tool, tool_json

STRANGER = 4_194_305  # above any pid


def test_every_command_in_the_executable(gpu_run, tmp_path):
    reader = gpu_run.standalone(gpu_run.dump(tmp_path / "gpu"))
    gpu_run.check_everything(reader, tmp_path)
    assert reader.run("print cases['scalar']") == "tensor(2.5000, device='cuda:0')"
    assert "ids = int64[32] cuda:0 [0, 3, 6," in reader.run("stack --all")
    assert reader.json("whose ids.data_ptr()")["tensors"][0]["name"] == "ids"


def test_each_rank_is_read_from_its_own_dump(gpu_run, tmp_path):
    memory, weight = gpu_run.memory(), gpu_run.pointers["weight"]
    start = max(each for each in memory if each <= weight + 3)
    changed = bytearray(memory[start])
    changed[weight + 3 - start] ^= 0x80  # the sign of its first element
    dumps = [
        gpu_run.dump(tmp_path / "a"),
        gpu_run.dump(tmp_path / "b", memory={**memory, start: changed}),
    ]
    both = ["core", gpu_run.core, gpu_run.core]
    (row,) = tool_json(*both, *(f"--gpu-core={each}" for each in dumps), "compare")["differing"]
    assert (row["name"], row["max_abs_index"]) == ("model.0.weight", [0, 0])

    text = tool(*both, "compare", status=3).stdout
    assert text.startswith("No tensor could be compared")
    assert "model.0.weight and 2 more: there are no values to read: <on device>" in text
    path = tmp_path / "model.safetensors"
    assert "--gpu-core" in tool("core", gpu_run.core, "save", "model", path, status=1).stderr
    assert not path.exists()


def test_every_command_in_a_debugger(gpu_run, start, torch, tmp_path):
    dump = gpu_run.dump(tmp_path / "with a space", launches=[gpu_run.fault()])
    with start() as debugger:
        debugger.run(f'tensor config gpu-core "{dump}"')
        assert debugger.json("tensor kernel")["kernel"] == LOOK_UP
        debugger.open_core(torch.python, gpu_run.core)
        gpu_run.check_everything(debugger, tmp_path)
        assert debugger.run("tensor kernel") == gpu_run.standalone(dump).run("kernel")
        assert debugger.json("tensor config")["gpu-core"] == str(dump)
        if debugger.name == "gdb":  # LLDB completes only the names of commands
            offers = debugger.complete(f"tensor config gpu-core {tmp_path}/lar")
            assert offers == [f"{tmp_path}/large.npy"]

        assert "not a CUDA core dump" in debugger.error(f"tensor config gpu-core {gpu_run.core}")
        assert debugger.json("tensor stats ids")["min"] == 0
        gpu_run.dump(dump)
        assert "has changed since it was opened" in debugger.run("tensor print ids")
        assert "has changed since it was opened" in debugger.error("tensor kernel")
        debugger.run("tensor config gpu-core none")
        assert debugger.run("tensor print ids").endswith("\n<on device>")


def test_every_command_beside_a_live_process(on_gpu, start, scratch, tmp_path):
    with start() as debugger:
        folder = scratch(f"live-on-gpu-{debugger.name}")
        debugger.launch([*on_gpu, folder, "pretended"])
        run = GpuRun(folder)
        dump = run.dump(tmp_path / "gpu", launches=[run.fault(is_blocking=True)])
        debugger.run(f"tensor config gpu-core {dump}")
        run.check_everything(debugger, tmp_path)
        kernel = debugger.json("tensor kernel")
        assert targets_of(kernel) == TARGETS
        assert "freed and reused" in kernel["notes"][0]


def test_with_no_dump_the_remedy_is_given(gpu_run):
    reader = Standalone("core", gpu_run.core)
    assert "--gpu-core" in reader.error("kernel")
    assert "--gpu-core" in reader.error("stats ids")
    assert "--gpu-core" in reader.run("list --nonfinite", status=3)


def test_what_a_dump_lacks(gpu_run, tmp_path):
    memory = gpu_run.memory()
    del memory[sorted(memory)[3]]
    reader = gpu_run.standalone(gpu_run.dump(tmp_path / "gpu", memory=memory))
    lost = sorted(gpu_run.memory())[3]
    assert reader.error("stats cases['large']").startswith("<not in core: the GPU dump has nothing")
    shown = reader.run(f"print {lost - 8:#x} --dtype int8 --shape 9", status=3)
    assert shown.endswith(f"<not in core: the GPU dump has nothing at {lost:#x}>")
    assert reader.json("list cases --nonfinite", status=3)["unchecked"] == 1


@pytest.mark.parametrize(
    "changes",
    [{"driver": 535}, {"flags": SKIP_GLOBAL_MEMORY, "memory": {0x7F0000000000: bytes(64)}}],
    ids=["no sections", "only the driver's own"],
)
def test_a_dump_without_global_memory(gpu_run, changes, tmp_path):
    dump = gpu_run.dump(tmp_path / "gpu", **{"memory": {}, **changes}, launches=[gpu_run.fault()])
    reader = gpu_run.standalone(dump)
    assert re.search("<not in core: .* take skip_global_memory out", reader.run("print ids", 3))
    assert "again with its global memory" in reader.run("list --nonfinite", status=3)
    assert targets_of(reader.json("kernel")) == TARGETS


def test_the_kernel_and_its_tensors(gpu_run, tmp_path):
    reader = gpu_run.standalone(gpu_run.dump(tmp_path / "gpu", launches=[gpu_run.fault()]))
    kernel = reader.json("kernel")
    assert targets_of(kernel) == TARGETS
    into_weight = kernel["parameters"][3]["pointers"][0]["tensors"][1]
    assert (into_weight["name"], into_weight["index"]) == ("model.0.weight", [5, 0])
    assert [each["on_gpu"] for each in kernel["parameters"][3]["pointers"]] == [True, False]
    assert "freed and reused" in kernel["notes"][0]
    assert re.search(r"  row  \(and 2 more\)\n", reader.run("kernel"))
    assert re.search(r"  row\n +at \[5, 0\] of .*weight\n", reader.run("kernel --limit 9"))
    assert len(reader.json("kernel --limit 1")["parameters"][3]["pointers"][0]["tensors"]) == 1


def test_a_pointer_that_has_left_its_tensor(gpu_run, tmp_path):
    past_ids = look_up_parameters(0, gpu_run.pointers["ids"] + 32 * 8 + 16)
    dump = gpu_run.dump(tmp_path / "gpu", launches=[gpu_run.fault(parameters=past_ids)])
    shown = gpu_run.standalone(dump).run("kernel")
    assert re.search(r"memory, and is in no tensor\n +16 bytes past the end of .*  ids\n", shown)


@pytest.mark.parametrize("has_left", [None, "grid"])
def test_a_queue_puts_every_value_in_doubt(gpu_run, has_left, tmp_path):
    dump = gpu_run.dump(tmp_path / "gpu", launches=[gpu_run.fault(has_left=has_left)])
    reader = gpu_run.standalone(dump)
    for line in ("print out", "stats cases['coo']", "print ids[3] + 1", "list cases --nonfinite"):
        assert "queued behind it have not run" in reader.run(line).partition("\nnote: ")[2], line
    assert "note" not in reader.run("print on_host")
    assert "note" not in reader.run("print cases['empty']")


def test_a_blocking_launch_puts_only_its_own_tensors_in_doubt(gpu_run, tmp_path):
    dump = gpu_run.dump(tmp_path / "gpu", launches=[gpu_run.fault(is_blocking=True)])
    reader = gpu_run.standalone(dump)
    assert "notes" not in reader.json("kernel")
    assert "note" not in reader.run("print out")
    for expression in ("ids[7:]", f"{gpu_run.pointers['ids'] + 8:#x} --dtype int64 --shape 1"):
        assert "partly written" in reader.json(f"stats {expression}")["notes"][0]


def test_a_dump_that_may_be_another_process_s(gpu_run, tmp_path):
    """The thread that started CUDA may have ended, so this alone is no proof."""
    dump = gpu_run.dump(tmp_path / "gpu", thread=STRANGER, launches=[gpu_run.fault()])
    for line in ("stats ids", "kernel"):
        assert "may be another process's" in gpu_run.standalone(dump).json(line)["notes"][0]


def test_a_dump_that_is_another_process_s(gpu_run, tmp_path):
    same_addresses = gpu_run.dump(tmp_path / f"core_1_host_{STRANGER}.nvcudmp", thread=STRANGER)
    refusal = gpu_run.standalone(same_addresses).error("print ids")
    assert refusal.endswith(f"its name and its tables both say pid {STRANGER}")
    elsewhere = Dump(STRANGER, {0x302000000: bytes(4096)}).write(tmp_path / "gpu")
    assert "is another process's GPU dump" in gpu_run.standalone(elsewhere).error("kernel")


def test_each_core_has_its_own_dump(gpu_run, tmp_path):
    zeros = {address: bytes(len(data)) for address, data in gpu_run.memory().items()}
    dumps = [gpu_run.dump(tmp_path / "a"), gpu_run.dump(tmp_path / "b", memory=zeros)]
    cores = ["core", gpu_run.core, gpu_run.core]
    answers = tool_json(*cores, *(f"--gpu-core={dump}" for dump in dumps), "stats", "ids")
    assert [answer["result"]["max"] for answer in answers] == [1 << 40, 0]
    assert "once for each core" in tool(*cores, "--gpu-core", dumps[0], "list", status=2).stderr


def test_the_guide(gpu_run, tmp_path):
    """Each of its sessions gives what it shows, but for addresses."""
    parameters = look_up_parameters(gpu_run.pointers["weight"], gpu_run.pointers["ids"], count=32)
    fault = gpu_run.fault(parameters=parameters, block=(0, 0, 0), thread=0, is_blocking=True)
    gpu_run.dump(tmp_path / "gpu.4711", launches=[fault])
    (tmp_path / "core.4711").symlink_to(gpu_run.core)
    guide = (ROOT / "docs/gpu.md").read_text()
    sessions = re.findall(r"^\$ tensorloupe (.*)\n((?:(?!\$ |```).*\n)*)", guide, re.M)
    assert len(sessions) >= 3
    for line, expected in sessions:
        shown = subprocess.check_output([TOOL, *shlex.split(line)], cwd=tmp_path, text=True)
        assert re.sub(r"0x\w+", "", shown) == re.sub(r"0x\w+", "", expected)


def test_a_hang(gpu_run, tmp_path):
    launches = [Launch("spin"), gpu_run.fault(exception=0)]
    reader = gpu_run.standalone(gpu_run.dump(tmp_path / "gpu", launches=launches))
    assert without_notes(reader.run("kernel")).endswith(f'as "kernel 1": {LOOK_UP}')
    assert targets_of(reader.json("kernel 1")) == TARGETS
    assert "there is no kernel 2" in reader.error("kernel 2")
    assert "usage" in reader.error("kernel spin")
