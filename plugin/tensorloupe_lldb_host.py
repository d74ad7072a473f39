"""LLDB's answers to the core's questions."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Callable, Iterator

import lldb
from tensorloupe_abi import TargetKind, TypeKind
from tensorloupe_binding import notify
from tensorloupe_host import Catch, Description, Hit, Host, LoupeError, Member, OnCatchHit, Variable
from tensorloupe_lldb_breakpoints import LldbCatch, answer_hits
from tensorloupe_lldb_dumps import dump_path
from tensorloupe_lldb_stops import Witness

KINDS = {
    lldb.eTypeClassEnumeration: TypeKind.ENUM,
    lldb.eTypeClassPointer: TypeKind.POINTER,
    lldb.eTypeClassReference: TypeKind.REFERENCE,
    lldb.eTypeClassArray: TypeKind.ARRAY,
    **dict.fromkeys(
        (lldb.eTypeClassClass, lldb.eTypeClassStruct, lldb.eTypeClassUnion), TypeKind.STRUCT
    ),
}
STOPPED = (lldb.eStateStopped, lldb.eStateCrashed, lldb.eStateSuspended)
RUNNING = (lldb.eStateRunning, lldb.eStateStepping)
# LLDB sizes such an array as one element. It also drops some lengths that GCC has given.
UNKNOWN_LENGTH = re.compile(r"\[\](\[\d+\])*$")
SIGNED_BY_SIZE = {
    1: lldb.eBasicTypeSignedChar,
    2: lldb.eBasicTypeShort,
    4: lldb.eBasicTypeInt,
    8: lldb.eBasicTypeLong,
}
OF_A_WHOLE_FILE = (lldb.eValueTypeVariableGlobal, lldb.eValueTypeVariableStatic)


def peel(native: lldb.SBType) -> tuple[lldb.SBType, str]:
    """A type without its typedefs, and its name, or else the name of the last of them."""
    alias = ""
    while native.IsTypedefType():
        alias, native = native.GetUnqualifiedType().GetName(), native.GetTypedefedType()
    name = native.GetCanonicalType().GetUnqualifiedType().GetName() or ""
    return native, alias if alias and (not name or "(unnamed" in name) else name


def _is_made_pointer(value: lldb.SBValue) -> bool:
    """LLDB gives `&x` the address of `x` as its own."""
    return bool(value.TypeIsPointerType() and value.GetValueType() == lldb.eValueTypeConstResult)


def locate(value: lldb.SBValue) -> tuple[lldb.SBType, int | bytes]:
    """A value's type, and its address or else its bytes."""
    value = value.GetNonSyntheticValue().GetStaticValue()
    native, error = value.GetType(), lldb.SBError()
    if native.IsReferenceType():
        address = value.GetValueAsUnsigned(error)
        if error.Success():
            return peel(native)[0].GetDereferencedType(), address
    elif value.GetLoadAddress() != lldb.LLDB_INVALID_ADDRESS and not _is_made_pointer(value):
        return native, value.GetLoadAddress()
    else:
        data = value.GetData()
        raw = data.GetByteSize() and data.ReadRawData(error, 0, data.GetByteSize())
        if error.Success() and raw and value.GetError().Success():
            return native, raw
    reason = value.GetError().GetCString() or "the value is not available"
    raise LoupeError("optimized out" if "variable not available" in reason else reason)


def _locate_variable(value: lldb.SBValue) -> tuple[lldb.SBType, int | bytes]:
    """A variable that is lost keeps its name from Python's, if the error says "optimized out"."""
    try:
        return locate(value)
    except LoupeError as error:
        if str(error) == "optimized out":
            raise
        raise LoupeError(f"optimized out or unreadable ({error})") from error


def _locate_register(frame: lldb.SBFrame, name: str) -> tuple[lldb.SBType, int | bytes]:
    """LLDB calls every general register unsigned. They get GDB's types, so that sums agree."""
    register = frame.FindRegister(name)
    if not register.IsValid():
        raise LoupeError(f"there is no register or result called ${name} here")
    native, place = locate(register)
    if _kind(native) != TypeKind.UNSIGNED or native.GetByteSize() not in SIGNED_BY_SIZE:
        return native, place
    if register.GetName() in [frame.FindRegister(role).GetName() for role in ("pc", "sp", "fp")]:
        return native.GetBasicType(lldb.eBasicTypeVoid).GetPointerType(), place
    return native.GetBasicType(SIGNED_BY_SIZE[native.GetByteSize()]), place


def _locate_enumerator(frame: lldb.SBFrame, name: str) -> tuple[lldb.SBType, bytes]:
    """LLDB does not count enumerators as variables, so they are sought in the frame's own file."""
    function = frame.GetFunctionName() or ""
    found = {}
    for enum in frame.GetCompileUnit().GetTypes(lldb.eTypeClassEnumeration):
        if enum.IsScopedEnumerationType():
            continue
        scope = "".join(enum.GetName().rpartition("::")[:2])
        for item in enum.GetEnumMembers():
            whole = f"::{scope}{item.GetName()}".replace("(anonymous namespace)::", "")
            left_out = whole[: -len(name)]
            if whole.endswith(f"::{name}") and f"::{function}".startswith(left_out):
                found[item.GetValueAsSigned()] = enum
    if len(found) > 1:
        raise LoupeError(f"several enumerators are called {name}: write its enum too, as E::{name}")
    if not found:
        raise LoupeError(f"there is no variable {name} here")
    number, enum = found.popitem()
    return enum, number.to_bytes(8, "little", signed=True)


def _kind(bare: lldb.SBType) -> TypeKind:
    flags = bare.GetTypeFlags()
    if bare.GetTypeClass() != lldb.eTypeClassBuiltin:
        return KINDS.get(bare.GetTypeClass(), TypeKind.OTHER)
    if bare.GetBasicType() == lldb.eBasicTypeBool:
        return TypeKind.BOOL
    if flags & lldb.eTypeIsInteger:
        return TypeKind.SIGNED if flags & lldb.eTypeIsSigned else TypeKind.UNSIGNED
    return TypeKind.FLOAT if flags & lldb.eTypeIsFloat else TypeKind.OTHER


def _members(bare: lldb.SBType, kind: TypeKind) -> list[Member]:
    if kind == TypeKind.ENUM:
        return [
            Member(item.GetName(), None, item.GetValueAsSigned()) for item in bare.GetEnumMembers()
        ]
    if kind != TypeKind.STRUCT:
        return []
    virtual = {base.GetName() for base in bare.vbases}
    bases = [
        Member(base.GetName(), None, 0)
        if base.GetName() in virtual
        else Member("", base.GetType(), base.GetOffsetInBits(), is_base=True)
        for base in bare.bases
    ]
    return bases + [
        Member(
            item.GetName() or "",
            item.GetType(),
            item.GetOffsetInBits(),
            item.GetBitfieldSizeInBits(),
        )
        for item in bare.fields
    ]


class LldbHost(Host[lldb.SBType]):
    """Answers about `context`, which each command and summary sets before it asks."""

    def __init__(self) -> None:
        self.context = lldb.SBExecutionContext()
        self._witness = Witness()

    def identify_stop(self) -> int:
        return self._witness.stop_number(self.context.GetTarget())

    def identify(self) -> tuple[TargetKind, int, int, str]:
        process = self.context.GetProcess()
        state = process.GetState()
        if state not in STOPPED + RUNNING:
            return TargetKind.NONE, 0, 0, ""
        target = self.context.GetTarget()
        # The executable's address tells an exec from the program before it.
        base = target.GetModuleAtIndex(0).GetObjectFileHeaderAddress().GetLoadAddress(target)
        generation = hash((process.GetUniqueID(), target.GetNumModules(), base)) % (1 << 63)
        plugin = process.GetPluginName()
        if plugin in ("elf-core", "minidump"):
            return TargetKind.CORE, process.GetProcessID(), generation, dump_path(process)
        if state in RUNNING:
            kind = TargetKind.RUNNING
        elif plugin == "gdb-remote":
            kind = TargetKind.PROCESS
        else:  # a trace or a script, whose pid may be that of a process that has moved on
            kind = TargetKind.REMOTE
        return kind, process.GetProcessID(), generation, ""

    def modules(self) -> list[tuple[int, str]]:
        target = self.context.GetTarget()
        found = [
            (
                module.GetObjectFileHeaderAddress().GetLoadAddress(target),
                module.GetFileSpec().fullpath,
            )
            for module in target.modules
        ]
        return [(base, path) for base, path in found if path and base != lldb.LLDB_INVALID_ADDRESS]

    def read(self, address: int, size: int) -> bytes:
        error = lldb.SBError()
        return bytes(self.context.GetProcess().ReadMemory(address, size, error) or b"")

    def is_readable(self, address: int) -> bool:
        region = lldb.SBMemoryRegionInfo()
        found = self.context.GetProcess().GetMemoryRegionInfo(address, region).Success()
        return bool(found and region.IsReadable())

    def evaluate(self, name: str) -> tuple[lldb.SBType, int | bytes]:
        if "(" in name:
            raise LoupeError(
                f"LLDB would map memory into the program to evaluate {name}: "
                'run "expr" on it first, then use the $ result'
            )
        frame = self.context.GetFrame()
        if name.startswith("$"):
            result = frame.FindValue(name, lldb.eValueTypeConstResult)
            return locate(result) if result.IsValid() else _locate_register(frame, name[1:])
        value = self._variable(name)
        return _locate_variable(value) if value.IsValid() else _locate_enumerator(frame, name)

    def _variable(self, name: str) -> lldb.SBValue:
        # For an unknown name, newer releases give a value that has only an error.
        value = self.context.GetFrame().GetValueForVariablePath(name, lldb.eNoDynamicValues)
        if value.GetType().IsValid():
            return value
        return self.context.GetTarget().FindFirstGlobalVariable(name.lstrip(":"))

    def declaring_module(self, name: str) -> str:
        value, target = self._variable(name), self.context.GetTarget()
        if value.GetValueType() not in OF_A_WHOLE_FILE:
            raise LoupeError("no module declares it")
        module = value.GetAddress().GetModule()
        if not module.IsValid():  # a constant may have no address
            modules = (self.context.GetFrame().GetModule(), *target.modules)
            module = next(each for each in modules if each.FindFirstGlobalVariable(target, name))
        return module.GetFileSpec().fullpath or ""

    def variables(self, level: int, of_file: bool) -> Iterator[Variable]:
        wanted = lldb.SBVariablesOptions()
        wanted.SetIncludeArguments(not of_file)
        wanted.SetIncludeLocals(not of_file)
        wanted.SetIncludeStatics(of_file)
        wanted.SetInScopeOnly(True)
        for value in self.context.GetThread().GetFrameAtIndex(level).GetVariables(wanted):
            with contextlib.suppress(LoupeError):
                yield Variable((value.GetName() or "").lstrip(":"), *locate(value))

    def find_type(self, name: str) -> lldb.SBType:
        return self.context.GetTarget().FindFirstType(name)

    def describe(self, native: lldb.SBType) -> Description:
        native, name = peel(native)
        bare = native.GetCanonicalType().GetUnqualifiedType()
        kind = _kind(bare)
        targets = {
            TypeKind.POINTER: native.GetPointeeType,
            TypeKind.REFERENCE: native.GetDereferencedType,
            TypeKind.ARRAY: native.GetArrayElementType,
            TypeKind.ENUM: bare.GetEnumerationIntegerType,
        }
        target = targets[kind]() if kind in targets else None
        members = _members(bare, kind)
        # LLDB gives an incomplete class one byte and no members, so that it can lay out others.
        size = bare.GetByteSize() if members or kind != TypeKind.STRUCT else 0
        if kind == TypeKind.ARRAY and UNKNOWN_LENGTH.search(name):
            size = 0
        return Description(kind, name, size, target, members)

    def is_interrupted(self) -> bool:
        debugger = self.context.GetTarget().GetDebugger()
        if hasattr(debugger, "InterruptRequested"):  # from LLDB 17 on
            return bool(debugger.InterruptRequested())
        return bool(debugger.GetCommandInterpreter().WasInterrupted())

    def write(self, address: int, data: bytes) -> None:
        if self.context.GetProcess().WriteMemory(address, data, lldb.SBError()) != len(data):
            raise LoupeError("a short write")

    def _require_target(self) -> lldb.SBTarget:
        target = self.context.GetTarget()
        if not target.IsValid():
            raise LoupeError('there is no target: run "target create" first')
        return target

    def _select(self, frame: lldb.SBFrame) -> None:
        self.context = lldb.SBExecutionContext(frame)

    def set_trace(self, location: str, on_hit: Callable[[], Hit]) -> int:
        target = self._require_target()
        if line := re.fullmatch(r"(?:(.*[^:]):)?(\d+)", location):
            file = lldb.SBFileSpec(line[1]) if line[1] else self.context.GetFrame().line_entry.file
            trace = target.BreakpointCreateByLocation(file, int(line[2]))
        elif re.fullmatch(r"\*?0x[0-9a-fA-F]+", location):
            trace = target.BreakpointCreateByAddress(int(location.lstrip("*"), 16))
        else:
            trace = target.BreakpointCreateByName(location)
        if not trace.IsValid():
            raise LoupeError(f"{location} is not a function, FILE:LINE or *ADDRESS")
        if trace.GetNumLocations() == 0:
            notify(f"{location} is not loaded yet: the trace is pending")
        answer_hits(trace, self._select, lambda _frame, _location: on_hit())
        return int(trace.GetID())

    def set_catch(self, title: str, functions: list[str], on_hit: OnCatchHit) -> Catch:
        return LldbCatch(self._require_target(), title, functions, self._select, on_hit)

    def argument(self, native: lldb.SBType, index: int) -> lldb.SBType:
        found = native.GetCanonicalType().GetTemplateArgumentType(index)
        if not found.IsValid():
            raise LoupeError("no such argument")
        return found

    def regions(self) -> list[tuple[int, int, bool]]:
        regions, region, found = (
            self.context.GetProcess().GetMemoryRegions(),
            lldb.SBMemoryRegionInfo(),
            [],
        )
        for index in range(regions.GetSize()):
            if regions.GetMemoryRegionAtIndex(index, region) and region.IsReadable():
                span = region.GetRegionBase(), region.GetRegionEnd()
                found.append((*span, region.IsWritable()))
        return found

    def frame(self, level: int) -> tuple[int, int, str]:
        frame = self.context.GetThread().GetFrameAtIndex(level)
        if not frame.IsValid():
            raise LoupeError("no such frame")
        name = frame.GetFunctionName() or ""
        return frame.GetPC(), frame.GetSP(), "" if name.startswith("___lldb_unnamed") else name

    def register(self, level: int, name: str) -> int:
        register = self.context.GetThread().GetFrameAtIndex(level).FindRegister(name)
        if register.GetByteSize() <= 8 and register.IsValid():
            return int(register.unsigned)
        error = lldb.SBError()
        low_word = register.GetData().GetUnsignedInt64(error, 0)
        if not error.Success():
            raise LoupeError("no such register")
        return int(low_word)

    def signal(self) -> tuple[int, int, int]:
        thread = self.context.GetThread()
        details = thread.GetSiginfo()
        if thread.GetStopReason() != lldb.eStopReasonSignal or not details.GetError().Success():
            raise LoupeError("no signal")
        # LLDB 18 follows no expression path into this value.
        number, code, address = (
            functools.reduce(lldb.SBValue.GetChildMemberWithName, path.split("."), details)
            for path in ("si_signo", "si_code", "_sifields._sigfault.si_addr")
        )
        if not address.IsValid():
            raise LoupeError("no address")
        return number.signed, code.signed, address.unsigned
