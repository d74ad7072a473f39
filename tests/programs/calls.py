"""calls.py LIBRARY: calls operators with every sort of argument. LIBRARY is bag.cpp."""

import os
import signal
import sys

import torch
from torch.nn import functional

torch.ops.load_library(sys.argv[1])
a, b, c = (torch.full((2, 2), value) for value in (1.0, 2.0, 3.0))
ids = torch.tensor([1, 0])
os.kill(os.getpid(), signal.SIGTRAP)

torch.addcmul(a, b, c, value=0.25)
torch.ops.aten.addcmul(c, b, a)
torch.cat([a, b, c], 1)
functional.layer_norm(a, (2,), b[0], eps=1e-3)
torch.div(a, b, rounding_mode="floor")
torch.div(a, b, rounding_mode=None, out=torch.empty(0))
a.sum((0, 1), keepdim=True, dtype=torch.float64)
a[:, ids]
a.clamp(max=1.5)
functional.gelu(a, approximate="tanh")
torch.logit(a, 0.125)
torch.full((3, 1), 2j, layout=torch.strided, device="cpu")
torch.roll(a, (1, -1), (0, 1))
a.argmax(1)
torch._foreach_add([a, b], [0.5, 7])
torch._C._nn.upsample_bilinear2d(a[None, None], (3, 5), True, None, 2.5)
weight = torch.ones(1, 1, 1, 1, requires_grad=True)
functional.conv2d(a[None, None], weight, stride=2, dilation=3).backward()
torch.ops.my.bag(a, ids=ids)
torch.ops.my.root.default(c, [4, 5])
os._exit(0)
