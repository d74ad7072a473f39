"""check_saved.py SUBJECTS FILE...: loads each file with its real reader, and compares the bits."""

import pickle
import sys
from pathlib import Path

import numpy
import safetensors

CODES = {"bfloat16": "BF16", "bool": "BOOL", "float8_e5m2": "F8_E5M2"}

subjects = pickle.loads(Path(sys.argv[1]).read_bytes())
for path in map(Path, sys.argv[2:]):
    dtype, element_size, shape, raw = subjects[path.stem]
    if path.suffix == ".npy":
        array = numpy.load(path)
        loaded = array.dtype.name, list(array.shape), array.tobytes()
    else:  # its torch module needs a recent PyTorch, so the parser under it is called
        ((_, entry),) = safetensors.deserialize(path.read_bytes())
        loaded = entry["dtype"], entry["shape"], bytes(entry["data"])
        dtype = CODES.get(dtype) or f"{dtype[0].upper()}{8 * element_size}"
    print(path.name, loaded == (dtype, shape, raw))
