"""The C core as a Python object, shared by both debuggers."""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any, Callable, Generic, Iterable, Iterator

from tensorloupe_abi import (
    CALLBACKS,
    CATCH_SIGNATURES,
    FAILED,
    GPU_SIGNATURES,
    INTERRUPTED,
    MESSAGE_MAX,
    NAME_MAX,
    OK,
    SIGNATURES,
    TRACE_DISABLE,
    TRACE_STOP,
    TRAILING_SIGNATURES,
    VALUE_MAX,
    Branch,
    Callbacks,
    CatchHit,
    Frame,
    Gpu,
    MemberInfo,
    Region,
    Signal,
    TypeInfo,
    Value,
)
from tensorloupe_host import Catch, GpuHost, Hit, Host, LoupeError, Member, NativeType, Variable

HOME = Path(__file__).resolve().parent.parent
IS_INSTALLED = (HOME / "tensorloupe").is_file()
LIBRARY = HOME / ("" if IS_INSTALLED else "build") / "libtensorloupe.so"
REMEDY = (
    "install tensorloupe and its dependencies again" if IS_INSTALLED else f'run "make" in {HOME}'
)


def notify(line: str) -> None:
    """Not through the debugger's streams, which a script may be capturing to parse."""
    os.write(2, f"{line}\n".encode())


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _fit(text: str, limit: int) -> bytes:
    return _bytes(text)[: limit - 1]


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="backslashreplace")


def _deliver(data: bytes, buffer: int, size: int) -> None:
    if len(data) != size:
        raise LoupeError("a short read")
    ctypes.memmove(buffer, data, size)


class GpuAnswers:
    """The callbacks that are null for a debugger with no GPU, so that asking it costs nothing."""

    def __init__(self, host: GpuHost) -> None:
        self._host = host

    def _describe_gpu(self, out: Any) -> None:
        out[0] = Gpu(*self._host.gpu())

    def _read_gpu_memory(self, address: int, buffer: int, size: int) -> None:
        _deliver(self._host.read_gpu(address, size), buffer, size)

    def _describe_kernel(self, out: Any) -> None:
        out[0] = self._host.kernel()

    def _read_parameters(self, address: int, buffer: int, size: int) -> None:
        _deliver(self._host.read_parameters(address, size), buffer, size)


class Session(Generic[NativeType]):
    """The C core, wired to a host."""

    def __init__(self, host: Host[NativeType]) -> None:
        self._host = host
        self._types: list[NativeType] = []
        self._members: dict[int, list[Member]] = {}
        self._modules: list[tuple[int, str]] = []
        self._regions: list[tuple[int, int, bool]] = []
        self._variables: Iterator[Variable] = iter(())
        self._catches: dict[int, Catch] = {}
        self._depth = 0
        try:
            self._library = ctypes.CDLL(str(LIBRARY))
        except OSError as error:
            raise LoupeError(f"{error}: {REMEDY}") from None
        self._library.tl_session_create.restype = c_void_p
        for name in ("tl_alias", "tl_function"):
            getattr(self._library, name).restype = c_char_p
        answers = self._wrap(self, [*SIGNATURES, *CATCH_SIGNATURES, *TRAILING_SIGNATURES])
        if isinstance(host, GpuHost):
            answers.update(self._wrap(GpuAnswers(host), GPU_SIGNATURES))
        self._callbacks = Callbacks(ctypes.sizeof(Callbacks), None, **answers)
        self._session = c_void_p(self._library.tl_session_create(ctypes.byref(self._callbacks)))
        if not self._session:
            raise LoupeError("cannot start: out of memory")

    def run(self, line: str) -> str:
        return self._request(self._library.tl_run, lambda: [os.fsencode(line)])

    def complete(self, line: str) -> list[str]:
        offers = self._request(self._library.tl_complete, lambda: [os.fsencode(line)])
        return offers.splitlines()

    def format(self, native: NativeType, place: int | bytes, alone: bool) -> str:
        def arguments() -> list[Any]:
            return [ctypes.byref(self._fill(Value(), native, place)), int(alone)]

        try:
            return self._request(self._library.tl_format, arguments)
        except LoupeError as error:
            return f"<{error}>"

    def children(self, native: NativeType, place: int | bytes, path: bytes, limit: int) -> str:
        def arguments() -> list[Any]:
            value, branch = self._fill(Value(), native, place), Branch(path, len(path), limit)
            return [ctypes.byref(value), ctypes.byref(branch)]

        return self._request(self._library.tl_children, arguments)

    def prints(self, type_name: str, bases: Iterable[str]) -> int:
        """`bases` names those that the type adds nothing to, from the nearest."""
        verdict = int(self._library.tl_prints(self._session, _bytes(type_name)))
        for base in () if verdict else bases:
            if verdict := int(self._library.tl_prints_heirs(self._session, _bytes(base))):
                break
        return verdict

    def aliases(self) -> Iterator[tuple[str, str]]:
        """Each command's name, and what it stands for."""
        return self._pairs(self._library.tl_alias)

    def functions(self) -> Iterator[tuple[str, str]]:
        """Each function's name and help."""
        return self._pairs(self._library.tl_function)

    def call(self, function: int, values: list[tuple[NativeType, int | bytes]]) -> int | float:
        def arguments() -> list[Any]:
            filled = (Value * len(values))(*(self._fill(Value(), *value) for value in values))
            return [function, filled, len(values)]

        number = self._request(self._library.tl_call_function, arguments)
        return int(number) if number.lstrip("-").isdigit() else float(number)

    def _hit(self, function: Callable[..., int], *arguments: Any) -> Hit:
        actions = c_int()
        try:
            text = self._request(function, lambda: [*arguments, ctypes.byref(actions)])
        except (LoupeError, KeyboardInterrupt) as error:
            return Hit(f"tensorloupe: {str(error) or 'interrupted'}", stop=True, disable=False)
        return Hit(text, bool(actions.value & TRACE_STOP), bool(actions.value & TRACE_DISABLE))

    @staticmethod
    def _pairs(function: Callable[..., bytes | None]) -> Iterator[tuple[str, str]]:
        index, second = 0, c_char_p()
        while first := function(index, ctypes.byref(second)):
            yield _text(first), _text(second.value)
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

    def _wrap(self, answerer: object, names: Iterable[str]) -> dict[str, Any]:
        """The C callback for each name, which calls the answerer's method of that name."""
        return {name: CALLBACKS[name](self._guard(getattr(answerer, f"_{name}"))) for name in names}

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
        _deliver(self._host.read(address, size), buffer, size)

    def _check_readable(self, address: int) -> None:
        if not self._host.is_readable(address):
            raise LoupeError("not readable")

    def _evaluate(self, name: bytes, out: Any) -> None:
        self._fill(out[0], *self._host.evaluate(_text(name)))

    def _find_type(self, name: bytes, out: Any) -> None:
        out[0] = self._handle(self._host.find_type(_text(name)))

    def _describe_type(self, handle: int, out: Any) -> None:
        kind, name, size, target, members = self._host.describe(self._types[handle - 1])
        self._members[handle] = members
        out[0] = TypeInfo(kind, len(members), size, self._handle(target), _fit(name, NAME_MAX))

    def _name_type(self, handle: int, buffer: int, size: int) -> None:
        name = _bytes(self._host.describe(self._types[handle - 1]).name) + b"\0"
        if len(name) > size:
            raise LoupeError("the name is too long")
        ctypes.memmove(buffer, name, len(name))

    def _describe_member(self, handle: int, index: int, out: Any) -> None:
        name, native, position, bit_size, is_base = self._members[handle][index]
        out[0] = MemberInfo(self._handle(native), position, bit_size, is_base, _fit(name, NAME_MAX))

    def _poll(self) -> None:
        if self._host.is_interrupted():
            raise KeyboardInterrupt

    def _show_progress(self, line: bytes) -> None:
        notify(_text(line))

    def _write_memory(self, address: int, buffer: int, size: int) -> None:
        self._host.write(address, ctypes.string_at(buffer, size))

    def _set_trace(self, location: bytes, trace: int, out: Any) -> None:
        out[0] = self._host.set_trace(
            _text(location), lambda: self._hit(self._library.tl_trace_hit, trace)
        )

    def _set_catch(self, title: bytes, functions: bytes, trace: int, out: Any) -> None:
        def on_hit(thread: int, is_function: bool) -> Hit:
            hit = CatchHit(thread, is_function)
            return self._hit(self._library.tl_catch_hit, trace, ctypes.byref(hit))

        self._catches[trace] = self._host.set_catch(_text(title), _text(functions).split(), on_hit)
        out[0] = self._catches[trace].number

    def _change_catch(self, trace: int, addresses: Any, count: int, are_wanted: int) -> None:
        catch = self._catches[trace]
        for address in addresses[:count]:
            (catch.add if are_wanted else catch.remove)(address)

    def _identify_stop(self, out: Any) -> None:
        out[0] = self._host.identify_stop()

    def _describe_variable(self, level: int, of_file: int, index: int, out: Any) -> None:
        if index == 0:
            self._variables = self._host.variables(level, bool(of_file))
        name, native, place = next(self._variables)
        self._fill(out[0].value, native, place)
        out[0].name = _fit(name, NAME_MAX)

    def _describe_argument(self, handle: int, index: int, out: Any) -> None:
        out[0] = self._handle(self._host.argument(self._types[handle - 1], index))

    def _describe_region(self, index: int, out: Any) -> None:
        if index == 0:
            self._regions = self._host.regions()
        out[0] = Region(*self._regions[index])

    def _describe_frame(self, level: int, out: Any) -> None:
        pc, sp, function = self._host.frame(level)
        out[0] = Frame(pc, sp, _fit(function, NAME_MAX))

    def _read_register(self, level: int, name: bytes, out: Any) -> None:
        out[0] = self._host.register(level, _text(name))

    def _describe_signal(self, out: Any) -> None:
        out[0] = Signal(*self._host.signal())

    def _find_declaring_module(self, name: bytes, out: Any) -> None:
        out[0].path = os.fsencode(self._host.declaring_module(_text(name)))
