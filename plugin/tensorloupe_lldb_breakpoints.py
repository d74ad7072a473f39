"""LLDB's breakpoints for `tensor trace` and `tensor catch`."""

from __future__ import annotations

import json
import re
from typing import Any, Callable

import lldb
from tensorloupe_host import Catch, Hit, OnCatchHit

HERE = "tensorloupe_lldb.breakpoints"  # how LLDB reaches this module

Select = Callable[[lldb.SBFrame], None]
OnHit = Callable[[lldb.SBFrame, lldb.SBBreakpointLocation], Hit]
ANSWERED: list[tuple[lldb.SBBreakpoint, Select, OnHit]] = []


def answer_hits(listed: lldb.SBBreakpoint, select: Select, on_hit: OnHit) -> None:
    ANSWERED.append((listed, select, on_hit))
    listed.SetScriptCallbackFunction(f"{HERE}.on_stop")


def on_stop(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, _namespace: Any) -> bool:
    stopped_at = location.GetBreakpoint()
    _, select, on_hit = next(entry for entry in ANSWERED if entry[0] == stopped_at)
    select(frame)
    hit = on_hit(frame, location)
    if hit.text:
        print(hit.text, flush=True)
    if hit.disable:
        stopped_at.SetEnabled(False)
    return hit.stop


class Operators:
    """A resolver, which LLDB shows each module. Only a breakpoint with one can be given places."""

    def __init__(self, listed: lldb.SBBreakpoint, given: lldb.SBStructuredData, _: Any) -> None:
        self._listed = listed
        self._title = given.GetValueForKey("title").GetStringValue(4096)
        self._functions = given.GetValueForKey("functions").GetStringValue(4096).split()

    def __callback__(self, context: lldb.SBSymbolContext) -> None:
        for name in self._functions:
            for found in context.GetModule().FindFunctions(name):
                symbol = found.GetSymbol()
                is_code = symbol.GetType() == lldb.eSymbolTypeCode
                if is_code and symbol.GetName().partition("(")[0] == name:
                    self._listed.AddLocation(symbol.GetStartAddress())

    def get_short_help(self) -> str:
        return str(self._title)


class LldbCatch(Catch):
    def __init__(
        self, target: lldb.SBTarget, title: str, functions: list[str], on_hit: OnCatchHit
    ) -> None:
        self._target, self._on_hit = target, on_hit
        self._added: set[int] = set()
        given, anywhere = lldb.SBStructuredData(), lldb.SBFileSpecList()
        stream = lldb.SBStream()
        stream.Print(json.dumps({"title": title, "functions": " ".join(functions)}))
        given.SetFromJSON(stream)
        self.breakpoint = target.BreakpointCreateFromScript(
            f"{HERE}.Operators", given, anywhere, anywhere
        )
        self.breakpoint.AddName(re.sub(r"\W+", "_", title))
        self.number = self.breakpoint.GetID()

    def on_hit(self, frame: lldb.SBFrame, location: lldb.SBBreakpointLocation) -> Hit:
        return self._on_hit(frame.GetThread().GetThreadID(), location.GetID() not in self._added)

    def add(self, address: int) -> None:
        if not self.breakpoint.FindLocationByAddress(address).IsValid():
            self.breakpoint.AddLocation(self._target.ResolveLoadAddress(address))
        location = self.breakpoint.FindLocationByAddress(address)
        self._added.add(location.GetID())

    def remove(self, address: int) -> None:
        self.breakpoint.FindLocationByAddress(address).SetEnabled(False)
