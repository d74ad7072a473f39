"""GDB's answers to the core's questions."""

from __future__ import annotations

import contextlib
import os
import re
from typing import Any, Callable, Iterator

import gdb
from tensorloupe_abi import VALUE_MAX, TargetKind, TypeKind
from tensorloupe_gdb_breakpoints import GdbCatch, Trace
from tensorloupe_host import Catch, Description, Hit, Host, LoupeError, Member, OnCatchHit, Variable

POINTER = gdb.TYPE_CODE_PTR
REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
KINDS = {
    gdb.TYPE_CODE_BOOL: TypeKind.BOOL,
    gdb.TYPE_CODE_FLT: TypeKind.FLOAT,
    gdb.TYPE_CODE_ENUM: TypeKind.ENUM,
    gdb.TYPE_CODE_PTR: TypeKind.POINTER,
    gdb.TYPE_CODE_ARRAY: TypeKind.ARRAY,
    gdb.TYPE_CODE_STRUCT: TypeKind.STRUCT,
    gdb.TYPE_CODE_UNION: TypeKind.STRUCT,
    **dict.fromkeys(REFERENCES, TypeKind.REFERENCE),
}
# Start, end, size, offset, permissions (not in a core), path.
MAPPING = re.compile(r"^\s*(0x\w+) +(0x\w+) +0x\w+ +(0x\w+) *([-r][-w][-x][-ps])? *(.*?) *$", re.M)
LOCAL = ("native", "native + cuda")
CUDA: Any = getattr(gdb, "cuda", None)  # only cuda-gdb has it
# How cuda-gdb marks the memories of a GPU that have addresses of their own, from 0.
PRIVATE_MEMORY = re.compile(r"@(local|shared|parameter|constant|code)\b")


def text_as_bytes(characters: gdb.Value) -> bytes:
    return characters.string("latin-1", length=characters.type.sizeof).encode("latin-1")


def _bytes_of(value: gdb.Value) -> bytes:
    """A cast forgets which memory a value is in, so it must be read first. An array takes none."""
    native = value.type.strip_typedefs()
    if native.code == gdb.TYPE_CODE_ARRAY:
        return b"".join(_bytes_of(value[i]) for i in range(native.range()[1] + 1))
    value.fetch_lazy()
    return text_as_bytes(value.cast(gdb.Value("text").type.target().array(native.sizeof - 1)))


def _must_be_copied(native: gdb.Type) -> bool:
    """A kernel's variable has an address that means something else in the host's memory.

    The core finds an array in global memory by itself, whatever its size.
    """
    spelled = str(native)
    is_array = native.strip_typedefs().code == gdb.TYPE_CODE_ARRAY
    return "@" in spelled and not (is_array and not PRIVATE_MEMORY.search(spelled))


def _copy_from_kernel(value: gdb.Value) -> bytes:
    native = value.type.strip_typedefs()
    private = PRIVATE_MEMORY.search(str(native.target())) if native.code == POINTER else None
    if private:
        raise LoupeError(f"it points into a kernel's {private[1]} memory, which is not read")
    if not 0 < native.sizeof <= VALUE_MAX:
        raise LoupeError(f"a kernel's own variable is read only up to {VALUE_MAX} bytes")
    return _bytes_of(value)


def locate(value: gdb.Value) -> tuple[gdb.Type, int | bytes]:
    """A value's type, and its address or else its bytes."""
    if value.type.strip_typedefs().code in REFERENCES:
        value = value.referenced_value()
    is_of_kernel = CUDA and _must_be_copied(value.type)
    if value.address is not None and not is_of_kernel:
        return value.type, int(value.address)
    if value.is_optimized_out:
        raise LoupeError("optimized out")
    if is_of_kernel:
        return value.type, _copy_from_kernel(value)
    size = value.type.sizeof
    if not 0 < size <= VALUE_MAX:
        raise LoupeError("the value is not in memory")
    if (
        value.type.strip_typedefs().is_scalar
        and value.type.strip_typedefs().code != gdb.TYPE_CODE_FLT
    ):
        return value.type, (int(value) % (1 << 8 * size)).to_bytes(size, "little")
    raw = value.cast(gdb.selected_inferior().architecture().integer_type(8, False).array(size - 1))
    return value.type, bytes(int(raw[i]) for i in range(size))


def peel(native: gdb.Type) -> tuple[gdb.Type, str | None]:
    """A type without its typedefs, and its name, or else the name of the last of them."""
    alias = None
    while native.code == gdb.TYPE_CODE_TYPEDEF:
        alias, native = native.name, native.target()
    return native, native.name or alias


def _member(field: gdb.Field, in_enum: bool) -> Member:
    name = field.name or ""
    if in_enum:
        return Member(name.rpartition("::")[2], None, field.enumval)
    position = getattr(field, "bitpos", None)  # static members and virtual bases have none
    if position is None:
        return Member(name, None, 0)
    return Member(name, field.type, position, field.bitsize, field.is_base_class)


def _has_frame() -> bool:
    """While GDB decides whether to stop at a breakpoint, the thread is still said to be running."""
    try:
        return gdb.selected_frame().is_valid()
    except gdb.error:
        return False


def _is_local(name: str) -> bool:
    """A symbol does not say so itself, once it has been optimized out or made a constant."""
    try:
        block: gdb.Block | None = gdb.selected_frame().block()
    except RuntimeError:  # the frame has no debug information
        return False
    while block is not None and not (block.is_static or block.is_global):
        if any(symbol.name == name for symbol in block):
            return True
        block = block.superblock
    return False


def _blocks_around(block: gdb.Block | None) -> Iterator[gdb.Block]:
    """From that one outward, as far as its function's."""
    while block is not None:
        yield block
        block = None if block.function else block.superblock


@contextlib.contextmanager
def calling_nothing() -> Iterator[None]:
    """While this lasts, GDB refuses whatever would run code in the program."""
    was_allowed = gdb.parameter("may-call-functions")
    # Not gdb.with_parameter, with which GDB 12 would try to set it to "False".
    gdb.execute("set may-call-functions off", to_string=True)
    try:
        yield
    finally:
        if was_allowed:
            gdb.execute("set may-call-functions on", to_string=True)


def _locate_variable(value: gdb.Value) -> tuple[gdb.Type, int | bytes]:
    """GDB would call malloc to give an address to an array that is not in memory.

    Forbidding that for each of a file's thousands of other variables would be slow.
    """
    may_be_array = value.type.strip_typedefs().code in (gdb.TYPE_CODE_ARRAY, *REFERENCES)
    with calling_nothing() if may_be_array else contextlib.nullcontext():
        return locate(value)


class GdbHost(Host[gdb.Type]):
    def __init__(self) -> None:
        self._changes = 0
        self._frame: Any = None
        self._core_paths: dict[int, str] = {}
        for event in (gdb.events.new_objfile, gdb.events.clear_objfiles, gdb.events.exited):
            event.connect(self._note_change)
        self._stop = 0
        events = gdb.events
        for move in (events.cont, events.stop, events.memory_changed, events.inferior_call):
            move.connect(self._end_stop)

    def _end_stop(self, _event: Any) -> None:
        self._stop += 1

    def identify_stop(self) -> int:
        # GDB counts a thread as running, and tells of no stop, while a breakpoint decides on one.
        if any(thread.is_running() for thread in gdb.selected_inferior().threads()):
            raise LoupeError("a thread is running")
        frame = gdb.convenience_variable("trace_frame")
        if frame is not None and int(frame) >= 0:
            raise LoupeError("a tracepoint's snapshot is selected")
        return self._stop

    def _note_change(self, _event: Any) -> None:
        self._changes += 1

    def _core_path(self, connection: int) -> str:
        if connection not in self._core_paths:
            files = gdb.execute("info target", to_string=True)
            found = re.search(r"core dump file:\s*`(.*)',\s*file type", files)
            self._core_paths[connection] = found[1] if found else ""
        return self._core_paths[connection]

    def identify(self) -> tuple[TargetKind, int, int, str]:
        inferior, thread = gdb.selected_inferior(), gdb.selected_thread()
        connection = inferior.connection
        if connection is None or thread is None:
            return TargetKind.NONE, 0, self._changes, ""
        generation = self._changes << 32 | connection.num << 16 | inferior.num
        if connection.type == "core":
            return TargetKind.CORE, inferior.pid, generation, self._core_path(connection.num)
        if thread.is_running() and not _has_frame():
            kind = TargetKind.RUNNING
        elif gdb.current_recording() is not None:  # a replay still calls itself native
            kind = TargetKind.REPLAY
        else:
            kind = TargetKind.PROCESS if connection.type in LOCAL else TargetKind.REMOTE
        return kind, inferior.pid, generation, ""

    def _mappings(self) -> list[tuple[str, ...]]:
        # `info sharedlibrary` gives the start of .text in GDB 13, rather than of the file.
        return MAPPING.findall(gdb.execute("info proc mappings", to_string=True))

    def modules(self) -> list[tuple[int, str]]:
        # With a sysroot, GDB has found a library somewhere other than where it was mapped.
        loaded = [objfile.filename or "" for objfile in gdb.objfiles()]
        by_name = {os.path.basename(path): path for path in loaded if os.path.isabs(path)}
        sysroot = str(gdb.parameter("sysroot") or "")

        def find(path: str) -> str:
            if path in loaded:
                return path
            if sysroot and os.path.isfile(sysroot + path):
                return os.path.abspath(sysroot + path)
            return by_name.get(os.path.basename(path), path)

        return [
            (int(start, 16), find(path))
            for start, _, offset, _, path in self._mappings()
            if int(offset, 16) == 0 and path.startswith("/")
        ]

    def read(self, address: int, size: int) -> bytes:
        return bytes(gdb.selected_inferior().read_memory(address, size))

    def is_readable(self, address: int) -> bool:
        return any(
            int(start, 16) <= address < int(end, 16) and not permissions.startswith("-")
            for start, end, _, permissions, _ in self._mappings()
        )

    def evaluate(self, name: str) -> tuple[gdb.Type, int | bytes]:
        with calling_nothing():
            return locate(gdb.parse_and_eval(name))

    def declaring_module(self, name: str) -> str:
        symbol, is_member = gdb.lookup_symbol(name)
        if symbol is None or is_member or _is_local(name):
            raise LoupeError("no module declares it")
        objfile = symbol.symtab.objfile
        return (objfile.owner or objfile).filename or ""

    def variables(self, level: int, of_file: bool) -> Iterator[Variable]:
        inner = self._frame.block()
        for block in (inner.global_block, inner.static_block) if of_file else _blocks_around(inner):
            for symbol in (each for each in block if each.is_variable or each.is_argument):
                with contextlib.suppress(gdb.error, LoupeError):
                    yield Variable(symbol.name, *_locate_variable(symbol.value(self._frame)))

    def find_type(self, name: str) -> gdb.Type:
        # In a C frame, such as CPython's, a qualified name would not be understood.
        with gdb.with_parameter("language", "c++"):
            return gdb.lookup_type(name)

    def describe(self, native: gdb.Type) -> Description:
        bare, name = peel(native)
        kind = KINDS.get(bare.code, TypeKind.OTHER)
        if bare.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
            kind = TypeKind.SIGNED if bare.is_signed else TypeKind.UNSIGNED
        refers = kind in (TypeKind.POINTER, TypeKind.REFERENCE, TypeKind.ARRAY)
        fields = bare.fields() if kind in (TypeKind.STRUCT, TypeKind.ENUM) else []
        members = [_member(field, kind == TypeKind.ENUM) for field in fields]
        if refers or not name:
            name = str(bare.unqualified())
        target = bare.target() if refers else None
        if kind == TypeKind.ENUM:
            with contextlib.suppress(RuntimeError):  # old debug information does not give it
                target = bare.target()
        return Description(kind, name, bare.sizeof, target, members)

    def is_interrupted(self) -> bool:
        return False  # Ctrl-C raises KeyboardInterrupt as soon as any Python runs

    def write(self, address: int, data: bytes) -> None:
        gdb.selected_inferior().write_memory(address, data)

    def set_trace(self, location: str, on_hit: Callable[[], Hit]) -> int:
        return Trace(location, on_hit).number

    def set_catch(self, title: str, functions: list[str], on_hit: OnCatchHit) -> Catch:
        return GdbCatch(title, functions, on_hit)

    def argument(self, native: gdb.Type, index: int) -> gdb.Type:
        found: Any = native.strip_typedefs().template_argument(index)
        return found.type if isinstance(found, gdb.Value) else found

    def regions(self) -> list[tuple[int, int, bool]]:
        return [
            (int(start, 16), int(end, 16), "w" in permissions)
            for start, end, _, permissions, _ in self._mappings()
            if "r" in permissions
        ]

    def frame(self, level: int) -> tuple[int, int, str]:
        self._frame = self._frame.older() if level else gdb.newest_frame()
        return self._frame.pc(), self.register(level, "sp"), self._frame.name() or ""

    def register(self, level: int, name: str) -> int:
        value = self._frame.read_register(name)
        if value.type.code == gdb.TYPE_CODE_UNION:  # a vector, whose lanes Arm and x86 name apart
            value = value["d"]["u"][0] if name.startswith("v") else value["v2_int64"][0]
        return int(value) % (1 << 64)

    def signal(self) -> tuple[int, int, int]:
        details = gdb.parse_and_eval("$_siginfo")
        address = details["_sifields"]["_sigfault"]["si_addr"]
        return int(details["si_signo"]), int(details["si_code"]), int(address)
