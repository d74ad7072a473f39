"""zoo.py HOLD_LIBRARY FOLDER: makes every case, writes down what PyTorch says of it, and aborts."""

import json
import signal
import sys
import warnings
from pathlib import Path

import accessor_cases
import analysis_cases
import damaged_cases
import dense_cases
import extreme_cases
import index_cases
import kind_cases
import torch
from case import RELEASE, Case, text_of
from holding import hold

GROUPS = {
    "dense": dense_cases.fixed,
    "dtypes": dense_cases.dtypes,
    "random": dense_cases.seeded,
    "sparse": kind_cases.sparse,
    "quantized": kind_cases.quantized,
    "nested": kind_cases.nested,
    "autograd": kind_cases.autograd,
    "wrappers": kind_cases.wrappers,
    "valueless": kind_cases.valueless,
    "damaged": damaged_cases.damaged,
    "undumped": damaged_cases.undumped,
}


def make(case):
    torch.manual_seed(0)
    return case.make()


def expectation(case):
    if case.says:
        return {"says": case.says}
    twin = make(case)  # printing can change a tensor, so the debugger gets another
    dtype = str(twin.dtype).replace("torch.", "")
    start = f"{dtype}[" if twin.is_nested else f"{dtype}{list(twin.shape)} {twin.device}"
    return {"text": text_of(twin), "start": start, "more": case.expect and case.expect(twin)}


def main():
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    tensors, groups = [], {}
    for group, cases in GROUPS.items():
        groups[group] = {}
        for name, entry in cases().items():
            case = entry if isinstance(entry, Case) else Case(entry)
            if case.since <= RELEASE <= case.until:
                groups[group][name] = {
                    "expression": f"tensors[{len(tensors)}]",
                    **expectation(case),
                }
                tensors.append(make(case))

    def add(tensor):
        tensors.append(tensor)
        return f"tensors[{len(tensors) - 1}]"

    expected = {
        "groups": groups,
        "index": index_cases.build(add, tensors),
        "analysis": analysis_cases.build(add, tensors),
        "accessors": accessor_cases.build(add, tensors),
        "extremes": extreme_cases.build(add),
    }

    def stop(argument):
        """Inside two transforms, so that their wrappers are alive."""
        start = f"float32{list(argument.shape)} cpu GradTrackingTensor"
        case = {"expression": add(argument), "text": text_of(argument), "start": start}
        groups["wrappers"]["inside vmap and grad"] = case
        Path(sys.argv[2], "expected.json").write_text(json.dumps(expected))
        hold(tensors, signal.SIGABRT)

    transforms = kind_cases.transforms()
    transforms.vmap(transforms.grad(stop))(torch.randn(2, 3))


main()
