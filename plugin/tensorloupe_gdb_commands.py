"""Registers the printer and the commands with GDB, once, when it is imported."""

from __future__ import annotations

from typing import Any

import gdb
from tensorloupe_binding import Session
from tensorloupe_gdb_breakpoints import for_terminal
from tensorloupe_gdb_cuda import CudaGdbHost
from tensorloupe_gdb_host import CUDA, GdbHost, calling_nothing, locate
from tensorloupe_gdb_printer import PrinterFinder
from tensorloupe_host import LoupeError


class Command(gdb.Command):
    def __init__(self, finder: PrinterFinder, name: str, prefix: str) -> None:
        self._finder, self._session, self._prefix = finder, finder.session, prefix
        self.__doc__ = self._session.run(f"help {prefix}")
        super().__init__(name, gdb.COMMAND_DATA)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        self._finder.forget_verdicts()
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
        for quote in "'\"":
            if typed.count(quote) % 2:  # GDB closes it, after whatever it is given
                words = [found.rpartition(f"{quote}]")[0] or found for found in words]
        return [] if word is None else [found[len(typed) - len(word) :] for found in words]


class Function(gdb.Function):
    def __init__(self, session: Session[gdb.Type], number: int, name: str, summary: str) -> None:
        self.__doc__ = summary
        self._session, self._number = session, number
        super().__init__(name)

    def invoke(self, *arguments: gdb.Value) -> int | float:
        try:
            with calling_nothing():
                return self._session.call(self._number, [locate(value) for value in arguments])
        except LoupeError as error:
            raise gdb.GdbError(for_terminal(str(error))) from None


def _register() -> None:
    session = Session(CudaGdbHost() if CUDA else GdbHost())
    finder = PrinterFinder(session)
    finder.register()
    for name, prefix in [("tensor", ""), *session.aliases()]:
        Command(finder, name, prefix)
    for number, (name, summary) in enumerate(session.functions()):
        Function(session, number, name, summary)


_register()
