"""GDB's printer: the text for `print`, and the children for an IDE."""

from __future__ import annotations

import sys
from typing import Any, Iterator

import gdb
from tensorloupe_abi import PRINTS_POINTERS_TOO, PRINTS_VALUES
from tensorloupe_binding import Session
from tensorloupe_gdb_breakpoints import for_terminal
from tensorloupe_gdb_host import REFERENCES, locate
from tensorloupe_host import LoupeError
from tensorloupe_tree import ALL, NODE_BYTES, Node, Tree, decode

SCALARS = {gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT}
NAMED = {gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION, gdb.TYPE_CODE_ENUM}
SEEN_THROUGH = {gdb.TYPE_CODE_TYPEDEF, *REFERENCES}
POINTER, ARRAY = gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_ARRAY


class Printer:
    """GDB makes one for each use of a value.

    `print` would list any children, and GDB 13's MI would show {...} in place of the text. So
    `children` exists only when an IDE is about to expand it, which the order of the questions
    tells: `print` starts with the hint, and MI asks for the text, the children, then the text.
    """

    def __init__(self, finder: PrinterFinder, value: gdb.Value, node: Node | None = None) -> None:
        self._finder, self._value, self._node = finder, value, node
        self._asked: list[str] = []

    def display_hint(self) -> None:
        self._asked.append("hint")

    def to_string(self) -> str:
        self._asked.append("text")
        if self._node:
            return for_terminal(self._node.text)
        try:
            native, place = locate(self._value)
        except (gdb.error, LoupeError) as error:
            return f"<{error}>"
        is_alone = self._asked[0] == "hint" and self._finder.is_alone(native, place)
        text = self._finder.session.format(native, place, is_alone)
        if native.strip_typedefs().code == gdb.TYPE_CODE_PTR:
            text = f"{self._value.format_string(raw=True, symbols=False)} {text}"
        return for_terminal(text)

    def __getattr__(self, name: str) -> Any:
        if name != "children" or self._asked[:1] == ["hint"]:
            raise AttributeError(name)
        if "gdb.dap" in sys.modules:
            is_due = any(self._each_child())
        else:
            is_due = bool(self._asked) and "children" not in self._asked
        if not is_due:
            raise AttributeError(name)
        return self._children

    def _children(self) -> Iterator[tuple[str, gdb.Value]]:
        self._asked.append("children")
        return self._each_child()

    def _each_child(self) -> Iterator[tuple[str, gdb.Value]]:
        """MI takes one child to learn that there are any, so the others wait until it goes on."""
        node = self._node
        if node is None:
            try:
                native, place = locate(self._value)
            except (gdb.error, LoupeError):
                return
            node = self._finder.tree.root(str(native), native, place)
        carrier = gdb.Value("text").type.target().array(NODE_BYTES - 1)
        for first, limit in ((0, 1), (1, ALL)) if node.expands else ():
            for name, raw in self._finder.tree.children(node, limit)[1][first:]:
                yield name, gdb.Value(raw, carrier)


class PrinterFinder:
    """GDB calls this for every value that it prints, so the usual answer must be quick."""

    name = "tensorloupe"
    enabled = True

    def __init__(self, session: Session[gdb.Type]) -> None:
        self.session, self.tree = session, Tree(session)
        self._history_seen = gdb.history_count()
        self._verdicts: dict[str, int] = {}
        gdb.events.before_prompt.connect(lambda *_: self._catch_up())
        for event in (gdb.events.before_prompt, gdb.events.stop):
            event.connect(lambda *_: self.forget_verdicts())
        gdb.events.new_objfile.connect(lambda _: self.register())

    def register(self) -> None:
        # The printers of objfiles go before global ones, and libstdc++ has one for optional<T>.
        for objfile in (first for space in gdb.progspaces() for first in space.objfiles()[:1]):
            if self not in objfile.pretty_printers:
                objfile.pretty_printers.append(self)

    def forget_verdicts(self) -> None:
        """A command may have loaded types, or changed to a folder that has its own."""
        self._verdicts.clear()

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
        code = native.code
        if code in SCALARS:
            return None
        needed, alias = PRINTS_VALUES, None
        while code not in NAMED:
            if code == POINTER and needed == PRINTS_VALUES:
                needed, alias = PRINTS_POINTERS_TOO, None
            elif code in SEEN_THROUGH:
                alias = native.name
            elif code == ARRAY and needed == PRINTS_VALUES and native.sizeof == NODE_BYTES:
                node = _node_in(value)
                return Printer(self, value, node) if node else None
            else:
                return None
            native = native.target()
            code = native.code
        name = native.name or alias or ""
        try:
            verdict = self._verdicts[name]
        except KeyError:
            verdict = self._verdicts[name] = self.session.prints(name, _plain_bases(native))
        return Printer(self, value) if verdict >= needed else None


def _plain_bases(native: gdb.Type) -> Iterator[str]:
    """The bases that a class adds nothing to, as a module's holder does."""
    while native.code == gdb.TYPE_CODE_STRUCT:
        fields = native.fields()
        if len(fields) != 1 or not fields[0].is_base_class or fields[0].type is None:
            return
        native = fields[0].type.strip_typedefs()
        yield native.name or ""


def _bare_name(native: gdb.Type) -> str:
    return str(native.strip_typedefs().unqualified())


def _node_in(value: gdb.Value) -> Node | None:
    """Never ask for such an array's address: GDB would call malloc to give it one."""
    try:
        return decode(value.string("latin-1", length=NODE_BYTES).encode("latin-1"))
    except gdb.error:  # an array of the program's own
        return None
