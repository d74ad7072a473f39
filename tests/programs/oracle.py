"""What PyTorch itself calls the tensors of a model that is being trained."""

import json
from pathlib import Path


def address(tensor):
    return hex(tensor._cdata)


def names_in(model, optimizer, variable="model"):
    names = {}
    for name, buffer in model.named_buffers():
        names[address(buffer)] = f"{variable}.{name}"
    for name, parameter in model.named_parameters():
        names[address(parameter)] = whole = f"{variable}.{name}"
        if parameter.grad is not None:
            names[address(parameter.grad)] = f"{whole}.grad"
        for key, moment in optimizer.state.get(parameter, {}).items():
            names[address(moment)] = f"optimizer.state[{whole}][{key!r}]"
    return names


def record(folder, **facts):
    (Path(folder) / "facts.json").write_text(json.dumps(facts))
