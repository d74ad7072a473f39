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


class CatchUp:
    """A stop hook. A catch that is disabled does not see its functions run as libraries are loaded,
    and LLDB tells no script in time when it is enabled again."""

    def __init__(self, _target: lldb.SBTarget, _given: lldb.SBStructuredData, _: Any) -> None:
        pass

    def handle_stop(self, context: lldb.SBExecutionContext, _stream: lldb.SBStream) -> bool:
        for catch in CATCHES:
            catch.catch_up(context)
        return True


CATCHES: list[LldbCatch] = []


class LldbCatch(Catch):
    def __init__(
        self,
        target: lldb.SBTarget,
        title: str,
        functions: list[str],
        select: Select,
        on_hit: OnCatchHit,
    ) -> None:
        self.target, self._select, self._on_hit = target, select, on_hit
        self._added: set[int] = set()
        self._loaded = self._what_is_loaded()
        given, anywhere = lldb.SBStructuredData(), lldb.SBFileSpecList()
        stream = lldb.SBStream()
        stream.Print(json.dumps({"title": title, "functions": " ".join(functions)}))
        given.SetFromJSON(stream)
        self._listed = target.BreakpointCreateFromScript(
            f"{HERE}.Operators", given, anywhere, anywhere
        )
        self._listed.AddName(re.sub(r"\W+", "_", title))
        self.number = self._listed.GetID()
        answer_hits(self._listed, select, self._answer)
        if not any(other.target == target for other in CATCHES):
            interpreter = target.GetDebugger().GetCommandInterpreter()
            hook = f"target stop-hook add --script-class {HERE}.CatchUp"
            interpreter.HandleCommand(hook, lldb.SBCommandReturnObject())
        CATCHES.append(self)

    def _what_is_loaded(self) -> tuple[int, int]:
        return self.target.GetProcess().GetUniqueID(), self.target.GetNumModules()

    def catch_up(self, context: lldb.SBExecutionContext) -> None:
        is_disabled = self._listed.IsValid() and not self._listed.IsEnabled()
        if is_disabled and context.target == self.target and self._loaded != self._what_is_loaded():
            self._loaded = self._what_is_loaded()
            self._select(context.GetFrame())
            self._on_hit(context.GetThread().GetThreadID(), True)

    def _answer(self, frame: lldb.SBFrame, location: lldb.SBBreakpointLocation) -> Hit:
        return self._on_hit(frame.GetThread().GetThreadID(), location.GetID() not in self._added)

    def add(self, address: int) -> None:
        if not self._listed.FindLocationByAddress(address).IsValid():
            self._listed.AddLocation(self.target.ResolveLoadAddress(address))
        location = self._listed.FindLocationByAddress(address)
        self._added.add(location.GetID())

    def remove(self, address: int) -> None:
        self._listed.FindLocationByAddress(address).SetEnabled(False)
