"""The nodes that an IDE expands.

A debugger's child must be a value of some type, so each node travels as the bytes of an array that
only this process can have made. Nothing is remembered for a node, so none can leak.
"""

from __future__ import annotations

import json
import os
from typing import Generic, NamedTuple

from tensorloupe_binding import Session
from tensorloupe_host import LoupeError, NativeType

NODE_BYTES, ALL = 2032, 255
MARK = os.urandom(8).hex().encode()


class Node(NamedTuple):
    kind: int  # the hash of the root's type
    place: int | str
    path: str = ""
    text: str = ""
    expands: bool = True


def decode(raw: bytes) -> Node | None:
    return Node(*json.loads(raw[len(MARK) :])) if raw.startswith(MARK) else None


class Tree(Generic[NativeType]):
    def __init__(self, session: Session[NativeType]) -> None:
        self._session = session
        self._types: dict[int, NativeType] = {}

    def root(self, type_name: str, native: NativeType, place: int | bytes) -> Node:
        self._types[hash(type_name)] = native
        return Node(hash(type_name), place if isinstance(place, int) else place.hex())

    def children(self, node: Node, limit: int) -> tuple[int, list[tuple[str, bytes]]]:
        """How many there are, and the name and bytes of each of the first."""
        place = node.place if isinstance(node.place, int) else bytes.fromhex(node.place)
        try:
            answer = json.loads(
                self._session.children(
                    self._types[node.kind], place, bytes.fromhex(node.path), limit
                )
            )
        except (LoupeError, KeyboardInterrupt):
            return 0, []
        found = []
        for position, child in enumerate(answer["children"]):
            fields = *node[:2], f"{node.path}{position:02x}", child["text"], child["expands"]
            found.append((child["name"], (MARK + json.dumps(fields).encode()).ljust(NODE_BYTES)))
        return answer["count"], found
