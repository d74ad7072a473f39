"""failures.py CASE [LIBRARY]: a small training run that goes wrong in one known way.

It ends by a crash, by `abort`, or by waiting. LIBRARY is bag.cpp.
"""

import contextlib
import ctypes
import os
import sys

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Linear(8, 32)
        self.middle = nn.Linear(32, 32)
        self.head = nn.Linear(32, 4)
        self.squash = torch.tanh

    def forward(self, inputs):
        hidden = self.squash(self.middle(torch.relu(self.embed(inputs))))
        return self.head(hidden)


def check(*tensors):
    if not all(tensor.isfinite().all() for tensor in tensors):
        os.abort()


def train(spoil=lambda model, batch: None, dtype=torch.float32, loss_scale=1.0, history=None):
    model = Model().to(dtype)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3)
    for step in range(20):
        batch = {"x": torch.randn(64, 8, dtype=dtype), "y": torch.randn(64, 4, dtype=dtype)}
        if step == 3:
            spoil(model, batch)
        loss = nn.functional.mse_loss(model(batch["x"]), batch["y"]) * loss_scale  # the forward
        check(loss)
        if history is not None:
            history.append(loss)
            continue
        optimizer.zero_grad()
        loss.backward()
        check(*(parameter.grad for parameter in model.parameters()))
        optimizer.step()
    print("waiting", flush=True)
    sys.stdin.read()


def custom_operator(index=1 << 33):
    torch.ops.load_library(sys.argv[2])
    table, ids = torch.rand(100, 16), torch.randint(100, (32,))
    ids[29] = index
    torch.ops.my.bag(table, ids)  # the crash


def index_in_the_tag():
    """aarch64 ignores the top byte of an address, and reports a fault without it."""
    custom_operator((1 << 50) + (1 << 33))


def unrecorded_address():
    custom_operator(1 << 50)


def ignored_strides():
    """Nothing is mapped so far beyond the one row that there is."""
    torch.ops.load_library(sys.argv[2])
    row = torch.rand(1, 16)
    repeated = row.expand(1 << 34, 16)
    torch.ops.my.last(repeated)


def ignored_strides_with_no_schema():
    """As with pybind11, the dispatcher knows nothing of this call."""
    row = torch.rand(1, 16)
    repeated = row.expand(1 << 34, 16)
    ctypes.CDLL(sys.argv[2]).last_of(ctypes.byref(ctypes.c_void_p(repeated._cdata)))


def coincidence():
    """Any address that is some rows past the table is where one of so many tokens would lead."""
    table, tokens = torch.ones(4, 1024), torch.arange(1 << 16)
    torch.index_select(table, 0, tokens)


def inductor_kernel():
    os.environ.setdefault("CONDA_PREFIX", sys.prefix)  # conda's build finds its headers by it
    torch._inductor.config.assert_indirect_indexing = False
    look_up = torch.compile(lambda table, ids: (table[ids] * 2).sum(0))
    table, ids = torch.rand(100, 16), torch.randint(100, (32,))
    look_up(table, ids)
    ids[29] = 1 << 33
    look_up(table, ids)  # the crash


def sparse_index():
    indices = torch.tensor([[0, 1, 1 << 33], [0, 1, 2]])
    edges = torch._sparse_coo_tensor_unsafe if torch.__version__ < "2" else torch.sparse_coo_tensor
    adjacency = edges(indices, torch.ones(3), (4, 4))
    torch.zeros(4, 4).add_(adjacency.coalesce())  # the crash


def overwritten_heap():
    scores = torch.ones(4)
    ctypes.memset(id(scores), 2, 16)
    os.abort()


def out_of_memory():
    cache = {number: torch.ones(1 << 12) for number in range(64)}
    try:
        torch.ones(1 << 58)
    except RuntimeError:
        os.abort()
    return cache


def failed_resize():
    import numpy

    cache = torch.zeros(0)
    storage = torch.from_numpy(numpy.zeros(0, "float32"))
    cache.set_(storage)
    with contextlib.suppress(RuntimeError):
        cache.resize_(1 << 20, 1 << 14)  # far more than may happen to be mapped there
    cache.sum()  # the crash


def half_adam():
    weight = nn.Parameter(torch.ones(8, dtype=torch.float16))
    optimizer = torch.optim.Adam([weight], 1e-3, eps=1e-3)
    loss = (weight.float() * 20000).sum()
    loss.backward()
    optimizer.step()
    check(*optimizer.state[weight].values())


def nan_weight():
    def spoil(model, batch):
        model.middle.weight.data[5, 7] = torch.nan

    train(spoil)


def nan_input():
    def spoil(model, batch):
        batch["x"][17, 2] = torch.nan

    train(spoil)


def nan_forward():
    def spoil(model, batch):
        model.squash = torch.log

    train(spoil)


def nan_backward():
    def spoil(model, batch):
        model.squash = lambda hidden: (hidden * 0).sqrt()

    train(spoil)


def shape_mismatch():
    def spoil(model, batch):
        model.head = nn.Linear(16, 4)

    sys.excepthook = lambda *_: os.abort()
    train(spoil)


def leak():
    losses = []
    train(history=losses)


def healthy():
    causal_mask = torch.full((16, 16), -torch.inf).triu(1)
    layers = [torch.ones(64, 64, requires_grad=True)]
    for _ in range(40):
        layers.append(layers[-1].tanh())
    train()
    return causal_mask


torch.manual_seed(0)
globals()[sys.argv[1]]()
