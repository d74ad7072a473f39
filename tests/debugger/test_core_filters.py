"""The settings of coredump_filter that docs/cores.md gives for a mapped file."""

import struct

import pytest
from programs import dump_core
from runs import tool

# NumPy's mode "c" maps a file privately, and "r+" maps it shared.
PROGRAM = """
import numpy, os
private = numpy.memmap("private.bin", "float32", "c")
shared = numpy.memmap("shared.bin", "float32", "r+")
os.abort()
"""


@pytest.mark.parametrize(
    ("coredump_filter", "included"), [("0x33", None), ("0x37", "private"), ("0x3b", "shared")]
)
def test_a_mapped_file_is_in_the_core_only_with_its_bit(torch, coredump_filter, included, tmp_path):
    for name in ("private", "shared"):
        (tmp_path / f"{name}.bin").write_bytes(struct.pack("2f", 5, 6))
    script = f'echo {coredump_filter} > /proc/$$/coredump_filter; exec "$@"'
    core = dump_core(["sh", "-c", script, "sh", torch.python, "-c", PROGRAM], tmp_path)
    for name in ("private", "shared"):
        if name == included:
            assert tool("core", core, "print", name).stdout == "[5., 6.]\n"
        else:
            assert "<not in core: " in tool("core", core, "print", name, status=3).stdout
    core.unlink()
