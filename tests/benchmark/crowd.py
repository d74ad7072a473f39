"""crowd.py KIND AMOUNT END: holds something that makes a search hard, and then dies or waits.

While it waits, it answers the line `peer` with the seconds that listing its tensors takes from
inside, and `watch` with the longest time for which it was paused before the next line.
"""

import gc
import mmap
import os
import select
import sys
import threading
import time
import warnings

import torch

NO_RESERVE = 0x4000
kind, amount, end = sys.argv[1], int(sys.argv[2]), sys.argv[3]
model = torch.nn.ModuleDict({"fc": torch.nn.Linear(64, 64)})


def work(batch):
    threading.Event().wait()


def list_from_inside():
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    tensors = [each for each in gc.get_objects() if isinstance(each, torch.Tensor)]
    rows = [(t.numel() * t.element_size(), t.shape, t.dtype, t.device) for t in tensors]
    rows.sort(key=lambda row: -row[0])
    return time.perf_counter() - start


def longest_pause():
    longest, last = 0, time.perf_counter()
    while not select.select([sys.stdin], [], [], 0.0005)[0]:
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    sys.stdin.readline()
    return longest


if kind == "tensors":
    held = [torch.ones(2) for _ in range(amount)]
elif kind == "mebibytes":
    held = [torch.randn(amount << 10)]
    held += [held[0].clone() for _ in range(255)]
elif kind == "untouched":
    held = mmap.mmap(-1, amount << 30, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | NO_RESERVE)
elif kind == "threads":
    for _ in range(amount):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
else:
    for _ in range(amount):
        threading.Thread(target=work, args=[torch.ones(3)], daemon=True).start()
if end == "die":
    os.abort()
print("waiting", flush=True)
while line := sys.stdin.readline():
    print(list_from_inside() if line == "peer\n" else longest_pause(), flush=True)
