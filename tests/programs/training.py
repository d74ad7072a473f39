"""training.py FOLDER ENDING: trains a transformer layer, records its tensors, then ends so."""

import ctypes
import faulthandler
import gc
import json
import os
import resource
import signal
import sys
import threading
from pathlib import Path

import torch

folder, ending = Path(sys.argv[1]), sys.argv[2]
torch.manual_seed(0)
torch.set_num_threads(1)
embedding = torch.nn.Embedding(1000, 32)
layer = torch.nn.TransformerEncoderLayer(32, 4, 80)
parameters = [*embedding.parameters(), *layer.parameters()]
optimizer = torch.optim.Adam(parameters)
for _ in range(3):
    optimizer.zero_grad()
    output = layer(embedding(torch.randint(1000, (7, 5))))
    output.square().mean().backward()
    optimizer.step()

table = torch.arange(64 * 6, dtype=torch.float64).reshape(64, 6).clone()
scores = torch.zeros(17, 19)
scores[11, 3] = float("nan")
named = {
    "weight": embedding.weight,
    "gradient": embedding.weight.grad,
    "table": table,
    "turned": table.t(),
    "column": table[:, 2],
    "scores": scores,
    "overflow": torch.tensor([1.0, 1e6, 2e6]).half(),
    "input": torch.ones(3, requires_grad=True),
    "meta": torch.empty(1 << 20, device="meta"),
    "sparse": torch.eye(3).to_sparse(),
    "quantized": torch.quantize_per_tensor(torch.ones(3), 0.5, 0, torch.qint8),
    "nested": torch.nested.nested_tensor([torch.ones(2), torch.ones(3)]),
    "deep": torch.ones([1] * 7 + [2]),
    "indices": torch.tensor([3, 41, 999]),
}

# Freed tensors have a size of their own, and live ones among them so that the heap stays.
freed = [torch.ones(977) for _ in range(7500)]
kept = [torch.ones(2) for _ in range(50)]
del freed[::2]
kept += [torch.ones(2) for _ in range(50)]
del freed

gc.collect()
known = [each for each in gc.get_objects() if type(each) in (torch.Tensor, torch.nn.Parameter)]
facts = {
    "known": {
        hex(t._cdata): [str(t.dtype)[6:], None if t.is_nested else list(t.shape), str(t.device)]
        for t in known
    },
    "parameters": [hex(p._cdata) for p in parameters],
    "named": {name: hex(t._cdata) for name, t in named.items()},
    "objects": {name: hex(id(t)) for name, t in named.items()},
    "table": table.data_ptr(),
    "fault": embedding.weight.data_ptr() + 41 * 32 * 4,
}
if ending == "mm":
    left, right = torch.ones(300, 512), torch.ones(512, 200)
    facts["named"].update(left=hex(left._cdata), right=hex(right._cdata))
(folder / "facts.json").write_text(json.dumps(facts))


def forbid(address):
    page = resource.getpagesize()
    ctypes.CDLL(None).mprotect(ctypes.c_void_p(address - address % page), page, 0)


if ending == "hang":
    heard = []
    signal.signal(signal.SIGUSR1, lambda *_: heard.append(True))
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    print("waiting", flush=True)
    for line in sys.stdin:
        print(eval(line), flush=True)
    os._exit(0)
if ending == "handled":
    faulthandler.enable()
if ending == "mm":
    forbid(left.data_ptr() + 300000)
    torch.mm(left, right)
forbid(facts["fault"])
embedding(named["indices"])
