"""Runs inside GDB: saves what the core asks about some expressions, for snapshot.c to replay."""

import contextlib
import json
import sys
from pathlib import Path

import gdb

PAGE = 4096
shim = sys.modules["tensorloupe_gdb_host"]
types, by_text, pages = [], {}, set()
snapshot = {"types": {}, "names": {}, "values": {}, "arguments": {}}


def handle(native):
    if native is None:
        return 0
    candidates = by_text.setdefault(str(native), [])
    found = next((each for each in candidates if types[each - 1] == native), None)
    if found is None:
        types.append(native)
        candidates.append(found := len(types))
    return found


def watch(note):
    original = getattr(shim.GdbHost, note.__name__)

    def method(host, *arguments):
        answer = original(host, *arguments)
        return note(answer, *arguments) or answer

    setattr(shim.GdbHost, note.__name__, method)


@watch
def identify(answer):
    return (shim.TargetKind.REMOTE, *answer[1:])


@watch
def modules(answer):
    snapshot["modules"] = answer


@watch
def read(_, address, size):
    pages.update(range(address // PAGE, (address + size - 1) // PAGE + 1))


@watch
def is_readable(answer, address):
    pages.update([address // PAGE] * answer)


@watch
def evaluate(answer, name):
    if isinstance(answer[1], int):
        snapshot["values"][name] = handle(answer[0]), answer[1]


@watch
def find_type(answer, name):
    snapshot["names"][name] = handle(answer)


@watch
def argument(answer, native, index):
    snapshot["arguments"][f"{handle(native)},{index}"] = handle(answer)


@watch
def describe(answer, native):
    members = [(name, handle(own), *rest) for name, own, *rest in answer.members]
    snapshot["types"][handle(native)] = (*answer[:3], handle(answer.target), members)


def record(path, subjects, prelude):
    """With no subjects given, they are the frame's variables."""
    frame = gdb.selected_frame()
    subjects = subjects or [
        each.name for each in frame.block() if each.is_variable or each.is_argument
    ]
    gdb.execute(f"tensor {prelude}", to_string=True)
    readable = []
    for subject in subjects:
        with contextlib.suppress(gdb.error, shim.LoupeError):
            shim.GdbHost.evaluate(None, subject)  # for the debugger's own print, if it can
        with contextlib.suppress(gdb.error, shim.LoupeError):
            gdb.execute(f"tensor print {subject}", to_string=True)
            readable.append(subject)
            gdb.execute(f"tensor graph {subject} --no-names", to_string=True)
    save(path, readable, prelude)


def record_commands(path, commands):
    """The thread is saved too, with only its innermost frame, and its stack as the only region."""
    frame = gdb.newest_frame()
    sp = int(frame.read_register("sp"))
    (stack,) = [each for each in shim.GdbHost().regions() if each[0] <= sp < each[1]]
    snapshot.update(stack=stack, pc=frame.pc(), registers={})
    pages.update(range(stack[0] // PAGE, stack[1] // PAGE))

    @watch
    def register(answer, level, name):
        if level > 0:
            raise IndexError
        snapshot["registers"][name] = answer

    shim.GdbHost.regions = lambda _: [stack]
    for command in commands:
        gdb.execute(f"tensor {command}", to_string=True)
    save(path, commands, "help")


def save(path, subjects, prelude):
    memory, order = gdb.selected_inferior(), sorted(pages)
    Path(f"{path}.bin").write_bytes(
        b"".join(memory.read_memory(page * PAGE, PAGE) for page in order)
    )
    Path(f"{path}.json").write_text(
        json.dumps({**snapshot, "pages": order, "subjects": subjects, "prelude": prelude})
    )
