"""GDB's breakpoints for `tensor trace` and `tensor catch`."""

from __future__ import annotations

import re
from typing import Any, Callable

import gdb
from tensorloupe_host import Catch, Hit, OnCatchHit

STUB = re.compile(r"@plt( \+ \d+)? in section ")


def for_terminal(text: str) -> str:
    charset = gdb.host_charset()
    return text.encode(charset, "backslashreplace").decode(charset)


def _obey(hit: Hit, listed: gdb.Breakpoint) -> bool:
    if hit.text:
        gdb.write(for_terminal(hit.text) + "\n")
    if hit.disable:
        listed.enabled = False
    return hit.stop


class Trace(gdb.Breakpoint):
    def __init__(self, location: str, on_hit: Callable[[], Hit]) -> None:
        super().__init__(location)
        self._on_hit = on_hit
        self._wants_stubs = location.startswith("*") or "@plt" in location
        self._stubs: dict[tuple[int, int], bool] = {}

    def _is_in_stub(self) -> bool:
        """For a function's name, GDB may also stop in each PLT stub that leads to it."""
        pid, pc = gdb.selected_inferior().pid, gdb.selected_frame().pc()
        if (pid, pc) not in self._stubs:
            symbol = gdb.execute(f"info symbol {pc:#x}", to_string=True)
            self._stubs[pid, pc] = bool(STUB.search(symbol))
        return self._stubs[pid, pc]

    def stop(self) -> bool:
        if not self._wants_stubs and self._is_in_stub():
            return False
        return _obey(self._on_hit(), self)


class Place(gdb.Breakpoint):
    """One of a catch's places, which GDB does not list."""

    def __init__(self, location: str, on_stop: Callable[[Place], bool]) -> None:
        super().__init__(location, internal=True)
        self._on_stop = on_stop

    def stop(self) -> bool:
        return self._on_stop(self)


_QUIET_WORK: list[Callable[[], None]] = []


def _quietly(work: Callable[[], None]) -> None:
    """GDB says that it has no such function yet, and only a command's output can be held back."""
    _QUIET_WORK.append(work)
    gdb.execute(f"python __import__('{__name__}')._QUIET_WORK.pop()()", to_string=True)


class GdbCatch(Catch):
    """GDB cannot add a place to a breakpoint. So the one that it lists is at a function that no
    program has, and others that it does not list follow that one's state."""

    def __init__(self, title: str, functions: list[str], on_hit: OnCatchHit) -> None:
        self._on_hit = on_hit
        self._places: dict[int, Place] = {}
        self._retired: list[Place] = []
        self._is_enabled = True
        self._current: Place | None = None
        _quietly(lambda: self._create(title, functions))
        for event, handler in self._handlers():
            event.connect(handler)

    def _handlers(self) -> list[tuple[Any, Callable[[Any], None]]]:
        return [
            (gdb.events.breakpoint_modified, self._note_change),
            (gdb.events.breakpoint_deleted, self._note_deletion),
            (gdb.events.exited, self._forget_process),
            (gdb.events.clear_objfiles, self._forget_process),
        ]

    def _create(self, title: str, functions: list[str]) -> None:
        self._listed = gdb.Breakpoint(function=f"'{title}'")
        self.number = self._listed.number
        self._at_functions = [Place(f"-qualified {name}", self._stop) for name in functions]

    def _stop(self, place: Place) -> bool:
        self._current = place
        hit = self._on_hit(gdb.selected_thread().ptid[1], place in self._at_functions)
        self._current = None
        if hit.stop:
            place.commands = self._listed.commands or ""
        return _obey(hit, self._listed)

    def add(self, address: int) -> None:
        if address not in self._places:
            self._places[address] = Place(f"*{address:#x}", self._stop)
            if not self._is_enabled:
                self._places[address].enabled = False

    def remove(self, address: int) -> None:
        place = self._places.pop(address, None)
        if place is self._current and place:  # GDB is still using it
            place.enabled = False
            self._retired.append(place)
        elif place:
            place.delete()

    def _forget_process(self, _event: Any) -> None:
        """The addresses would mean something else in the next."""
        for place in [*self._places.values(), *self._retired]:
            place.delete()
        self._places, self._retired = {}, []

    def _enable(self, is_enabled: bool) -> None:
        if is_enabled != self._is_enabled:
            self._is_enabled = is_enabled
            for place in self._places.values():
                place.enabled = is_enabled

    def _note_change(self, changed: gdb.Breakpoint) -> None:
        if changed is self._listed:
            self._enable(changed.enabled)

    def _note_deletion(self, deleted: gdb.Breakpoint) -> None:
        """GDB may be going through its list to delete them all, so the others must stay for now."""
        if deleted is self._listed:
            self._enable(False)
            for place in self._at_functions:
                place.enabled = False
            gdb.events.before_prompt.connect(self._end)
            gdb.events.stop.connect(self._end)

    def _end(self, _event: Any = None) -> None:
        gdb.events.before_prompt.disconnect(self._end)
        gdb.events.stop.disconnect(self._end)
        for event, handler in self._handlers():
            event.disconnect(handler)
        self._retired += self._at_functions
        self._forget_process(None)
