"""scanned.py HOLD_LIBRARY FOLDER DTYPE: times PyTorch on 1 GiB of a dtype, then stops beside it."""

import json
import os
import signal
import sys
import timeit
from pathlib import Path

import torch

sys.path.append(str(Path(__file__).parent.parent / "programs"))
from holding import hold

COLUMNS = 1 << 14
torch.set_num_threads(len(os.sched_getaffinity(0)))
dtype = getattr(torch, sys.argv[3])


def gibibyte():
    values = torch.randn(1 << 10, COLUMNS) * (1 if dtype.is_floating_point else 2)
    return values.to(dtype).repeat(64 // dtype.itemsize, 1)


def usable(tensor):
    """PyTorch computes nothing in float8."""
    return tensor.bfloat16() if dtype.is_floating_point and dtype.itemsize == 1 else tensor


def stats():
    u = usable(t) if dtype.is_floating_point else t.float()  # integers have no mean
    return u, u.min(), u.max(), u.mean(), u.std(), u.isnan().any()


def diff():
    left, right = usable(t), usable(other)
    return (~torch.isclose(left, right)).sum(), (left - right).abs().max()


def seconds(work):
    """The best of three runs, or of as many as start within four seconds."""
    times = []
    while len(times) < 3 and sum(times) < 4:
        times.append(timeit.timeit(work, number=1))
    return min(times)


PEERS = {
    "stats --json": stats,
    "stats": lambda: torch.histc(stats()[0].float(), 10),
    "find >": lambda: (usable(t) > 5.5).nonzero(),
    "find nonfinite": lambda: (~usable(t).isfinite()).nonzero(),
    "diff": diff,
}
t, other = gibibyte(), gibibyte()
transposed = t.t()
facts = Path(sys.argv[2], "facts.json")
if not facts.exists():
    facts.write_text(json.dumps({name: seconds(work) for name, work in PEERS.items()}))
hold([t], signal.SIGABRT)
