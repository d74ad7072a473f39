"""deferred.py HOLD_LIBRARY BACK_END REPORT: stops twice among lazy or XLA tensors.

Between the stops it writes down how many compiles and executions the first one cost, and then how
many Python's own repr does.
"""

import json
import signal
import sys
from pathlib import Path

import torch
from holding import hold

DEVICE = sys.argv[2]
if DEVICE == "xla":
    import torch_xla
    from torch_xla.debug import metrics

    def work():
        def times(name):
            return (metrics.metric_data(name) or [0])[0]

        return {"compiles": times("CompileTime"), "executions": times("ExecuteTime")}

    def compute(tensor):
        torch_xla._XLAC._xla_sync_multi([tensor], [], wait=True)

else:
    import torch._lazy.ts_backend
    from torch._lazy import metrics

    torch._lazy.ts_backend.init()

    def work():
        def times(name):
            return metrics.counter_value(name) or 0

        compiles = times("UncachedCompile")
        return {"compiles": compiles, "executions": compiles + times("CachedCompile")}

    def compute(tensor):
        torch._lazy.sync_multi([tensor], [DEVICE])
        torch._lazy.wait_device_ops()


def since(before):
    return {name: count - before[name] for name, count in work().items()}


uploaded = torch.tensor([1.0, 2.0]).to(DEVICE)
computed = torch.tensor([[1, 2], [3, 4]], dtype=torch.int32).to(DEVICE) * 2
compute(computed)
base = torch.ones(2, 2).to(DEVICE) + 0
stale_view = base[0]
compute(stale_view)
base.add_(5)
reshaped = torch.ones(2, 3).to(DEVICE) + 0
reshaped.transpose_(0, 1)
pending = torch.nn.Linear(1024, 4096).to(DEVICE)(torch.ones(8, 1024).to(DEVICE))
tensors = [pending, computed, uploaded, stale_view, reshaped]

start = work()
hold(tensors, signal.SIGTRAP)
report = {"debugger": since(start)}
repr(pending)
report.update(repr=since(start), computed=repr(computed), uploaded=repr(uploaded))
Path(sys.argv[3]).write_text(json.dumps(report))
hold(tensors, signal.SIGTRAP)
