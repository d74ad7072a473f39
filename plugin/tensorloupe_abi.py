"""core/include/tensorloupe.h, in ctypes."""

from __future__ import annotations

import ctypes
import enum
from ctypes import POINTER, c_char, c_char_p, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from typing import Any

MESSAGE_MAX, NAME_MAX, PATH_MAX, VALUE_MAX = 512, 1024, 4096, 256
OK, FAILED, INTERRUPTED = range(3)
TRACE_STOP, TRACE_DISABLE = 1, 2
PRINTS_NOTHING, PRINTS_VALUES, PRINTS_POINTERS_TOO = range(3)

TargetKind = enum.IntEnum("TargetKind", "NONE RUNNING PROCESS REMOTE REPLAY CORE", start=0)
TypeKind = enum.IntEnum(
    "TypeKind", "OTHER BOOL SIGNED UNSIGNED FLOAT ENUM POINTER REFERENCE ARRAY STRUCT", start=0
)


class Call(ctypes.Structure):
    _fields_ = (("context", c_void_p), ("status", c_int32), ("message", c_char * MESSAGE_MAX))


class Target(ctypes.Structure):
    _fields_ = (
        ("kind", c_int32),
        ("pid", c_int32),
        ("generation", c_uint64),
        ("core_path", c_char * PATH_MAX),
        ("sysroot", c_char * PATH_MAX),
    )


class Module(ctypes.Structure):
    _fields_ = (("base", c_uint64), ("path", c_char * PATH_MAX))


class TypeInfo(ctypes.Structure):
    _fields_ = (
        ("kind", c_int32),
        ("member_count", c_uint32),
        ("size", c_uint64),
        ("target", c_uint64),
        ("name", c_char * NAME_MAX),
    )


class MemberInfo(ctypes.Structure):
    _fields_ = (
        ("type", c_uint64),
        ("position", c_int64),
        ("bit_size", c_uint32),
        ("is_base", c_int32),
        ("name", c_char * NAME_MAX),
    )


class Value(ctypes.Structure):
    _fields_ = (
        ("type", c_uint64),
        ("address", c_uint64),
        ("byte_count", c_uint32),
        ("bytes", ctypes.c_uint8 * VALUE_MAX),
    )


class Variable(ctypes.Structure):
    _fields_ = (("value", Value), ("name", c_char * NAME_MAX))


class Region(ctypes.Structure):
    _fields_ = (("start", c_uint64), ("end", c_uint64), ("writable", c_int32))


class Frame(ctypes.Structure):
    _fields_ = (("pc", c_uint64), ("sp", c_uint64), ("function", c_char * NAME_MAX))


class Signal(ctypes.Structure):
    _fields_ = (("number", c_int32), ("code", c_int32), ("address", c_uint64))


class Gpu(ctypes.Structure):
    _fields_ = (("is_dump", c_int32), ("kernel_count", c_uint32))


class Kernel(ctypes.Structure):
    _fields_ = (
        ("device", c_uint32),
        ("exception", c_uint32),
        ("block", c_uint32 * 3),
        ("thread", c_uint32 * 3),
        ("active_count", c_uint32),
        ("pc", c_uint64),
        ("kernel_pc", c_uint64),
        ("cubin", c_char * PATH_MAX),
    )


class CatchHit(ctypes.Structure):
    _fields_ = (("thread", c_uint64), ("is_function", c_int32))


# In the order of struct tl_host, with the arguments that follow the call.
SIGNATURES: dict[str, list[Any]] = {
    "identify": [POINTER(Target)],
    "describe_module": [c_uint32, POINTER(Module)],
    "read_memory": [c_uint64, c_void_p, c_uint64],
    "check_readable": [c_uint64],
    "evaluate": [c_char_p, POINTER(Value)],
    "find_type": [c_char_p, POINTER(c_uint64)],
    "describe_type": [c_uint64, POINTER(TypeInfo)],
    "describe_member": [c_uint64, c_uint32, POINTER(MemberInfo)],
    "poll": [],
    "show_progress": [c_char_p],
    "write_memory": [c_uint64, c_void_p, c_uint64],
    "set_trace": [c_char_p, c_uint32, POINTER(c_int32)],
    "describe_argument": [c_uint64, c_uint32, POINTER(c_uint64)],
    "describe_region": [c_uint32, POINTER(Region)],
    "describe_frame": [c_uint32, POINTER(Frame)],
    "read_register": [c_uint32, c_char_p, POINTER(c_uint64)],
    "describe_signal": [POINTER(Signal)],
    "find_declaring_module": [c_char_p, POINTER(Module)],
}
GPU_SIGNATURES: dict[str, list[Any]] = {
    "describe_gpu": [POINTER(Gpu)],
    "read_gpu_memory": [c_uint64, c_void_p, c_uint64],
    "describe_kernel": [POINTER(Kernel)],
    "read_parameters": [c_uint64, c_void_p, c_uint64],
}
CATCH_SIGNATURES: dict[str, list[Any]] = {
    "set_catch": [c_char_p, c_char_p, c_uint32, POINTER(c_int32)],
    "change_catch": [c_uint32, POINTER(c_uint64), c_uint32, c_int32],
}
# Every host answers these too. They come last so that the struct only grows at its end.
TRAILING_SIGNATURES: dict[str, list[Any]] = {
    "identify_stop": [POINTER(c_uint64)],
    "describe_variable": [c_uint32, c_int32, c_uint32, POINTER(Variable)],
    "name_type": [c_uint64, c_void_p, c_uint64],
}
CALLBACKS = {
    name: ctypes.CFUNCTYPE(None, POINTER(Call), *rest)
    for name, rest in {
        **SIGNATURES,
        **GPU_SIGNATURES,
        **CATCH_SIGNATURES,
        **TRAILING_SIGNATURES,
    }.items()
}


class Callbacks(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("context", c_void_p), *CALLBACKS.items())


class Branch(ctypes.Structure):
    _fields_ = (("path", c_char_p), ("depth", c_uint32), ("limit", c_uint32))
