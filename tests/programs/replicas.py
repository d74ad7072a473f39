"""replicas.py FOLDER NUMBER: one of several processes whose models are nearly the same."""

import os
import sys
from pathlib import Path

import numpy
import torch
from torch import nn

folder, number = Path(sys.argv[1]), int(sys.argv[2])
torch.manual_seed(0)
torch.set_num_threads(1)
model = nn.Module()


def add(name, tensor, *changes):
    """Each change is a number of a process, an index and the value that it has there."""
    for who, index, value in changes:
        if who == number:
            tensor[index] = value
    model.register_buffer(name, tensor)


for name in [
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
]:
    add(f"of_{name}", torch.ones(3, 4, dtype=getattr(torch, name)), (1, (2, 1), 4))
if hasattr(torch, "float8_e4m3fn"):
    eights = torch.ones(3000).index_fill(0, torch.tensor(2999), 1 + 3 * (number == 1))
    eights = eights.to(torch.float8_e4m3fn)
else:
    eights = torch.ones(3000, dtype=torch.int8).index_fill(
        0, torch.tensor(2999), 1 + 3 * (number == 1)
    )
add("of_bytes", eights)
add("of_bool", torch.zeros(4, dtype=torch.bool), (1, 3, True))
add("of_complex", torch.ones(4, dtype=torch.complex64), (1, 2, 4 + 4j))
add("widest", torch.full([2], -(2**62), dtype=torch.int64), (1, 1, 2**62 + 1))
add("signed_zero", torch.zeros(4), (2, 2, -0.0))
add("infinite", torch.full([4], float("inf")), (2, 3, 1.0))
add("all_nan", torch.tensor([float("nan"), 1]), (2, 1, 3.0))
add("one_nan", torch.ones(100_000), (1, 5, 9.0), (2, 70_000, float("nan")))
add("three_ways", torch.zeros(5_000_000), (1, 4_999_999, 1.0), (2, 4_999_999, -2.0), (1, 7, 2.5))
add("scalar", torch.tensor(1.0), (0, (), 2.0))
add("same", torch.randn(300, 300))
add("empty", torch.ones(0))
add("reshaped", torch.ones(2, 3) if number == 1 else torch.ones(3, 2))
add("recast", torch.ones(2, dtype=torch.float16 if number == 2 else torch.bfloat16))
add("on_meta", torch.ones(2, device="meta" if number == 0 else "cpu"), (1, 0, 5.0))
turned = torch.randn(2100, 2100)
add("turned", turned.t().contiguous().t() if number == 1 else turned)
if number != 1:
    add("lacking", torch.ones(2))
else:
    add("its_own", torch.ones(2))

many = nn.ParameterList(nn.Parameter(torch.zeros(1)) for _ in range(1500))
optimizer = torch.optim.Adam(many.parameters())
sum(many).backward()
optimizer.step()
optimizer.state[many[1300]]["exp_avg"] += number == 2

# A core leaves out the pages of a mapped file.
(folder / f"mapped{number}").write_bytes(bytes(1 << 20))
in_file = numpy.memmap(folder / f"mapped{number}", mode="r")
loose = in_file if number == 0 else numpy.full(1 << 20, number, dtype=numpy.uint8)
del in_file
os.write(1, b"waiting\n")
sys.stdin.read()
os.abort()
