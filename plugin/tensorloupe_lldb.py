"""tensorloupe for LLDB: `command script import` this file, as often as you like."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

import lldb

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))  # this file may be a link
from tensorloupe_abi import PRINTS_POINTERS_TOO, PRINTS_VALUES
from tensorloupe_binding import Session, notify
from tensorloupe_host import LoupeError
from tensorloupe_lldb_host import LldbHost, locate, on_trace, peel
from tensorloupe_tree import ALL, NODE_BYTES, Node, Tree, decode

del sys.path[0]

__all__ = ["on_trace"]  # LLDB finds it by name, through this module

CATEGORY = "tensorloupe"
CARRIER = f"unsigned __int128[{NODE_BYTES // 16}]"
NAMED = (
    lldb.eTypeClassClass | lldb.eTypeClassStruct | lldb.eTypeClassUnion | lldb.eTypeClassEnumeration
)
# An IDE's request for a summary looks just like the user's, so the program is recognised instead.
UNDER_IDE = os.path.basename(os.readlink("/proc/self/exe")).startswith(
    ("lldb-dap", "lldb-vscode", "codelldb", "LLDBFrontend")
)

# Importing this file again runs it again, in the same namespace.
_loaded: dict[str, Any] = globals().get("_loaded", {})


def _session(context: lldb.SBExecutionContext) -> Session[lldb.SBType]:
    if not _loaded:
        host = LldbHost()
        created = Session(host)
        _loaded.update(session=created, host=host, tree=Tree(created))
    _loaded["host"].context = context
    session: Session[lldb.SBType] = _loaded["session"]
    return session


def _is_alone(value: lldb.SBValue) -> bool:
    """Whether it is a whole variable or an expression's result, and not in a backtrace."""
    name = value.GetName() or ""
    if UNDER_IDE or value.path.lstrip(":") != name.lstrip(":"):
        return False
    if value.GetValueType() != lldb.eValueTypeVariableArgument:
        return True
    # A backtrace makes fresh values of the arguments.
    own = value.GetFrame().FindVariable(name, lldb.eNoDynamicValues)
    return bool(own.GetID() == value.GetNonSyntheticValue().GetStaticValue().GetID())


def _session_at(value: lldb.SBValue) -> Session[lldb.SBType]:
    frame = value.GetFrame()
    return _session(lldb.SBExecutionContext(frame if frame.IsValid() else value.GetProcess()))


def _node_in(value: lldb.SBValue) -> Node | None:
    data = value.GetNonSyntheticValue().GetData()
    return decode(data.ReadRawData(lldb.SBError(), 0, NODE_BYTES) or b"")


def summarize_node(value: lldb.SBValue, _namespace: Any) -> str:
    node = _node_in(value)
    return node.text if node else ""


class Children:
    """LLDB's provider of synthetic children, for a printed value or a node below one."""

    def __init__(self, value: lldb.SBValue, _namespace: Any) -> None:
        self._value = value
        self._found: list[tuple[str, bytes]] = []

    def _ask(self, limit: int) -> int:
        _session_at(self._value)
        try:
            if self._value.GetTypeName() == CARRIER:
                node = _node_in(self._value)
            else:
                native, place = locate(self._value)
                node = _loaded["tree"].root(native.GetName(), native, place)
        except LoupeError:
            return 0
        count, self._found = (
            _loaded["tree"].children(node, limit) if node and node.expands else (0, [])
        )
        return int(count)

    def update(self) -> bool:
        self._found = []
        return False

    def num_children(self) -> int:
        return self._ask(0)

    def has_children(self) -> bool:
        return self.num_children() > 0

    def get_child_index(self, name: str) -> int:
        self._ask(ALL)
        return next((i for i, (own, _) in enumerate(self._found) if own == name), -1)

    def get_child_at_index(self, index: int) -> lldb.SBValue | None:
        if index >= len(self._found):
            self._ask(ALL if index else 1)  # lldb-dap looks at the first child of every variable
        if index >= len(self._found):
            return None
        (name, raw), data, target = self._found[index], lldb.SBData(), self._value.GetTarget()
        data.SetDataWithOwnership(lldb.SBError(), raw, lldb.eByteOrderLittle, 8)
        carrier = target.GetBasicType(lldb.eBasicTypeUnsignedInt128).GetArrayType(NODE_BYTES // 16)
        return self._value.CreateValueFromData(name, data, carrier)


def summarize(value: lldb.SBValue, _namespace: Any) -> str:
    try:
        return _session_at(value).format(*locate(value), _is_alone(value))
    except LoupeError as error:
        return f"<{error}>"
    except KeyboardInterrupt:
        return "<interrupted>"


def _prints(native: lldb.SBType) -> int:
    is_named = native.GetCanonicalType().GetTypeClass() & NAMED
    return int(_loaded["session"].prints(peel(native)[1])) if is_named else 0


def matches_values(native: lldb.SBType, _namespace: Any) -> bool:
    return _prints(native) == PRINTS_VALUES


def matches_pointers_too(native: lldb.SBType, _namespace: Any) -> bool:
    return _prints(native) == PRINTS_POINTERS_TOO


def _register_summaries(debugger: lldb.SBDebugger) -> None:
    """Doing so again makes LLDB forget which types it has found to match."""
    category = debugger.CreateCategory(CATEGORY)
    always = lldb.eTypeOptionCascade | lldb.eTypeOptionHideChildren
    no_pointers = lldb.eTypeOptionSkipPointers | lldb.eTypeOptionHideValue
    for matches, flags in ((matches_values, no_pointers), (matches_pointers_too, 0)):
        types = lldb.SBTypeNameSpecifier(
            f"{__name__}.{matches.__name__}", lldb.eFormatterMatchCallback
        )
        summary = lldb.SBTypeSummary.CreateWithFunctionName(f"{__name__}.summarize", always | flags)
        category.AddTypeSummary(types, summary)
        if UNDER_IDE:
            options = lldb.eTypeOptionCascade | flags & lldb.eTypeOptionSkipPointers
            category.AddTypeSynthetic(
                types, lldb.SBTypeSynthetic.CreateWithClassName(f"{__name__}.Children", options)
            )
    if UNDER_IDE:
        nodes = lldb.SBTypeNameSpecifier(CARRIER)
        category.AddTypeSummary(
            nodes, lldb.SBTypeSummary.CreateWithFunctionName(f"{__name__}.summarize_node", always)
        )
        category.AddTypeSynthetic(
            nodes, lldb.SBTypeSynthetic.CreateWithClassName(f"{__name__}.Children")
        )


class Command:
    prefix = ""

    def __init__(self, debugger: lldb.SBDebugger, _namespace: Any) -> None:
        self._help = _session(lldb.SBExecutionContext()).run(f"help {self.prefix}")

    def get_short_help(self) -> str:
        return self._help.split("\n")[2]

    def get_long_help(self) -> str:
        return self._help

    def __call__(
        self,
        debugger: lldb.SBDebugger,
        line: str,
        context: lldb.SBExecutionContext,
        result: lldb.SBCommandReturnObject,
    ) -> None:
        try:
            text = _session(context).run(f"{self.prefix} {line}")
        except (LoupeError, KeyboardInterrupt) as error:
            result.SetError(str(error) or "interrupted")
            return
        finally:
            if self.prefix == "types":
                _register_summaries(debugger)
        if text:
            result.AppendMessage(text)
        result.SetStatus(lldb.eReturnStatusSuccessFinishResult)


def _add_command(debugger: lldb.SBDebugger, name: str, prefix: str) -> None:
    class_name = "Command_" + re.sub(r"\W", "_", name)
    globals()[class_name] = type(class_name, (Command,), {"prefix": prefix})
    flags = f"--overwrite --completion-type variable-path --class {__name__}.{class_name}"
    debugger.HandleCommand(f"command script add {flags} {name}")


def __lldb_init_module(debugger: lldb.SBDebugger, _namespace: Any) -> None:
    try:
        session = _session(lldb.SBExecutionContext())
    except LoupeError as error:
        notify(f"tensorloupe: {error}")
        return
    _register_summaries(debugger)
    debugger.GetCategory(CATEGORY).SetEnabled(True)
    # A command that takes its line unsplit cannot complete words, but a container completes the
    # names of its members.
    summary = "Show tensors by reading memory."
    debugger.HandleCommand(f'command container add --overwrite --help "{summary}" tensor')
    for name in session.complete(""):
        _add_command(debugger, f"tensor {name}", name)
    for name, prefix in session.aliases():
        _add_command(debugger, name, prefix)
