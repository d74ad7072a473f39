"""The ctypes binding of core/include/tensorloupe.h, shared by both debuggers."""

from __future__ import annotations

import ctypes
import enum
import os
import sys
from ctypes import POINTER, c_char, c_char_p, c_int, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable, Generic, Iterator, NamedTuple, TypeVar

LIBRARY = Path(__file__).resolve().parent.parent / "build" / "libtensorloupe.so"
MESSAGE_MAX, NAME_MAX, PATH_MAX, VALUE_MAX = 512, 1024, 4096, 256
OK, FAILED, INTERRUPTED = range(3)

TargetKind = enum.IntEnum("TargetKind", "NONE RUNNING PROCESS REMOTE REPLAY CORE", start=0)
TypeKind = enum.IntEnum(
    "TypeKind", "OTHER BOOL SIGNED UNSIGNED FLOAT ENUM POINTER REFERENCE ARRAY STRUCT", start=0
)
NativeType = TypeVar("NativeType")


class LoupeError(Exception):
    """A failure that is worded for the user."""


class Call(ctypes.Structure):
    _fields_ = (("context", c_void_p), ("status", c_int32), ("message", c_char * MESSAGE_MAX))


class Target(ctypes.Structure):
    _fields_ = (
        ("kind", c_int32),
        ("pid", c_int32),
        ("generation", c_uint64),
        ("core_path", c_char * PATH_MAX),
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
}
CALLBACKS = {
    name: ctypes.CFUNCTYPE(None, POINTER(Call), *rest) for name, rest in SIGNATURES.items()
}


class Callbacks(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("context", c_void_p), *CALLBACKS.items())


class Member(NamedTuple):
    name: str
    type: Any  # None for a static member or an enumerator
    position: int
    bit_size: int = 0
    is_base: bool = False


class Description(NamedTuple):
    kind: TypeKind
    name: str
    size: int
    target: Any
    members: list[Member]


class Host(Generic[NativeType]):
    """What a debugger answers. Any exception is a failure, whose text may reach the user."""

    def identify(self) -> tuple[TargetKind, int, int, str]:
        """The kind of target, its pid, its generation and the path of its core."""
        raise NotImplementedError

    def modules(self) -> list[tuple[int, str]]:
        raise NotImplementedError

    def read(self, address: int, size: int) -> bytes:
        raise NotImplementedError

    def is_readable(self, address: int) -> bool:
        raise NotImplementedError

    def evaluate(self, expression: str) -> tuple[NativeType, int | bytes]:
        """A value's type, and its address or else its bytes."""
        raise NotImplementedError

    def find_type(self, name: str) -> NativeType:
        raise NotImplementedError

    def describe(self, native: NativeType) -> Description:
        raise NotImplementedError

    def is_interrupted(self) -> bool:
        raise NotImplementedError


def notify(line: str) -> None:
    """Not through the debugger's streams, which a script may be capturing to parse."""
    os.write(2, f"{line}\n".encode())


def _fit(text: str, limit: int) -> bytes:
    return text.encode(errors="backslashreplace")[: limit - 1]


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="backslashreplace")


class Session(Generic[NativeType]):
    """The C core, wired to a host."""

    def __init__(self, host: Host[NativeType]) -> None:
        self._host = host
        self._types: list[NativeType] = []
        self._members: dict[int, list[Member]] = {}
        self._modules: list[tuple[int, str]] = []
        self._depth = 0
        try:
            self._library = ctypes.CDLL(str(LIBRARY))
        except OSError as error:
            raise LoupeError(f'{error}: run "make" in {LIBRARY.parent.parent}') from None
        self._library.tl_session_create.restype = c_void_p
        self._library.tl_type_pattern.restype = self._library.tl_alias.restype = c_char_p
        answers = [kind(self._guard(getattr(self, f"_{name}"))) for name, kind in CALLBACKS.items()]
        self._callbacks = Callbacks(ctypes.sizeof(Callbacks), None, *answers)
        self._session = c_void_p(self._library.tl_session_create(ctypes.byref(self._callbacks)))

    def run(self, line: str) -> str:
        return self._request(self._library.tl_run, lambda: [os.fsencode(line)])

    def complete(self, line: str) -> list[str]:
        return self._request(self._library.tl_complete, lambda: [os.fsencode(line)]).split()

    def format(self, native: NativeType, place: int | bytes, alone: bool) -> str:
        def arguments() -> list[Any]:
            return [ctypes.byref(self._fill(Value(), native, place)), int(alone)]

        try:
            return self._request(self._library.tl_format, arguments)
        except LoupeError as error:
            return f"<{error}>"

    def type_patterns(self) -> Iterator[tuple[str, bool]]:
        """Each pattern, and whether pointers to its types are wanted too."""
        index, pointers = 0, c_int()
        while found := self._library.tl_type_pattern(self._session, index, ctypes.byref(pointers)):
            yield _text(found), bool(pointers.value)
            index += 1

    def aliases(self) -> Iterator[tuple[str, str]]:
        index, prefix = 0, c_char_p()
        while name := self._library.tl_alias(index, ctypes.byref(prefix)):
            yield _text(name), _text(prefix.value)
            index += 1

    def _request(self, function: Callable[..., int], arguments: Callable[[], list[Any]]) -> str:
        # Ctrl-C can strike before a callback's `try`. C sees that; ctypes would print a traceback.
        hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
        self._depth += 1
        try:
            text = c_char_p()
            status = function(self._session, *arguments(), ctypes.byref(text))
        finally:
            sys.unraisablehook = hook
            self._depth -= 1
            if self._depth == 0:
                self._types.clear()
                self._members.clear()
        if status == INTERRUPTED:
            raise KeyboardInterrupt
        if status != OK:
            raise LoupeError(_text(text.value))
        return _text(text.value)

    @staticmethod
    def _guard(answer: Callable[..., None]) -> Callable[..., None]:
        def callback(call: Any, *arguments: Any) -> None:
            try:
                answer(*arguments)
                call[0].status = OK
            except Exception as error:
                call[0].message = _fit(str(error).strip().partition("\n")[0], MESSAGE_MAX)
                call[0].status = FAILED

        return callback

    def _handle(self, native: NativeType | None) -> int:
        if native is None:
            return 0
        self._types.append(native)
        return len(self._types)

    def _fill(self, value: Value, native: NativeType, place: int | bytes) -> Value:
        value.type = self._handle(native)
        if isinstance(place, int):
            value.address = place
        else:
            value.byte_count = min(len(place), VALUE_MAX)
            ctypes.memmove(value.bytes, place, value.byte_count)
        return value

    def _identify(self, out: Any) -> None:
        out[0].kind, out[0].pid, out[0].generation, core = self._host.identify()
        out[0].core_path = os.fsencode(core)

    def _describe_module(self, index: int, out: Any) -> None:
        if index == 0:
            self._modules = self._host.modules()
        base, path = self._modules[index]
        out[0].base, out[0].path = base, os.fsencode(path)

    def _read_memory(self, address: int, buffer: int, size: int) -> None:
        data = self._host.read(address, size)
        if len(data) != size:
            raise LoupeError("a short read")
        ctypes.memmove(buffer, data, size)

    def _check_readable(self, address: int) -> None:
        if not self._host.is_readable(address):
            raise LoupeError("not readable")

    def _evaluate(self, expression: bytes, out: Any) -> None:
        self._fill(out[0], *self._host.evaluate(_text(expression)))

    def _find_type(self, name: bytes, out: Any) -> None:
        out[0] = self._handle(self._host.find_type(_text(name)))

    def _describe_type(self, handle: int, out: Any) -> None:
        kind, name, size, target, members = self._host.describe(self._types[handle - 1])
        self._members[handle] = members
        out[0] = TypeInfo(kind, len(members), size, self._handle(target), _fit(name, NAME_MAX))

    def _describe_member(self, handle: int, index: int, out: Any) -> None:
        name, native, position, bit_size, is_base = self._members[handle][index]
        out[0] = MemberInfo(self._handle(native), position, bit_size, is_base, _fit(name, NAME_MAX))

    def _poll(self) -> None:
        if self._host.is_interrupted():
            raise KeyboardInterrupt

    def _show_progress(self, line: bytes) -> None:
        notify(_text(line))
