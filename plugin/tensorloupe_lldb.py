"""tensorloupe for LLDB: `command script import` this file, as often as you like."""

import importlib
import os
import sys

import lldb


def __lldb_init_module(debugger, _namespace):
    # type: (lldb.SBDebugger, object) -> None
    folder = os.path.dirname(os.path.realpath(__file__))  # this file may be a link
    sys.path.insert(0, folder)
    try:
        versions = importlib.import_module("tensorloupe_versions")
        refusal = versions.why_too_old("LLDB", lldb.SBDebugger.GetVersionString())
        if refusal:
            os.write(2, (refusal + "\n").encode())
            return
        # LLDB finds callbacks by name, starting from this module.
        for part in ("breakpoints", "host", "printer", "stops", "commands"):
            globals()[part] = importlib.import_module("tensorloupe_lldb_" + part)
        globals()["commands"].register(debugger)
    finally:
        sys.path.remove(folder)
