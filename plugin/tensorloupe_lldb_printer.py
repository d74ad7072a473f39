"""LLDB's summaries, and the children for an IDE."""

from __future__ import annotations

import functools
import json
import os
import re
from typing import Any, Iterator

import lldb
from tensorloupe_abi import PRINTS_POINTERS_TOO, PRINTS_VALUES
from tensorloupe_binding import Session
from tensorloupe_host import LoupeError
from tensorloupe_lldb_host import LldbHost, locate, peel
from tensorloupe_lldb_stops import register_witness
from tensorloupe_tree import ALL, NODE_BYTES, Node, Tree, decode

HERE = "tensorloupe_lldb.printer"  # how LLDB reaches this module
CATEGORY = "tensorloupe"
CARRIER = f"unsigned __int128[{NODE_BYTES // 16}]"
NAMED = (
    lldb.eTypeClassClass | lldb.eTypeClassStruct | lldb.eTypeClassUnion | lldb.eTypeClassEnumeration
)
# An IDE's request for a summary looks just like the user's, so the program is recognised instead.
UNDER_IDE = os.path.basename(os.readlink("/proc/self/exe")).startswith(
    ("lldb-dap", "lldb-vscode", "codelldb", "LLDBFrontend")
)

ASKS_FOR_MATCHES = hasattr(lldb, "eFormatterMatchCallback")
_HOST = LldbHost()


@functools.lru_cache(maxsize=None)
def _session() -> Session[lldb.SBType]:
    return Session(_HOST)


@functools.lru_cache(maxsize=None)
def _tree() -> Tree[lldb.SBType]:
    return Tree(_session())


def session_in(context: lldb.SBExecutionContext) -> Session[lldb.SBType]:
    """The one session, now looking at `context`."""
    _HOST.context = context
    return _session()


def _is_alone(value: lldb.SBValue) -> bool:
    """Whether it is a whole variable or an expression's result, and not in a backtrace."""
    name = value.GetName() or ""
    if UNDER_IDE or value.path.lstrip(":") != name.lstrip(":"):
        return False
    if value.GetValueType() != lldb.eValueTypeVariableArgument:
        return True
    # A backtrace makes fresh values of the arguments.
    own = value.GetFrame().FindVariable(name, lldb.eNoDynamicValues).GetNonSyntheticValue()
    return bool(own.GetID() == value.GetNonSyntheticValue().GetStaticValue().GetID())


def _session_at(value: lldb.SBValue) -> Session[lldb.SBType]:
    frame = value.GetFrame()
    return session_in(lldb.SBExecutionContext(frame if frame.IsValid() else value.GetProcess()))


def _node_in(value: lldb.SBValue) -> Node | None:
    data = value.GetNonSyntheticValue().GetData()
    return decode(data.ReadRawData(lldb.SBError(), 0, NODE_BYTES) or b"")


def summarize_node(value: lldb.SBValue, _namespace: Any) -> str:
    node = _node_in(value)
    return node.text if node else ""


class Children:
    """LLDB's provider of synthetic children, for a printed value or a node below one."""

    def __init__(self, value: lldb.SBValue, _namespace: Any) -> None:
        self._value = value
        self._found: list[tuple[str, bytes]] = []

    def _ask(self, limit: int) -> int:
        _session_at(self._value)
        try:
            if self._value.GetTypeName() == CARRIER:
                node = _node_in(self._value)
            else:
                native, place = locate(self._value)
                node = _tree().root(native.GetName(), native, place)
        except LoupeError:
            return 0
        count, self._found = _tree().children(node, limit) if node and node.expands else (0, [])
        return int(count)

    def update(self) -> bool:
        self._found = []
        return False

    def num_children(self) -> int:
        return self._ask(0)

    def has_children(self) -> bool:
        return self.num_children() > 0

    def get_child_index(self, name: str) -> int:
        self._ask(ALL)
        return next((i for i, (own, _) in enumerate(self._found) if own == name), -1)

    def get_child_at_index(self, index: int) -> lldb.SBValue | None:
        if index >= len(self._found):
            self._ask(ALL if index else 1)  # lldb-dap looks at the first child of every variable
        if index >= len(self._found):
            return None
        (name, raw), data, target = self._found[index], lldb.SBData(), self._value.GetTarget()
        data.SetDataWithOwnership(lldb.SBError(), raw, lldb.eByteOrderLittle, 8)
        carrier = target.GetBasicType(lldb.eBasicTypeUnsignedInt128).GetArrayType(NODE_BYTES // 16)
        return self._value.CreateValueFromData(name, data, carrier)


class NoChildren:
    """LLDB 14 lists a reference's members even when its summary says to hide them."""

    def __init__(self, _value: lldb.SBValue, _namespace: Any) -> None:
        pass

    def num_children(self) -> int:
        return 0

    def has_children(self) -> bool:
        return False


def _is_ours(value: lldb.SBValue) -> bool:
    """A regular expression also matches some types that have no printer."""
    native = peel(value.GetType())[0]
    if native.IsPointerType() or native.IsReferenceType():
        native = native.GetPointeeType() if native.IsPointerType() else native.GetDereferencedType()
    return bool(_prints(native))


def summarize(value: lldb.SBValue, _namespace: Any) -> str:
    if not ASKS_FOR_MATCHES and not _is_ours(value):  # its members are hidden, so list them
        members = value.GetNonSyntheticValue()
        return "{" + ", ".join(" ".join(str(member).split()) for member in members) + "}"
    try:
        return _session_at(value).format(*locate(value), _is_alone(value))
    except LoupeError as error:
        return f"<{error}>"
    except KeyboardInterrupt:
        return "<interrupted>"


def _plain_bases(native: lldb.SBType) -> Iterator[str]:
    """The bases that a class adds nothing to, as a module's holder does."""
    while native.GetNumberOfDirectBaseClasses() == 1 and native.GetNumberOfFields() == 0:
        native = native.GetDirectBaseClassAtIndex(0).GetType().GetCanonicalType()
        yield peel(native)[1]


def _prints(native: lldb.SBType) -> int:
    canonical = native.GetCanonicalType()
    if not canonical.GetTypeClass() & NAMED:
        return 0
    return _session().prints(peel(native)[1], _plain_bases(canonical))


def matches_values(native: lldb.SBType, _namespace: Any) -> bool:
    return _prints(native) == PRINTS_VALUES


def matches_pointers_too(native: lldb.SBType, _namespace: Any) -> bool:
    return _prints(native) == PRINTS_POINTERS_TOO


def _types_by_callback() -> list[tuple[lldb.SBTypeNameSpecifier, int]]:
    return [
        (lldb.SBTypeNameSpecifier(f"{HERE}.{matches.__name__}", lldb.eFormatterMatchCallback), what)
        for matches, what in (
            (matches_values, PRINTS_VALUES),
            (matches_pointers_too, PRINTS_POINTERS_TOO),
        )
    ]


def _expression_for(glob: str) -> str:
    """Allows for the spaces, qualifiers and suffixes that LLDB writes and a glob leaves out."""
    expression = "^(const )?(\\(anonymous namespace\\)::)?"
    for piece in re.findall(r"\[[^]]+\]|\d+|.", glob.replace("{number}", "*")):
        if piece in ("*", "?"):
            expression += {"*": ".*", "?": "."}[piece]
        elif piece in ("<", ","):
            expression += f"{piece} ?(const )?(\\(anonymous namespace\\)::)?"
        elif piece == ">" or piece.startswith("["):
            expression += " ?" + piece.replace("[!", "[^")
        elif piece.isdigit():
            expression += f"{piece}[uUlL]*"
        else:
            expression += f"[{piece}]" if piece in ".+(){}|$" else piece
    return expression + "$"


def _types_by_pattern() -> list[tuple[lldb.SBTypeNameSpecifier, int]]:
    """Before 16, LLDB takes only regular expressions, so it is told the types known now."""
    scopes = {"values": PRINTS_VALUES, "pointers": PRINTS_POINTERS_TOO}
    return [
        (lldb.SBTypeNameSpecifier(_expression_for(each["match"]), True), scopes[each["scope"]])
        for each in json.loads(_session().run("types --json"))["types"]
        if each["enabled"] and each["scope"] in scopes
    ]


def register_printers(debugger: lldb.SBDebugger) -> None:
    """Doing so again makes LLDB forget which types it has found to match."""
    if not ASKS_FOR_MATCHES:
        debugger.HandleCommand(f"type summary clear {CATEGORY}")
        debugger.HandleCommand(f"type synthetic clear {CATEGORY}")
    category = debugger.CreateCategory(CATEGORY)
    register_witness(category)
    always = lldb.eTypeOptionCascade | lldb.eTypeOptionHideChildren
    no_pointers = lldb.eTypeOptionSkipPointers | lldb.eTypeOptionHideValue
    for types, what in _types_by_callback() if ASKS_FOR_MATCHES else _types_by_pattern():
        flags = no_pointers if what == PRINTS_VALUES else 0
        summary = lldb.SBTypeSummary.CreateWithFunctionName(f"{HERE}.summarize", always | flags)
        category.AddTypeSummary(types, summary)
        if UNDER_IDE:
            options = lldb.eTypeOptionCascade | flags & lldb.eTypeOptionSkipPointers
            category.AddTypeSynthetic(
                types, lldb.SBTypeSynthetic.CreateWithClassName(f"{HERE}.Children", options)
            )
        elif not ASKS_FOR_MATCHES:
            options = lldb.eTypeOptionCascade | lldb.eTypeOptionSkipPointers
            category.AddTypeSynthetic(
                types, lldb.SBTypeSynthetic.CreateWithClassName(f"{HERE}.NoChildren", options)
            )
    if UNDER_IDE:
        nodes = lldb.SBTypeNameSpecifier(CARRIER)
        category.AddTypeSummary(
            nodes, lldb.SBTypeSummary.CreateWithFunctionName(f"{HERE}.summarize_node", always)
        )
        category.AddTypeSynthetic(
            nodes, lldb.SBTypeSynthetic.CreateWithClassName(f"{HERE}.Children")
        )
