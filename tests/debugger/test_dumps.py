"""Dumps as people have them: packed, as minidumps, or of programs that map unusual things."""

import base64
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from cores import program_headers
from debuggers import Gdb, Lldb
from programs import build, dump_core
from runs import tool, tool_json

RAMP = "tensor([0., 1., 2.])"


def check_in_debugger(start, program, core):
    with start() as debugger:
        debugger.open_core(program, core)
        (row,) = debugger.json("tensor list")["tensors"]
        assert debugger.run(f"tensor print {row['address']}") == RAMP


def check_alone(core):
    listing = tool_json("core", core, "list")
    assert listing["complete"]
    assert tool("core", core, "print", listing["tensors"][0]["address"]).stdout == RAMP + "\n"
    assert "main" in [frame["function"] for frame in tool_json("core", core, "stack")["frames"]]


def test_a_core_with_no_list_of_files(start, torch, shared_scratch, core_of):
    """The kernel leaves the list out when it passes 4 MiB."""
    shard = shared_scratch("shards") / ("s" * 240)
    shard.write_bytes(bytes(4096))
    program = torch.build("shards.cpp")
    core = core_of("many", program, "many", shard)
    check_alone(core)
    check_in_debugger(start, program, core)


def test_a_library_that_is_mapped_twice(start, torch, core_of):
    program = torch.build("shards.cpp")
    core = core_of("twice", program, "twice")
    check_alone(core)
    check_in_debugger(start, program, core)
    with start() as debugger:
        debugger.launch([program, "twice"])
        debugger.select("main")
        assert debugger.run("tensor print tensor") == RAMP


def test_a_library_that_was_reinstalled_unchanged(start, torch, tmp_path):
    library = (torch.libraries / "libc10.so").resolve()
    loaded, new = shutil.copy(library, tmp_path), shutil.copy(library, tmp_path / "new")
    program = torch.build("shards.cpp")
    core = dump_core([*torch.preloading(loaded), program, "replace", new], tmp_path)
    check_alone(core)
    check_in_debugger(start, program, core)
    core.unlink()


def test_gdb_with_a_sysroot_that_is_relative(request, torch, tmp_path):
    copy = Path(shutil.copy((torch.libraries / "libc10.so").resolve(), tmp_path))
    program = torch.build("minimal.cpp")
    core = dump_core([*torch.preloading(copy), program], tmp_path)
    moved = tmp_path / "image" / copy.relative_to("/")
    moved.parent.mkdir(parents=True)
    copy.rename(moved)
    with Gdb(request.config.option.gdb, settings=[f"cd {tmp_path}", "set sysroot image"]) as gdb:
        gdb.open_core(program, core)
        assert [row["shape"] for row in gdb.json("tensor list")["tensors"]] == [[2]]
    core.unlink()


def test_an_array_in_dev_shm(start, torch, tmp_path):
    program = torch.build("shards.cpp")
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as array, start() as debugger:
        Path(array.name).write_bytes(struct.pack("2f", 5, 6))
        core = dump_core([program, "once", array.name], tmp_path)
        debugger.open_core(program, core)
        assert "--from-disk" in debugger.run("tensor print mapped --shape 2")
        assert debugger.run("tensor print mapped --shape 2 --from-disk").startswith(
            "[5., 6.]\nnote: "
        )
    core.unlink()


@pytest.fixture(scope="module")
def small(core_of):
    """A program, its core, and the words that print its two values there."""
    program = build("changing.cpp", "g++", "-no-pie")
    symbols = subprocess.check_output(["nm", program], text=True).split()
    address = symbols[symbols.index("values") - 2]
    words = ["print", f"0x{address}", "--dtype", "f32", "--shape", "2"]
    return program, core_of(program.name, program), words


def as_apport_report(core):
    packed = subprocess.check_output(["gzip", "-c", core])
    pieces = [packed[:10], b"", *(packed[at : at + 1000] for at in range(10, len(packed), 1000))]
    lines = b"".join(b" " + base64.b64encode(piece) + b"\n" for piece in pieces)
    return b"ProblemType: Crash\nProcMaps:\n a\n b\nCoreDump: base64\n" + lines + b"Signal: 6\n"


@pytest.mark.parametrize("packer", ["zstd", "lz4", "gzip", "xz", "apport"])
def test_a_packed_core(small, packer, tmp_path):
    _, core, words = small
    packed, temporary = tmp_path / "packed", tmp_path / "temporary"
    if packer == "apport":
        packed.write_bytes(as_apport_report(core))
    else:
        packed.write_bytes(subprocess.check_output([packer, "-c", core]))
    temporary.mkdir()
    env = {**os.environ, "TMPDIR": str(temporary)}
    assert tool("core", packed, *words, env=env).stdout == "[1., 2.]\n"
    os.truncate(packed, packed.stat().st_size // 2)
    assert f"cannot unpack {packed}: " in tool("core", packed, *words, env=env, status=1).stderr
    assert os.listdir(temporary) == []


def test_room_for_a_packed_core_is_checked_first(small, tmp_path):
    _, core, words = small
    data = bytearray(core.read_bytes())
    size_of_last_segment = 64 + 56 * (len(program_headers(data)) - 1) + 32
    struct.pack_into("<Q", data, size_of_last_segment, 1 << 55)
    (tmp_path / "core.gz").write_bytes(subprocess.check_output(["gzip", "-c"], input=data))
    said = tool("core", tmp_path / "core.gz", *words, status=1).stderr
    assert "the disk has no space for " in said and "TMPDIR" in said
    env = {**os.environ, "TMPDIR": str(tmp_path / "none")}
    assert "No such file" in tool("core", tmp_path / "core.gz", *words, status=1, env=env).stderr


def test_a_debugger_is_started_on_a_packed_core(small, request, tmp_path):
    program, core, _ = small
    (tmp_path / "core.zst").write_bytes(subprocess.check_output(["zstd", "-c", core]))
    env = {**os.environ, "GDB": request.config.option.gdb}
    line = ["gdb", "-nx", "-batch", program, tmp_path / "core.zst", "-ex", "tensor print values"]
    assert tool(*line, env=env).stdout.endswith("[1., 2.]\n")


def save_minidump(debugger, style, path):
    debugger.run(f"process save-core --plugin-name=minidump --style={style} {path}")


def test_a_minidump_is_not_its_process(small, request, tmp_path):
    program, _, words = small
    with Lldb(request.config.option.lldb) as debugger:
        debugger.launch([program, "again"])
        style = "full" if debugger.version() >= 19 else "stack"  # all that older ones can write
        for name, each in (("dump", style), ("stacks", "stack")):
            save_minidump(debugger, each, tmp_path / name)
        debugger.resume()
        assert debugger.run("tensor print values") == "[-100., -100.]"
        debugger.open_core(program, tmp_path / "dump")
        shown = debugger.run("tensor print values")
    if style == "full":
        assert shown == "[1., 2.]"
        assert tool("core", tmp_path / "dump", *words).stdout == "[1., 2.]\n"
    else:
        assert shown.endswith("save it with --style full>")
    os.truncate(tmp_path / "stacks", 2000)
    assert "cut short" in tool("core", tmp_path / "stacks", *words, status=1).stderr


@pytest.mark.slow
def test_pytorch_in_a_minidump(torch, request, tmp_path):
    with Lldb(request.config.option.lldb) as debugger:
        debugger.launch([torch.build("shards.cpp"), "twice"])
        style = "full" if debugger.version() >= 19 else "stack"
        save_minidump(debugger, style, tmp_path / "dump")
        save_minidump(debugger, "stack", tmp_path / "stacks")
    assert (
        "--style full" in tool_json("core", tmp_path / "stacks", "list", status=3)["why_incomplete"]
    )
    if style == "full":
        check_alone(tmp_path / "dump")
    (tmp_path / "dump").unlink()


def test_two_cores_in_one_lldb(small, request, tmp_path):
    program, core, _ = small
    later = dump_core([program, "skip"], tmp_path)
    with Lldb(request.config.option.lldb) as debugger:
        for each, values in ((core, "[1., 2.]"), (later, "[-100., -100.]")):
            debugger.open_core(program, each)
            assert debugger.run("tensor print values") == values
        debugger.run("target select 0")
        assert debugger.run("tensor print values") == "[1., 2.]"
