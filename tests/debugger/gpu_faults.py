"""Dumps of each kind of fault, and what `tensor kernel` must say of them."""

from gpu_dumps import ASSERT, ILLEGAL_ADDRESS, MISALIGNED_ADDRESS, Dump, Launch
from gpu_runs import LOOK_UP, look_up_parameters

PLACE = {"block": [3, 1, 0], "thread": [61, 0, 0], "thread_count": 3}
ILLEGAL = {"kernel": LOOK_UP, "exception": "Warp Illegal Address", "device": 0}
SIZES = {"grid_size": [8, 4, 2], "block_size": [128, 1, 1]}


def look_up(exception=ILLEGAL_ADDRESS, **changes):
    return Launch("look_up", look_up_parameters(0, 0), exception, (3, 1, 0), 61, **changes)


def dump_of(*launches, **settings):
    return Dump(1, launches=launches, **settings)


FAULTS = {
    **{
        f"driver {release}": (dump_of(look_up(), driver=release), {**ILLEGAL, **PLACE, **SIZES})
        for release in (400, 525, 555, 565, 575, 580, 590, 999)
    },
    "assert": (dump_of(look_up(ASSERT)), {**ILLEGAL, **PLACE, "exception": "Warp Assert"}),
    "trap": (dump_of(look_up(0, is_trapped=True)), {**ILLEGAL, **PLACE, "exception": "Trap"}),
    "among others": (
        dump_of(Launch("spin"), look_up(), Launch("gather", is_trapped=True)),
        {**ILLEGAL, **PLACE, "count": 3},
    ),
    "in a call, on the second GPU": (
        dump_of(
            look_up(0),
            Launch("gather", bytes(24), MISALIGNED_ADDRESS, inside="fetch", device=1),
            devices=2,
        ),
        {
            "kernel": "gather",
            "function": "fetch(float const*, long)",
            "exception": "Warp Misaligned Address",
            "device": 1,
        },
    ),
    "its warp has ended": (dump_of(look_up(has_left="warp")), {**ILLEGAL, **SIZES, "thread": None}),
    "its launch has ended": (
        dump_of(Launch("spin"), look_up(has_left="grid")),
        {**ILLEGAL, "thread": None, "grid_size": None, "parameters": []},
    ),
    "none": (dump_of(look_up(0)), {"kernel": LOOK_UP, "exception": None, **SIZES}),
    "unknown": (dump_of(look_up(99)), {"kernel": LOOK_UP, "exception": "Unknown Exception 99"}),
}
