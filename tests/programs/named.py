"""named.py FOLDER ENDING: holds tensors in many ways, records their names, and stops."""

import functools
import os
import sys
import threading

import torch
from elsewhere import remember
from oracle import address, names_in, record
from torch import nn

torch.manual_seed(0)
torch.set_num_threads(1)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.fc = nn.BatchNorm1d(8), nn.Linear(8, 8)
        self.stop = None

    def forward(self, x):
        x = torch.tanh(self.fc(self.norm(x))) * 2
        return self.stop() if self.stop else x


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(30, 8)
        self.h = nn.ModuleList(Block() for _ in range(3))
        self.head = nn.Linear(8, 30, bias=False)
        self.head.weight = self.embedding.weight
        self.scale = nn.Parameter(torch.ones(()))

    def forward(self, x):
        x = self.embedding(x)
        for block in self.h:
            x = block(x)
        return self.head(x) * self.scale


class Masked(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x + 1)
        ctx.mask = x > 0
        return x * 2

    @staticmethod
    def backward(ctx, gradient):
        return gradient


class Shadowed:
    def __init__(self):
        vars(self)["value"] = torch.ones(11)

    @property
    def value(self):
        return "something else"


class Wrapper(torch.Tensor):
    @staticmethod
    def __new__(cls, **inner):
        wrapper = cls._make_wrapper_subclass(cls, [2])
        vars(wrapper).update(inner)
        return wrapper

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, *_, **__):
        raise NotImplementedError


def keep_error():
    def fail(stranded):
        raise MemoryError

    try:
        fail(torch.ones(12))
    except MemoryError as error:
        return error


def leak_graph():
    weight = model.h[0].fc.weight
    return (torch.ones(4096, 8) @ weight).relu().sum()


model = Model()
optimizer = torch.optim.AdamW(model.parameters())
for step in range(2):  # noqa: B007 (it is printed)
    model(torch.arange(5)).sum().backward()
    optimizer.step()

# What loops leave behind is a shorter way to these than the model is.
for layer in model.h:
    for weight in layer.parameters():
        moment = optimizer.state[weight]["exp_avg"]

history = [leak_graph() for _ in range(40)]
cache = {f"row{n}": torch.zeros(256, 256)[n, :2] for n in range(12)}
batch = {"input_ids": torch.arange(20).reshape(2, 10)}
heads = nn.ModuleDict({"a-b": nn.Linear(2, 2), "c": nn.Sequential(nn.ReLU(), nn.Linear(2, 2))})
shadowed, error, in_set = Shadowed(), keep_error(), {torch.ones(13)}
partial = functools.partial(torch.add, torch.ones(14))
custom = Masked.apply(torch.ones(15, requires_grad=True))
picked = torch.ones(16, requires_grad=True)[torch.tensor([0] * 17)]
sparse = torch.eye(18).to_sparse()
inf = torch.tensor([float("inf"), -float("inf"), -float("inf"), float("nan")])
one, two = Wrapper(elem=torch.tensor([1.0, 2.0])), Wrapper(a=torch.ones(2), b=torch.ones(2))
samples = [{"id": n, "text": str(n)} for n in range(3000)]
records = [{"loss": torch.ones(19)} for _ in range(1100)]
lonely = [*range(2000), torch.ones(20), *range(2000)]
hostile = {"\x1b[31m\n": torch.ones(22)}
deep = torch.ones(23)
for _ in range(200):
    deep = [deep]

NAMES = {
    **names_in(model, optimizer),
    address(history[7]): "history[7]",
    address(cache["row3"]): "cache['row3']",
    address(heads["a-b"].bias): "heads._modules['a-b'].bias",
    address(heads["c"][1].bias): "heads.c.1.bias",
    address(vars(shadowed)["value"]): "shadowed.__dict__['value']",
    address(partial.args[0]): "partial.args[0]",
    address(inf): "__main__::inf",
    address(one.elem): "one.elem",
    address(records[1050]["loss"]): "records[1050]['loss']",
    address(lonely[2000]): "lonely[2000]",
    address(hostile["\x1b[31m\n"]): r"hostile['\x1b[31m\n']",
    remember(): "elsewhere::CACHE['table']",
}
del records[:1000:2]
NAMES[address(records[550]["loss"])] = "records[550]['loss']"


def stop():
    innermost = sys._getframe(1)
    outer = innermost.f_back
    while not isinstance(outer.f_locals.get("self"), Model):
        outer = outer.f_back
    NAMES[address(innermost.f_locals["x"])] = "x"
    NAMES[address(outer.f_locals["x"])] = "Model::forward::x"
    record(sys.argv[1], names=NAMES, weight=repr(model.h[1].fc.weight.data[0, :3]))
    del innermost, outer
    os.write(1, b"waiting\n")
    return os.abort() if sys.argv[2] == "abort" else sys.stdin.read()


for _ in range(3):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
model.h[2].stop = stop
model(torch.arange(5))
