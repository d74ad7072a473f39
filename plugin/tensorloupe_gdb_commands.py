"""Registers the printer and the commands with GDB, once, when it is imported."""

from __future__ import annotations

from typing import Any

import gdb
from tensorloupe_abi import PRINTS_POINTERS_TOO, PRINTS_VALUES
from tensorloupe_binding import Session
from tensorloupe_gdb_host import REFERENCES, GdbHost, for_terminal, locate, peel
from tensorloupe_host import LoupeError

SCALARS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT)
NAMED = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION, gdb.TYPE_CODE_ENUM)


class Printer:
    def __init__(self, finder: PrinterFinder, value: gdb.Value) -> None:
        self._finder, self._value = finder, value

    def to_string(self) -> str:
        try:
            native, place = locate(self._value)
        except (gdb.error, LoupeError) as error:
            return f"<{error}>"
        text = self._finder.session.format(native, place, self._finder.is_alone(native, place))
        if native.strip_typedefs().code == gdb.TYPE_CODE_PTR:
            text = f"{self._value.format_string(raw=True, symbols=False)} {text}"
        return for_terminal(text)


class PrinterFinder:
    """GDB calls this for every value that it prints, so the usual answer must be quick."""

    name = "tensorloupe"
    enabled = True

    def __init__(self, session: Session[gdb.Type]) -> None:
        self.session = session
        self._history_seen = gdb.history_count()
        gdb.events.before_prompt.connect(lambda *_: self._catch_up())
        gdb.events.new_objfile.connect(lambda _: self.register())

    def register(self) -> None:
        # The printers of objfiles go before global ones, and libstdc++ has one for optional<T>.
        for objfile in (first for space in gdb.progspaces() for first in space.objfiles()[:1]):
            if self not in objfile.pretty_printers:
                objfile.pretty_printers.append(self)

    def _catch_up(self) -> None:
        self._history_seen = gdb.history_count()

    def is_alone(self, native: gdb.Type, place: int | bytes) -> bool:
        """`print` puts its value in the history, then prints it. Nothing else does."""
        if gdb.history_count() == self._history_seen:
            return False
        self._catch_up()
        try:
            last_type, last_place = locate(gdb.history(0))
        except (gdb.error, LoupeError):
            return False
        return last_place == place and _bare_name(last_type) == _bare_name(native)

    def __call__(self, value: gdb.Value) -> Printer | None:
        native = value.type
        if native.code in SCALARS:
            return None
        native, name = peel(native)
        if native.code in REFERENCES:
            native, name = peel(native.target())
        needed = PRINTS_VALUES
        if native.code == gdb.TYPE_CODE_PTR:
            (native, name), needed = peel(native.target()), PRINTS_POINTERS_TOO
        if native.code in NAMED and name and self.session.prints(name) >= needed:
            return Printer(self, value)
        return None


def _bare_name(native: gdb.Type) -> str:
    return str(native.strip_typedefs().unqualified())


class Command(gdb.Command):
    def __init__(self, session: Session[gdb.Type], name: str, prefix: str) -> None:
        self.__doc__ = session.run(f"help {prefix}")
        self._session, self._prefix = session, prefix
        super().__init__(name, gdb.COMMAND_DATA)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        try:
            text = self._session.run(f"{self._prefix} {argument}")
        except LoupeError as error:
            raise gdb.GdbError(for_terminal(str(error))) from None
        if text:
            gdb.write(for_terminal(text) + "\n")

    def complete(self, text: str, word: str | None) -> Any:
        words = self._session.complete(f"{self._prefix} {text}")
        typed = text.rpartition(" ")[2]
        if not words and not typed.startswith("-"):
            return gdb.COMPLETE_EXPRESSION
        return [] if word is None else [found[len(typed) - len(word) :] for found in words]


class Function(gdb.Function):
    def __init__(self, session: Session[gdb.Type], number: int, name: str, summary: str) -> None:
        self.__doc__ = summary
        self._session, self._number = session, number
        super().__init__(name)

    def invoke(self, *arguments: gdb.Value) -> int | float:
        try:
            return self._session.call(self._number, [locate(value) for value in arguments])
        except LoupeError as error:
            raise gdb.GdbError(for_terminal(str(error))) from None


def _register() -> None:
    session = Session(GdbHost())
    PrinterFinder(session).register()
    for name, prefix in [("tensor", ""), *session.aliases()]:
        Command(session, name, prefix)
    for number, (name, summary) in enumerate(session.functions()):
        Function(session, number, name, summary)


_register()
