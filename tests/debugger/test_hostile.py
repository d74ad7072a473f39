"""Memory that makes no sense, and text that means harm."""

import contextlib
import json
import os
import re
import struct

import pytest
from debuggers import CommandError
from runs import tool

WORDS = 24
# Sends every read through the debugger, and adds up the bytes.
COUNT_READS = """
import sys
shim = sys.modules["tensorloupe_{0}_host"]
host, reads = getattr(shim, "{0}".title() + "Host"), []
identify, read = host.identify, host.read
host.identify = lambda self: (shim.TargetKind.REMOTE, *identify(self)[1:])
host.read = lambda self, address, size: reads.append(size) or read(self, address, size)
"""
MEASURE_GROWTH = """
import ctypes, gc, os, sys
class Heap(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]
libc = ctypes.CDLL(None)
libc.mallinfo2.restype = Heap
def holdings(lines, repeats):
    assert all(execute(line)[1] is None for _ in range(repeats) for line in lines)
    gc.collect()
    heap = libc.mallinfo2().fields
    return heap[4] + heap[7], sys.getallocatedblocks(), len(os.listdir("/proc/self/fd"))
"""


def words_of(memory, address):
    with contextlib.suppress(OSError, OverflowError, struct.error):
        return struct.unpack(f"{WORDS}Q", os.pread(memory, 8 * WORDS, address))
    return ()


@pytest.mark.parametrize("route", ["direct", pytest.param("counted", marks=pytest.mark.slow)])
def test_each_word_of_a_real_tensor_is_corrupted_in_turn(start, torch, route):
    with start() as debugger:
        debugger.launch([torch.build("operator.cpp")])
        debugger.select("kernel")
        counting = COUNT_READS.format(debugger.name) if route == "counted" else "reads = []"
        debugger.python(f"exec({counting!r}, globals())")
        whole, info = debugger.alone("custom"), debugger.json("tensor info custom")
        impl, storage = int(info["address"], 16), int(info["storage"], 16)
        node = int(debugger.json("tensor graph custom")["nodes"][0]["address"], 16)
        memory = os.open(f"/proc/{debugger.pid()}/mem", os.O_RDONLY)
        # Its storage, autograd state and version counter, but not its vtable.
        parts = [word for word in words_of(memory, impl)[1:20] if words_of(memory, word)]
        assert storage in parts and len(parts) >= 3
        outcomes, data = set(), int(info["data"], 16)
        for address in {each + 8 * i for each in (impl, node, *parts) for i in range(WORDS)} - {
            data
        }:
            (original,) = struct.unpack("Q", os.pread(memory, 8, address))
            for junk in (0, 2**64 - 1, 2**63, 2**40, 0xA5A5A5A5A5A5A5A5, address):
                debugger.poke(address, junk)
                debugger.python("reads.clear()")
                shown = debugger.alone("custom")
                with contextlib.suppress(CommandError):
                    debugger.run("tensor graph custom")
                assert len(shown) < 1000 and debugger.python("sum(reads)") < 1 << 18, shown
                # Only a data pointer that leads to other readable memory can change the values.
                if "tensor(" in shown and original != data:
                    assert "tensor([0., 2.]" in shown, (hex(address - impl), junk, shown)
                outcomes.add(shown)
            debugger.poke(address, original)
        os.close(memory)
        assert debugger.alone("custom") == whole and len(outcomes) > 20


def test_text_from_the_target_stays_text(start, torch, shared_scratch, core_of):
    core = core_of("hostile", *torch.script("hostile_text.py", shared_scratch("hostile")))
    with start(env={"LC_ALL": "C"}) as debugger:
        debugger.open_core(torch.python, core)
        debugger.select("hold")
        names = [f"tensors[{i}]" for i in range(3)]
        texts = [
            debugger.run(f"tensor {verb} {name}")
            for verb in ("print", "info", "graph")
            for name in names
        ]
        texts += [
            debugger.run("tensor list"),
            debugger.run("tensor stack"),
            debugger.inline("*tensors"),
            debugger.error("tensor stats tensors[2]"),
        ]
        infos = [debugger.json(f"tensor info {name}") for name in names]
        dot = debugger.run("tensor graph tensors[0] --dot")
    name = 'a\\x1b]0;b\\x07"\\\\x0d\\x0a\\xc2\\x9b2J\N{GRINNING FACE}'
    assert (infos[0]["grad_fn"], infos[1]["kind"]) == (f"{name}Backward", name)
    assert "/\\x1b[2J\\xff\\x9b.bin" in texts[2]
    texts.append(tool("core", core, "print", infos[2]["address"], status=3).stdout)
    assert all(line.isprintable() for text in [*texts, dot] for line in text.split("\n"))
    assert all(
        re.fullmatch(r'  \w+ \[label="([^"\\]|\\.)*"\];', line)
        for line in dot.split("\n")
        if "label" in line
    )
    assert name in [
        row["kind"] for row in json.loads(tool("core", core, "list", "--json").stdout)["tensors"]
    ]


@pytest.mark.slow
def test_ten_thousand_prints_leak_nothing(start, torch):
    with start() as debugger:
        debugger.launch([torch.build("minimal.cpp")])
        keeps_transcript = debugger.name == "lldb" and debugger.version() < 19  # of all output
        own = {"gdb": "output ones", "lldb": "frame variable ones"}[debugger.name]
        debugger.python(f"exec({MEASURE_GROWTH!r}, globals())")
        lines = [own, "tensor print ones", "tensor info ones --json"]
        before, after = (debugger.python(f"holdings({lines!r}, {count})") for count in (500, 10000))
    heap, objects, files = (late - early for early, late in zip(before, after))
    assert objects < 1000 and files == 0, (objects, files)
    # The smallest allocation is 32 bytes, so one for each print would be 320,000.
    assert heap < (20_000_000 if keeps_transcript else 160_000)
