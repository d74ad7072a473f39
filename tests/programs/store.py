"""Writes files for `tensor diff` into the working folder, with NumPy and safetensors."""

from pathlib import Path

import numpy
from safetensors.numpy import save_file

cube = numpy.arange(60, dtype="float32").reshape(3, 4, 5)
changed = cube.copy()
changed[2, 1, 3] += 1
several = {"layers.0.weight": cube, "layers.1.weight": changed, "step": numpy.array([7])}
save_file(several, "several.safetensors", metadata={"format": "np"})
numpy.savez("several.npz", **several)
numpy.savez_compressed("compressed.npz", **several)
numpy.savez("one.npz", cube)

SPELLINGS = ["<f", ">d", "e", "<F", "D", "?", "b", "|B", "<h", "H", "i", "=I", "<l", "L", "q", "Q"]
for number, spelling in enumerate([*SPELLINGS, "float32", "uint16"]):
    array = (cube - 30).astype("int64").astype(spelling)
    numpy.save(f"plain-{number}.npy", array)
    header = repr({"descr": spelling, "fortran_order": False, "shape": array.shape}).encode()
    start = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little")
    Path(f"spelled-{number}.npy").write_bytes(start + header + array.tobytes())
    assert (numpy.load(f"spelled-{number}.npy") == array).all()
