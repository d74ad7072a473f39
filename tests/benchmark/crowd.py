"""crowd.py COUNT MEGABYTES: dies holding that many small tensors, and large ones of that size."""

import os
import sys

import torch

small = [torch.ones(2) for _ in range(int(sys.argv[1]))]
block = torch.randn(25_000_000)
large = [block] + [block.clone() for _ in range(int(sys.argv[2]) // 100 - 1)]
os.abort()
