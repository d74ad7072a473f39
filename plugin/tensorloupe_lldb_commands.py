"""Registers the commands and the printers with LLDB."""

from __future__ import annotations

import re
from typing import Any

import lldb
from tensorloupe_binding import notify
from tensorloupe_host import LoupeError
from tensorloupe_lldb_printer import CATEGORY, register_printers, session_in
from tensorloupe_versions import major_version

HERE = "tensorloupe_lldb.commands"  # how LLDB reaches this module
FIRST_WITH_COMPLETION = 17


class Command:
    prefix = ""

    def __init__(self, debugger: lldb.SBDebugger, _namespace: Any) -> None:
        self._help = session_in(lldb.SBExecutionContext()).run(f"help {self.prefix}")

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
            text = session_in(context).run(f"{self.prefix} {line}")
        except (LoupeError, KeyboardInterrupt) as error:
            result.SetError(str(error) or "interrupted")
            return
        finally:
            if self.prefix == "types":
                register_printers(debugger)
        if text:
            result.AppendMessage(text)
        result.SetStatus(lldb.eReturnStatusSuccessFinishResult)


def _add_command(debugger: lldb.SBDebugger, name: str, prefix: str) -> None:
    class_name = "Command_" + re.sub(r"\W", "_", name)
    globals()[class_name] = type(class_name, (Command,), {"prefix": prefix})
    flags = f"--overwrite --class {HERE}.{class_name}"
    if major_version(debugger.GetVersionString()) >= FIRST_WITH_COMPLETION:
        flags += " --completion-type variable-path"
    debugger.HandleCommand(f"command script add {flags} {name}")


def register(debugger: lldb.SBDebugger) -> None:
    try:
        session = session_in(lldb.SBExecutionContext())
    except LoupeError as error:
        notify(f"tensorloupe: {error}")
        return
    register_printers(debugger)
    debugger.GetCategory(CATEGORY).SetEnabled(True)
    # A command that takes its line unsplit cannot complete words, but a container completes the
    # names of its members.
    summary = "Show tensors by reading memory."
    debugger.HandleCommand(f'command container add --overwrite --help "{summary}" tensor')
    for name in session.complete(""):
        _add_command(debugger, f"tensor {name}", name)
    for name, prefix in session.aliases():
        _add_command(debugger, name, prefix)
