"""The format of CUDA core dumps, and what `kernel` makes of a dump by itself."""

import gzip
import os
import random
import re
import struct
import subprocess
from pathlib import Path

import pytest
from cubins import SECTION
from gpu_dumps import ASSERT, ILLEGAL_ADDRESS, KINDS, Dump, Hole, Launch
from gpu_faults import FAULTS
from gpu_runs import LOOK_UP, Standalone, look_up_parameters, without_notes
from programs import build
from runs import TOOL, tool, waiting

BASE = 0x302000000


@pytest.fixture(scope="module")
def host(core_of):
    """The core of a program that has no tensors, and its pid."""
    core = core_of("aborting", build("aborting.cpp", "g++"))
    (answer,) = Standalone("core", core, "--thread=all").json("layout")
    return core, answer["thread"]


@pytest.fixture
def opened(host, tmp_path):
    def write_and_open(**contents):
        path = Dump(host[1], **contents).write(tmp_path / "gpu")
        return Standalone("core", host[0], "--gpu-core", path)

    return write_and_open


def alone(tmp_path, *launches, **contents):
    return Standalone("core", Dump(1, launches=launches, **contents).write(tmp_path / "gpu"))


def bytes_at(reader, address, size, folder):
    reader.run(f"save {address:#x} {folder}/read.npy --dtype uint8 --shape {size} --force")
    return (folder / "read.npy").read_bytes()[-size:]


def test_reads_span_sections_of_either_kind_in_any_order(opened, tmp_path):
    data = random.Random(1).randbytes(900_000)
    cuts = [0, 1, 7, 1024, 1030, 300_001, 600_000, len(data)]
    pieces = [(BASE + start, data[start:end]) for start, end in zip(cuts, cuts[1:])][::-1]
    overlapping = {BASE + 1000: data[1000:400_000], BASE + 500_000: data[500_000:500_010]}
    reader = opened(memory={**dict(pieces[::2]), **overlapping}, managed=dict(pieces[1::2]))
    for start, size in ((0, len(data)), (5, 4), (1020, 20), (len(data) - 3, 3)):
        assert bytes_at(reader, BASE + start, size, tmp_path) == data[start : start + size]
    for address in (BASE - 1, BASE + len(data)):
        shown = reader.run(f"print {address:#x} --dtype uint8 --shape 1", status=3)
        assert shown.endswith(f"<not in core: the GPU dump has nothing at {address:#x}>")


def test_more_sections_than_the_header_can_count(opened, tmp_path):
    data = random.Random(2).randbytes(8 * 70_000)
    memory = {BASE + at: data[at : at + 8] for at in range(0, len(data), 8)}
    reader = opened(memory=memory, launches=[Launch("spin", exception=ASSERT)])
    assert bytes_at(reader, BASE, len(data), tmp_path) == data
    assert reader.run("kernel").startswith("Warp Assert on GPU 0 (NVIDIA H100)\nkernel    spin\n")


def test_opening_80_gb_reads_only_the_tables(host, tmp_path):
    step = 20 << 20
    memory = {BASE + i * step: Hole(step) for i in range(4000)}
    last = BASE + 4000 * step
    memory[last] = struct.pack("<2i", 7, 9)
    dump = Dump(host[1], memory).write(tmp_path / "gpu")
    # A process that has been waited for adds its count of bytes to its parent's.
    script = '"$@"; grep rchar /proc/$$/io'
    line = [TOOL, "core", host[0], "--gpu-core", dump, f"print {last:#x} --dtype int32 --shape 2"]
    shown, count = subprocess.check_output(
        ["sh", "-c", script, "sh", *line], text=True
    ).splitlines()
    assert dump.stat().st_size > 80e9
    assert shown == "[7, 9]"
    assert int(count.split()[1]) < 1 << 20


@pytest.mark.parametrize("packer", ["gzip", "gzip in pieces", "zstd"])
def test_a_packed_dump(host, packer, tmp_path):
    data = random.Random(3).randbytes(300_000)
    plain = Dump(host[1], {BASE: data}, launches=[Launch("spin")]).write(tmp_path / "plain")
    if packer == "gzip in pieces":
        whole = plain.read_bytes()
        packed = b"".join(gzip.compress(part) for part in (whole[:20], whole[20:]))
    else:
        packed = subprocess.check_output([packer, "-c", plain])
    dump = tmp_path / "gpu"
    dump.write_bytes(packed)
    reader = Standalone("core", host[0], "--gpu-core", dump)
    assert bytes_at(reader, BASE, len(data), tmp_path) == data
    assert Standalone("core", dump).json("kernel")["kernel"] == "spin"
    dump.write_bytes(packed[: len(packed) * 3 // 4])
    assert "cannot unpack" in reader.error("kernel")
    assert "is a CUDA core dump" in Standalone("core", dump).error("list")


def test_a_dump_in_place_of_the_host_s_core(host, tmp_path):
    dump = Dump(host[1], {BASE: bytes(64)}).write(tmp_path / "gpu")
    assert re.search("is a CUDA core dump.*--gpu-core", Standalone("core", dump).error("list"))
    swapped = Standalone("core", dump, "--gpu-core", host[0])
    assert "is a CUDA core dump" in swapped.error("kernel")


def test_files_that_are_no_dump(host, tmp_path):
    whole = Dump(host[1], {BASE: bytes(9000)}).write(tmp_path / "whole").read_bytes()
    os.mkfifo(tmp_path / "pipe")
    contents = {"empty": b"", "text": b"x" * 99, "start": whole[:5000], "end": whole[:-1]}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    for path, reason in {
        "absent": "No such file",
        "empty": "is empty",
        "text": "is not a CUDA core dump",
        "start": "is cut short",
        "end": "is cut short",
        "pipe": "is not a regular file",
        tmp_path: "is not a regular file",
        host[0]: "is the core of a host process",
    }.items():
        assert reason in Standalone("core", host[0], "--gpu-core", tmp_path / path).error("layout")
    assert "--gpu-core FILE" in tool("core", host[0], "layout", "--gpu-core", status=2).stderr


def change_sections(path, kind, change):
    image = bytearray(path.read_bytes())
    (table,) = struct.unpack_from("<Q", image, 40)
    for at in range(table, len(image), SECTION.size):
        section = list(SECTION.unpack_from(image, at))
        if section[1] == KINDS[kind]:
            change(section, len(image))
            SECTION.pack_into(image, at, *section)
    path.write_bytes(image)


def move_past_the_end(section, file_size):
    section[4] = file_size - 4


def test_memory_that_is_cut_off(opened, tmp_path):
    reader = opened(memory={BASE: bytes(64)})
    change_sections(tmp_path / "gpu", "global", move_past_the_end)
    shown = reader.run(f"print {BASE:#x} --dtype int64 --shape 1", status=3)
    assert shown.endswith(f"<not in core: the GPU dump is cut short before {BASE + 4:#x}>")


def test_a_dump_beside_a_live_process(tmp_path):
    with waiting(["sh", "-c", "echo waiting; read line"]) as process:
        dump = Dump(process.pid, {BASE: b"\7"}).write(tmp_path / "gpu")
        reader = Standalone("pid", process.pid, "--gpu-core", dump)
        (note,) = reader.json(f"stats {BASE:#x} --dtype int8 --shape 1")["notes"]
        assert "may have run since" in note
        assert "in a GPU dump" in reader.error(f"set {BASE:#x} = 1 --dtype int8 --shape 1")
        Dump(os.getpid(), {BASE: b"\7"}).write(dump)
        assert "another process's" in reader.json(f"stats *(char *){BASE:#x}@1")["notes"][0]


@pytest.mark.parametrize("name", FAULTS)
def test_each_kind_of_fault(name, tmp_path):
    dump, expected = FAULTS[name]
    kernel = Standalone("core", dump.write(tmp_path / "gpu")).json("kernel")
    assert {key: kernel[key] for key in expected} == expected


@pytest.mark.parametrize("architecture", [80, 90, 100])
@pytest.mark.parametrize("debug", [False, True], ids=["optimized", "debug"])
def test_parameters(architecture, debug, tmp_path):
    launch = Launch("look_up", look_up_parameters(BASE, 0, BASE + 8, 5), ILLEGAL_ADDRESS)
    settings = {"architecture": architecture, "has_debug_information": debug}
    shown = alone(tmp_path, launch, memory={BASE: bytes(64)}, **settings).run("kernel")
    assert shown.partition("\nparameters\n")[2].splitlines() == [
        "  0  int = -3",
        "  1  Rows<float, 2>",
        "    at byte 0: 0x302000000 is in the GPU's memory",
        "  2  long const* = null",
        "  3  Operands",
        "    at byte 8: 0x302000008 is in the GPU's memory",
        "  4  float = 0.5",
        "The pointers are not matched with tensors: that takes the host's core, or its stopped "
        "process.",
    ]


def test_parameters_of_over_4_kib(tmp_path):
    launch = Launch("scatter", struct.pack("<i4x1000Q", 999, *[0] * 999, BASE))
    which, many = alone(tmp_path, launch, memory={BASE: bytes(8)}).json("kernel")["parameters"]
    assert (which["type"], which["value"], which["bits"]) == (None, None, "0x3e7")
    assert (many["size"], [each["offset"] for each in many["pointers"]]) == (8000, [7992])


def test_a_name_that_is_too_long_to_demangle(tmp_path):
    shown = alone(tmp_path, Launch("tiled", bytes(8))).run("kernel")
    assert "\nkernel    shop::tiled<...>\nsymbol    _ZN4shop5tiledIJ" in shown


def test_parameters_that_are_lost(tmp_path):
    without = alone(tmp_path, Launch("look_up", None, ILLEGAL_ADDRESS)).run("kernel")
    assert LOOK_UP in without
    assert "take skip_constbank_memory" in without
    short = alone(tmp_path, Launch("gather", bytes(20))).json("kernel")["parameters"]
    assert [each["missing"] for each in short] == [False, False, True]


def test_code_that_is_lost(tmp_path):
    launch = Launch("gather", struct.pack("<3Q", 1, BASE, 2), ILLEGAL_ADDRESS)
    reader = alone(tmp_path, launch, memory={BASE: bytes(8)})
    change_sections(tmp_path / "gpu", "relfimg", move_past_the_end)
    shown = reader.run("kernel")
    assert "a kernel whose name is not known" in shown
    assert "\n  all  24 bytes\n    at byte 8: 0x302000000 is in the GPU's memory\n" in shown


def test_a_fault_is_not_pinned_on_one_of_two_launches(tmp_path):
    ended = Launch("gather", bytes(24), ILLEGAL_ADDRESS, has_left="warp")
    assert "may be a later one" in alone(tmp_path, ended).json("kernel")["notes"][0]
    kernel = alone(tmp_path, ended, Launch("gather", bytes(24))).json("kernel")
    assert (kernel["kernel"], kernel["parameters"], len(kernel["others"])) == ("gather", [], 2)


def test_a_kernel_s_name_stays_text(tmp_path):
    reader = alone(tmp_path, Launch("gather", bytes(24)))
    dump = Path(reader.arguments[1])
    dump.write_bytes(dump.read_bytes().replace(b"gather", b"\33[31m\n").replace(b"H100", b"\33[2J"))
    assert "(NVIDIA \\x1b[2J)\nkernel    \\x1b[31m\\x0a\n" in without_notes(reader.run("kernel"))


def test_an_idle_gpu(tmp_path):
    assert alone(tmp_path).run("kernel") == "No kernel was running, and the dump records no fault."
