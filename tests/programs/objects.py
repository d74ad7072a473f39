"""objects.py FOLDER ENDING: holds objects of every kind, says what Python makes of them, and stops.

It needs no PyTorch, so that it runs on every Python. NumPy's arrays stand for tensors.
"""

import collections
import json
import os
import sys
import threading
from pathlib import Path

import numpy as np

folder, ending = Path(sys.argv[1]), sys.argv[2]
Point = collections.namedtuple("Point", "x y")


class Plain:
    shared = 17

    def __init__(self):
        self.first, self.second = 1, "two"

    @property
    def computed(self):
        return 3


class Slotted:
    __slots__ = ("kept", "unset")


class Both(Slotted):
    pass


class Listing(list):
    pass


class Pair(tuple):
    pass


class Text(str):
    pass


def cycle():
    items = [1]
    items.append(items)
    return items


def moved():
    ordered = collections.OrderedDict(a=1, b=2, c=3)
    ordered.move_to_end("a")
    return ordered


def with_holes():
    table = {str(n): n for n in range(300)}
    for n in range(0, 300, 3):
        del table[str(n)]
    return table


def out_of_order():
    """Its keys are shared with the other instances, which set them in another order."""
    instance = Plain.__new__(Plain)
    instance.second, instance.first = "b", "a"
    return vars(instance)


def rotated():
    queue = collections.deque(range(200), maxlen=150)
    queue.rotate(37)
    return queue


shown = [
    *(None, True, False, 0, -1, 255, 2**30, -(2**63), 2**64, -(10**100)),
    *(0.1, -0.0, 1e22, float("inf"), float("nan"), 2j, 1.5 - 2j, complex(-0.0, 3)),
    *("", "plain", "it's", "\"'\\\n\t\x00\x1b", "é\xa0", "中文\u202e", "🙂\ud800", b"\x00'\xff"),
    *((), (1,), (1, "a", (2.5, [None])), [], [[]], cycle(), set(), {1}, frozenset({2})),
    *({}, {"a": 1, 2: [3], (4, 5): None}, with_holes(), out_of_order(), {n: n for n in range(70)}),
    *(moved(), collections.OrderedDict(), collections.defaultdict(list, a=[1])),
    *(rotated(), collections.deque(), Point(1, [2]), ValueError("one"), KeyError(1, 2)),
]
plain, materialized, crowded, both = Plain(), Plain(), Plain(), Both()
vars(materialized)["third"] = 3.5
for n in range(100):
    setattr(crowded, f"at{n}", n)
both.kept, both.loose = "in a slot", "in the dict"
listing, pair, text, point = Listing([4, 5]), Pair((6, 7, 8)), Text("subclass"), Point(9, 10)
listing.note, pair.note, text.note = "of a list", "of a tuple", "of a string"
keyed = {"a": 1, "it's": 2, 3: 4, -5: 6, None: 7, (8, "b"): 9, "é\n": 10, 2.5: 11, plain: 12}
wrapped = collections.UserDict(inside=13)
größe = 14
EXPRESSIONS = [
    *("plain.first", "plain.second", "plain.shared", "Plain.shared", "materialized.third"),
    *("materialized.first", "crowded.at99", "crowded.second", "both.kept", "both.loose"),
    *("listing[-1]", "listing.note", "pair[2]", "pair.note", "text.note", "point.y", "point[0]"),
    *("keyed['a']", 'keyed["it\'s"]', "keyed[3]", "keyed[-5]", "keyed[None]", "keyed[8, 'b']"),
    *(r"keyed['\xe9\n']", "keyed[2.5]", "keyed[plain]", "wrapped['inside']", "größe + 1"),
    *("plain.__dict__['second']", "sys.argv[2]", "listing[plain.first]"),
]


def array(number):
    return np.full(3, number)


def close_over(captured):
    return lambda: captured


def suspend(waiting):
    yield waiting.size


def finish(gone):
    yield gone.size


def fail(unwound):
    raise OSError(2, "No such thing", "a.txt")


# Each array is filled with its own number.
alone = array(1)
plain.field, both.kept_array = array(2), array(3)
nested = {"key": [0, (array(4),)], 7: Point(array(5), 0), "a b": collections.deque([array(6)])}
closure = close_over(array(7))
long = [*range(5000), {"late": array(8)}]
NAMES = {
    1: "alone",
    2: "plain.field",
    3: "both.kept_array",
    4: "nested['key'][1][0]",
    5: "nested[7].x",
    6: "nested['a b'][0]",
    7: "closure.__closure__[0].cell_contents",
    8: "long[5000]['late']",
    9: "local",
    10: "outer::local",
    11: "theirs",
    12: "unwound",
}
suspended, finished = suspend(array(13)), finish(array(14))
next(suspended), list(finished)
HOLDERS = {13: "the variable waiting of the generator suspended"}


def describe(frame):
    """The frame that calls this is described as it will be on the same line."""
    while frame:
        yield [frame.f_code.co_name, frame.f_code.co_filename, frame.f_lineno]
        frame = frame.f_back


def record(frames):
    facts = {
        "release": "{}.{}{}".format(*sys.version_info[:2], "t" * ("t" in sys.abiflags)),
        "shown": [repr(each) for each in shown],
        "expressions": {each: repr(eval(each)) for each in EXPRESSIONS},
        "names": NAMES,
        "holders": HOLDERS,
        "frames": list(frames),
        "thread": worker.native_id,
        "message": str(sys.exc_info()[1]),
    }
    (folder / "facts.json").write_text(json.dumps(facts))
    os.write(1, b"waiting\n")
    return os.abort if ending == "abort" else sys.stdin.read


def innermost(count, *rest, **options):
    local = array(9)  # noqa: F841 (it is looked for)
    deleted = 1
    del deleted
    yield record(describe(sys._getframe()))()


def outer(count):
    local = array(10)

    def use():
        return count, local

    try:
        fail(array(12))
    except OSError:
        # The call of a built-in takes a native frame of its own.
        return list(
            innermost(count + 1, "more", flag=True),
        )


def work(started):
    theirs = array(11)  # noqa: F841
    started.set()
    threading.Event().wait()


started = threading.Event()
worker = threading.Thread(target=work, args=(started,), daemon=True)
worker.start()
started.wait()
outer(40)
