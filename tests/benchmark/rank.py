"""rank.py NUMBER: holds three models of 1 GiB, of which one is unlike other ranks'."""

import os
import sys

import torch


def make_model(dtype, seed):
    torch.manual_seed(seed)
    rows = (4 << 20) // 1024 // dtype.itemsize
    return torch.nn.ParameterList(torch.randn(rows, 1024).to(dtype) for _ in range(256))


same_float32 = make_model(torch.float32, 0)
same_bfloat16 = make_model(torch.bfloat16, 0)
drifted = make_model(torch.bfloat16, 1 + int(sys.argv[1]))
os.write(1, b"waiting\n")
sys.stdin.read()
