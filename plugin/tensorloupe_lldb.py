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

del sys.path[0]

__all__ = ["on_trace"]  # LLDB finds it by name, through this module

CATEGORY = "tensorloupe"
NAMED = (
    lldb.eTypeClassClass | lldb.eTypeClassStruct | lldb.eTypeClassUnion | lldb.eTypeClassEnumeration
)
# An IDE's request for a summary looks just like the user's, so the program is recognised instead.
UNDER_IDE = os.path.basename(os.readlink("/proc/self/exe")).startswith(
    ("lldb-dap", "lldb-vscode", "codelldb")
)

# Importing this file again runs it again, in the same namespace.
_loaded: dict[str, Any] = globals().get("_loaded", {})


def _session(context: lldb.SBExecutionContext) -> Session[lldb.SBType]:
    if not _loaded:
        host = LldbHost()
        _loaded.update(session=Session(host), host=host)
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


def summarize(value: lldb.SBValue, _namespace: Any) -> str:
    frame = value.GetFrame()
    session = _session(lldb.SBExecutionContext(frame if frame.IsValid() else value.GetProcess()))
    try:
        return session.format(*locate(value), _is_alone(value))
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
