"""subject.py HOLD_LIBRARY FOLDER MODE: times PyTorch on some tensors, then stops among them."""

import json
import os
import signal
import statistics
import sys
import timeit
from pathlib import Path

import torch

sys.path.append(str(Path(__file__).parent.parent / "programs"))
from holding import hold

SIDE = 1 << 14
torch.set_num_threads(len(os.sched_getaffinity(0)))
tensors = {
    "2x3": torch.randn(2, 3),
    "30x30": torch.randn(30, 30),
    "64x512x512": torch.randn(64, 512, 512),
}
if sys.argv[3] == "live":
    tensors["1 GiB"] = torch.randn(SIDE, SIDE)
    tensors["10 GiB"] = tensors["1 GiB"].repeat(10, 1)


def seconds(work, repeats):
    return statistics.median(timeit.repeat(work, number=1, repeat=repeats))


facts = {name: {"expression": f"tensors[{i}]"} for i, name in enumerate(tensors)}
for name, t in tensors.items():
    if "x" in name:
        facts[name]["seconds"] = seconds(lambda t=t: repr(t), 51)
Path(sys.argv[2], "facts.json").write_text(json.dumps(facts))
hold(list(tensors.values()), signal.SIGABRT)
