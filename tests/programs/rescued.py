"""rescued.py FOLDER ENDING: has many kinds of state, records what PyTorch makes of each, and stops.

rescued.py FOLDER check FILE... loads files that were saved from it, each named after its variable.
"""

import collections
import os
import re
import sys
import threading
from pathlib import Path

import numpy
import torch
from oracle import record
from torch import nn
from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import checkpoint_wrapper

folder, ending = Path(sys.argv[1]), sys.argv[2]
torch.manual_seed(0)
torch.set_num_threads(1)
DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float64"]


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(11, 6)
        self.norm = nn.BatchNorm1d(6)
        self.shared = nn.Linear(6, 6, bias=False)
        self.again = self.shared
        self.wrapped = nn.ModuleList([checkpoint_wrapper(nn.Linear(6, 6))])
        self.spectral = nn.utils.spectral_norm(nn.Linear(6, 6))
        self.parametrized = nn.utils.parametrizations.orthogonal(nn.Linear(3, 3))
        self.convolution = nn.Conv2d(3, 4, 2).to(memory_format=torch.channels_last)
        self.head = nn.Linear(6, 11)
        self.head.weight = self.embedding.weight
        self.turned = nn.Parameter(torch.randn(1500, 3000).t())  # more than one stretch
        self.large = nn.Parameter(torch.randn(4_500_001))
        self.named = nn.ParameterDict({'caf\u00e9 "x"': nn.Parameter(torch.randn(2))})
        self.register_module("absent", None)
        self.register_buffer("unset", None)
        self.register_buffer("transient", torch.randn(3), persistent=False)
        self.register_buffer("empty", torch.ones(0, 3))
        self.register_buffer("odd", torch.tensor([float("nan"), -0.0, float("inf")]))
        self.register_buffer("sliced", torch.randn(5, 7)[1:, ::2])
        for name in DTYPES:
            self.register_buffer(f"of_{name}", (torch.rand(3) * 9).to(getattr(torch, name)))
        self.plain = torch.ones(2)

    def forward(self, ids):
        hidden = self.shared(self.norm(self.embedding(ids)))
        return self.head(self.spectral(hidden))


def make_optimizer(model):
    groups = [
        {"params": [model.head.bias, model.embedding.weight], "lr": 0.25, "label": "caf\u00e9"},
        {"params": [*model.shared.parameters(), *model.convolution.parameters()], "top": numpy.inf},
    ]
    return torch.optim.AdamW(groups, betas=(0.8, 0.9), amsgrad=True)


def as_bits(value):
    if isinstance(value, numpy.ndarray):
        value = torch.from_numpy(value)
    if isinstance(value, torch.Tensor):
        flat = value.detach().clone(memory_format=torch.contiguous_format).reshape(-1)
        return value.dtype, value.shape, flat.view(torch.uint8).numpy().tobytes()
    if isinstance(value, dict):
        return [(key, as_bits(each)) for key, each in value.items()]
    if isinstance(value, (list, tuple)):
        return type(value), [as_bits(each) for each in value]
    return type(value), value


def check(paths):
    from safetensors import safe_open

    guide = (Path(__file__).parents[2] / "docs/rescue.md").read_text()
    scope = {"safe_open": safe_open, "json": __import__("json")}
    exec(re.search(r"def load\(.*?\n\n\n", guide, re.S)[0], scope)
    expected = torch.load(folder / "expected.pt")
    for path in map(Path, paths):
        loaded = scope["load"](str(path))
        if path.stem == "model":
            with safe_open(str(path), "pt") as file:
                flat = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (no dict)
            torch.manual_seed(1)
            fresh = Model()
            fresh.load_state_dict(flat, strict=True)
            assert as_bits(fresh.state_dict()) == as_bits(loaded)
        if path.stem == "optimizer":
            make_optimizer(Model()).load_state_dict(loaded)
        print(path.stem, as_bits(loaded) == as_bits(expected[path.stem]))


if ending == "check":
    check(sys.argv[3:])
    sys.exit()

model = Model()
optimizer = make_optimizer(model)
for step in range(3):  # noqa: B007 (it is looked for)
    model(torch.arange(8)).square().sum().backward()
    optimizer.step()
plain = {
    "tensors": [torch.ones(2), (torch.zeros(1, dtype=torch.int8), None)],
    7: {"big": 2**70, "real": 0.1, "whole": 2.0, "flag": True, "text": "a\n\x1b\U0001f600"},
    None: [],
}
pair = [torch.arange(3), torch.ones(2, 2).t()]
arrays = collections.OrderedDict(weights=numpy.arange(6.0).reshape(2, 3).T)
numbers = [1.5, 2.5]


class Extra(nn.Linear):
    def get_extra_state(self):
        return 1


class Renaming(nn.Linear):
    def state_dict(self, *args, **kwargs):
        return {}


def drop_bias(module, state, *_):
    del state["bias"]


hooked = nn.Linear(2, 2)
hooked._register_state_dict_hook(drop_bias)
refused = nn.ModuleDict({"fine": nn.Linear(2, 2), "extra": Extra(2, 2), "own": Renaming(2, 2)})
refused["hooked"] = hooked
if hasattr(torch.jit, "trace"):
    refused["script"] = torch.jit.trace(nn.Linear(2, 2), torch.ones(2))
refused["meta"] = nn.Linear(2, 2, bias=False, device="meta")
refused.register_buffer("sparse", torch.eye(2).to_sparse())
refused.register_buffer("wide", torch.ones(2, dtype=torch.complex128))
refused.register_buffer("quantized", torch.quantize_per_tensor(torch.ones(2), 1, 0, torch.qint8))
mixed = {"a.b": torch.ones(1), "a": {"b": torch.ones(2)}, "lock": threading.Lock(), (1, 2): 3}
ring = [torch.ones(1)]
ring.append(ring)

# A core leaves out the pages of a mapped file.
(folder / "mapped").write_bytes(bytes(range(256)) * 4096)
in_file = numpy.memmap(folder / "mapped", mode="r")
mapped = {"first": torch.ones(3), "file": in_file, "last": torch.zeros(2)}

changed = Model()
changed.load_state_dict(model.state_dict())
changed.turned.data[2999, 1] += 0.5
changed.norm.bias.data[2] = torch.nextafter(changed.norm.bias.data[2], torch.tensor(9.0))
changed.of_int64 = torch.ones(4, dtype=torch.int64)
changed.register_buffer("added", torch.ones(1))
del changed.empty
inside = nn.DataParallel(model, device_ids=None)

states = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
torch.save(
    {
        **states,
        "plain": plain,
        "pair": pair,
        "arrays": {"weights": torch.from_numpy(arrays["weights"])},
        "all": [*states.values(), 2, model.head.bias.data[:3].clone()],
        "mapped": {**mapped, "file": None},
    },
    folder / "expected.pt",
)
record(folder, keys=list(states["model"]), has_script="script" in refused)


def stop():
    os.write(1, b"waiting\n")
    return sys.stdin.read() if ending == "wait" else os.abort()


class Stuck(torch.optim.SGD):
    def step(self):
        return 1 / 0 if ending == "raised" else stop()


if ending in ("stepping", "raised"):
    try:
        Stuck(hooked.parameters(), lr=1).step()
    except ZeroDivisionError:
        stop()
stop()
