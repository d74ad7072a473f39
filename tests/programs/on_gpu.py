"""on_gpu.py HELPER FOLDER ENDING: a training run on a GPU, which dies of a bad index.

ENDING is `pretended` for no GPU. On a real one it is `address`, `assert`, `hang`, or `live`,
which stops before a bad address.
"""

import os
import sys
from pathlib import Path

import numpy
import torch
from gpu_cases import make_cases
from oracle import address, names_in, record
from pretended_gpu import PretendedGpu
from real_gpu import RealGpu

folder, ending = Path(sys.argv[2]), sys.argv[3]
gpu = PretendedGpu(folder) if ending == "pretended" else RealGpu()

cases = make_cases(gpu.put)
model = gpu.put(torch.nn.Sequential(torch.nn.Embedding(1000, 16), torch.nn.Linear(16, 4)))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
model(gpu.put(torch.arange(8))).sum().backward()
optimizer.step()

ids = gpu.put(torch.arange(32) * 3)
ids[29] = 1 << 40
out = gpu.put(torch.zeros(32))
row = model[0].weight.detach()[5]
on_host = torch.ones(7)


def describe():
    """In a function, so that it leaves no variables for tensors to be named by."""
    (folder / "state").mkdir(exist_ok=True)
    for name in ("noise", "marked", "large", "strided", "conjugate", "int16"):
        numpy.save(folder / name, cases[name].cpu().resolve_conj().numpy())
    for name, state in model.state_dict().items():
        numpy.save(folder / "state" / name, state.cpu().numpy())
    for number, state in optimizer.state_dict()["state"].items():
        numpy.save(folder / "state" / str(number), state["momentum_buffer"].cpu().numpy())
    weight = model[0].weight
    moments = [each["momentum_buffer"] for each in optimizer.state.values()]
    gradients = [each.grad for each in model.parameters()]
    pointers = {"weight": weight, "ids": ids, "out": out, "row": row, "noise": cases["noise"]}
    facts = {
        "pid": os.getpid(),
        "texts": {name: gpu.text_of(case) for name, case in cases.items()},
        "weight": gpu.text_of(weight),
        "noise": {
            "max": cases["noise"].max().item(),
            "mean": cases["noise"].double().mean().item(),
        },
        "names": names_in(model, optimizer),
        "objects": {"ids": address(ids), "marked": address(cases["marked"])},
        "pointers": {name: gpu.address_of(tensor) for name, tensor in pointers.items()},
        "on_host": on_host.data_ptr(),
    }
    everything = [*cases.values(), *model.parameters(), *gradients, *moments, ids, out, row]
    record(folder, **facts, **gpu.settle(everything))


describe()
gpu.fail(ending, model[0].weight, ids, out)
