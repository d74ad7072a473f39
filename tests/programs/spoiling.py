"""spoiling.py LIBRARY: does what must raise no alarm, and then makes NaNs and infinities.

It stops itself between the parts. With `wait` after LIBRARY, it first waits for a line.
"""

import os
import signal
import sys
import threading

import torch
from torch import nn
from torch.nn import functional


def pause():
    os.kill(os.getpid(), signal.SIGTRAP)


def with_garbage(*shape):
    """Memory that `empty` gives is likely to be what has just been freed."""
    torch.full(shape, torch.nan)
    return torch.empty(shape)


def harmless():
    room = with_garbage(64)
    room[:8].view(2, 4).t().fill_(1)
    room.resize_(128).copy_(torch.ones(128))
    torch.add(torch.ones(64), 1, out=with_garbage(64))
    with_garbage(64).normal_()
    scores = torch.randn(4, 4, requires_grad=True)
    future = torch.ones(4, 4, dtype=torch.bool).triu(1)
    scores.masked_fill(future, -torch.inf).softmax(-1).sum().backward()
    (scores + torch.full((4, 4), -torch.inf).triu(1)).softmax(-1)
    lowest = torch.finfo(torch.float32).min
    torch.full((4,), lowest) + torch.full((4,), lowest)
    functional.normalize(torch.zeros(2, 3, requires_grad=True)).sum().backward()
    layer = nn.TransformerEncoderLayer(8, 2, 16)
    optimizer = torch.optim.Adam(layer.parameters())
    mask = nn.Transformer.generate_square_subsequent_mask(3)
    functional.cross_entropy(layer(torch.randn(3, 1, 8), mask)[:, 0], torch.arange(3)).backward()
    optimizer.step()


def fails_inside():
    try:
        torch.ones(2, 3).mm(torch.ones(4, 5))
    except RuntimeError:
        return


def spoils():
    values = torch.tensor([[4.0, 1.0], [-1.0, 9.0]])
    logs = values.log()  # forward
    (logs * 2).sum()
    values.clone().sqrt_()  # in place
    fails_inside()
    out = torch.ones(2, 2)
    torch.ops.aten.asin.out(values, out=out)  # through torch.ops
    both = values.clone()
    torch.sqrt(both, out=both)  # out is the input
    model = nn.Linear(2, 2)
    (model(values) * 0).sqrt().mul(0).sum().backward()  # backward
    thread = threading.Thread(target=lambda: values.acos())  # another thread
    thread.start()
    thread.join()
    torch.ops.my.root(values, [])  # a custom operator
    with torch.inference_mode():
        torch._foreach_log2_([values.abs(), values.clone()])  # a list


def overflows():
    large = torch.tensor([1.0, 70000.0])
    halves = large.half()  # a cast
    halves.float() * 2


torch.ops.load_library(sys.argv[1])
if sys.argv[2:]:
    print("waiting", flush=True)
    sys.stdin.readline()
    spoils()
    os._exit(0)
harmless()
pause()
spoils()
pause()
overflows()
torch.ones(2).neg().log()  # the last
pause()
os._exit(0)
