"""stepping.py SEQUENCES TOKENS: times a training step of distilgpt2, each time that it is asked to.

It writes its steps' times as they are, and under a checker that runs inside it. After that it stops
itself with SIGTRAP before each further round, which a debugger goes on from.
"""

import json
import os
import signal
import statistics
import sys
import time

import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

STEPS = 3


class Checker(TorchDispatchMode):
    """The usual way: look at what every operator returns."""

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        result = function(*arguments, **(keywords or {}))
        for each in tree_leaves(result):
            if isinstance(each, torch.Tensor) and each.is_floating_point():
                each.isnan().any().item()
        return result


def step():
    start = time.perf_counter()
    optimizer.zero_grad()
    model(ids, labels=ids).loss.backward()
    optimizer.step()
    return time.perf_counter() - start


def write_time(name):
    step()
    print(json.dumps({name: statistics.median(step() for _ in range(STEPS))}), flush=True)


model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").train()
optimizer = torch.optim.AdamW(model.parameters(), 1e-5)
ids = torch.randint(model.config.vocab_size, (int(sys.argv[1]), int(sys.argv[2])))
write_time("plain")
with Checker():
    write_time("checker")
for name in ("caught", "disabled", "deleted"):
    os.kill(os.getpid(), signal.SIGTRAP)
    write_time(name)
