"""hoard.py FOLDER MEBIBYTES MODE: holds tensors of many sizes, with freed memory between them.

It records their addresses, and then dies, or waits if MODE is `wait`.
"""

import ctypes
import json
import os
import random
import sys
from pathlib import Path

import torch

SIZES = [100, 20_000, 300_000, 1 << 20, 3_000_000, 12_000_000]
random.seed(0)
torch.ones(8_000_000)  # once this is freed, glibc puts large blocks among the small ones
noise = torch.randn(max(SIZES)).relu()


def make(size):
    kind = random.choice([torch.float32, torch.bfloat16, torch.int64])
    return (noise[:size] * 1e6).to(kind)


hoard, held = [], 0
while held < int(sys.argv[2]) << 20:
    hoard.append(make(random.choice(SIZES)))
    held += hoard[-1].numel() * hoard[-1].element_size()
    if random.random() < 0.1:
        freed = hoard.pop(random.randrange(len(hoard)))
        held -= freed.numel() * freed.element_size()
        del freed

# A long list, some of whose tensors lead to others.
crowd = [torch.ones(2) for _ in range(6000)]
crowd[3000].extra = torch.ones(20_000_000, dtype=torch.uint8)
crowd[4000] = torch.ones(2, requires_grad=True)
crowd[4000].grad = torch.ones(2)
crowd[5000] = torch.ones(21_000_000, dtype=torch.uint8)

# A tensor over memory that it was only given, and that has other tensors' objects in it.
first = min(each._cdata for each in crowd[1000:2000]) & ~4095
intruder = torch.frombuffer((ctypes.c_char * (1 << 16)).from_address(first), dtype=torch.uint8)

everything = [noise, *hoard, *crowd, crowd[3000].extra, crowd[4000].grad, intruder]
facts = {"addresses": [hex(each._cdata) for each in everything], "bytes": held}
Path(sys.argv[1], "hoard.json").write_text(json.dumps(facts))
del everything
if sys.argv[3] != "wait":
    os.abort()
print("waiting", flush=True)
sys.stdin.read()
