"""arrays.py LIBRARY FILE: stops in arrays.cpp, having written what NumPy says of each array."""

import ctypes
import sys

import numpy as np

ramp = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 2
records = np.array([(1, 2.5), (3, 4.5)], dtype=[("count", "i1"), ("value", "f8")])
numbers = [
    ramp[0],
    ramp[::-1, :, ::-2],
    np.asfortranarray(ramp),
    ramp.astype(">f8"),
    ramp.astype(">i2").T,
    np.broadcast_to(ramp[0, 0], (2, 4)),
    records["value"],
    np.array(7.5),
    np.zeros((0, 3)),
    ramp[0].view(np.matrix),
    *(ramp[1].astype(code) for code in "?bBhHiIlLqQe"),
]
others = [np.array(["text"]), records, np.array([1 + 2j], dtype=">c8"), "no array"]
exported = ramp[1].T

with open(sys.argv[2], "w") as file:
    names = [f"objects[{i}]" for i in range(len(numbers))]
    for name, array in [*zip(names, numbers), ("array", numbers[0]), ("exported", exported)]:
        values = ",".join(f"{float(value):g}" for value in array.flat)
        print(name, f"[{','.join(map(str, array.shape))}]", f"[{values}]", sep="\t", file=file)

open_capsule = ctypes.pythonapi.PyCapsule_GetPointer
open_capsule.restype, open_capsule.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
capsule = exported.__dlpack__()
objects = [*numbers, *others]
ctypes.CDLL(sys.argv[1]).scene(
    (ctypes.py_object * len(objects))(*objects), ctypes.c_void_p(open_capsule(capsule, b"dltensor"))
)
