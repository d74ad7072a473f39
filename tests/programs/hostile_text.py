"""hostile_text.py HOLD_LIBRARY FOLDER: tensors whose names would take over a terminal."""

import mmap
import os
import signal
import sys

import torch
from holding import hold

NAME = 'a\x1b]0;b\x07"\\\r\n\x9b2J\N{GRINNING FACE}'
copy = staticmethod(lambda _, tensor: tensor.clone())
Function = type(NAME, (torch.autograd.Function,), {"forward": copy, "backward": copy})


def dispatch(*_, **__):
    raise NotImplementedError


Wrapper = type(NAME, (torch.Tensor,), {"__torch_dispatch__": classmethod(dispatch)})
with open(os.fsencode(sys.argv[2]) + b"/\x1b[2J\xff\x9b.bin", "wb+") as file:
    file.truncate(4096)
    mapped = mmap.mmap(file.fileno(), 4096)
tensors = [
    Function.apply(torch.ones(2, requires_grad=True)),
    torch.Tensor._make_wrapper_subclass(Wrapper, [2]),
    torch.frombuffer(mapped, dtype=torch.float32),
]
hold(tensors, signal.SIGABRT)
