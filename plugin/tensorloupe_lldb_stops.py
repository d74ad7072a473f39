"""Tells one stop of a process from the next.

LLDB numbers its stops, but gives no sign of a write to memory. It does keep a value's summary until
either has happened. So a value is kept whose summary is a new number each time that it is made.
"""

from __future__ import annotations

import itertools
from typing import Any

import lldb
from tensorloupe_host import LoupeError

HERE = "tensorloupe_lldb.stops"  # how LLDB reaches this module
WITNESS_LENGTH = 37  # of an array that no program is likely to have
_NUMBERS = itertools.count(1)


def summarize_witness(_value: lldb.SBValue, _internal: Any) -> str:
    return str(next(_NUMBERS))


def register_witness(category: lldb.SBTypeCategory) -> None:
    category.AddTypeSummary(
        lldb.SBTypeNameSpecifier(rf"^unsigned __int128 ?\[{WITNESS_LENGTH}\]$", True),
        lldb.SBTypeSummary.CreateWithFunctionName(f"{HERE}.summarize_witness"),
    )


class Witness:
    def __init__(self) -> None:
        self._made_for: tuple[int, int] | None = None
        self._value = lldb.SBValue()

    def stop_number(self, target: lldb.SBTarget) -> int:
        process = target.GetProcess()
        stop = (process.GetUniqueID(), process.GetStopID(True))
        if stop != self._made_for:
            array = target.GetBasicType(lldb.eBasicTypeUnsignedInt128).GetArrayType(WITNESS_LENGTH)
            header = target.GetModuleAtIndex(0).GetObjectFileHeaderAddress()
            self._made_for = stop
            self._value = target.CreateValueFromAddress("witness", header, array)
        summary = self._value.GetSummary() or ""
        if not summary.isdigit():  # the user has turned the printers off
            raise LoupeError("a write to memory would go unnoticed")
        return int(summary)
