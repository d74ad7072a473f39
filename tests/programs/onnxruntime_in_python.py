"""Stops in C with a value from the Python module, which has its own copy of the runtime."""

import ctypes
import importlib
import os
import sys

import numpy

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it must be set before the module is loaded
onnxruntime = importlib.import_module("onnxruntime")
value = onnxruntime.OrtValue.ortvalue_from_numpy(numpy.ones(3, numpy.float32))._ortvalue
# pybind11 keeps the C++ object's address right after the Python object's head.
address = ctypes.c_void_p.from_address(id(value) + object.__basicsize__)
ctypes.CDLL(sys.argv[1]).in_c(address, None, None)
