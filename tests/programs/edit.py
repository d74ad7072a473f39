"""edit.py HOLD_LIBRARY FOLDER: lists assignments, stops for a debugger to make them, then says
which of its tensors differ from twins that PyTorch has made them on."""

import ctypes
import json
import mmap
import signal
import sys
import warnings
from pathlib import Path

import index_cases
import torch
from case import RELEASE, keep, ramp
from holding import hold

NUMBERS = "-1 -1.5 -0.0 255.5 300 -256 470. 1e6 1e39 1e-50 nan inf -inf 1+0j 1+2j True 0.1 65519.9"
DTYPES = "uint8 int8 int16 int32 int64 bool float16 bfloat16 float32 float64 complex64 complex128"
tensors, twins, statements = [], [], {}


def add(make):
    """A tensor, or a function that makes one twice over."""
    for collection in (tensors, twins):
        torch.manual_seed(len(collection))
        collection.append(make() if callable(make) else make.clone())
    return f"tensors[{len(tensors) - 1}]"


def assign(destination, value):
    names = {"tensors": twins, "one": 1, "nan": float("nan"), "inf": float("inf")}
    try:
        exec(f"{destination} = {value}", names)
        statements[f"{destination} = {value}"] = None
    except (IndexError, ValueError, RuntimeError, TypeError, OverflowError):
        statements[f"{destination} = {value}"] = "."


def dtypes():
    names = DTYPES.split()
    if RELEASE >= (2, 16):  # earlier releases treat overflow differently in these
        names += [name for name in vars(torch) if name.startswith("float8_")]
        names += ["complex32", "uint16", "uint32", "uint64"]
    return [getattr(torch, name) for name in names]


def conversions():
    awkward = torch.cat(
        [torch.randn(200) * 10.0 ** torch.randint(-9, 6, (200,)), torch.arange(0, 130, 0.25)]
    )
    sources = [add(awkward.double()), add(torch.randint(-(2**40), 2**40, (len(awkward),)))]
    small = add(torch.rand(len(awkward)) * 120)
    for dtype in dtypes():
        tensor = add(torch.zeros(3, len(awkward)).to(dtype))
        for position, number in enumerate(NUMBERS.split()):
            if RELEASE >= (2, 16) or number in ("-1", "0.1", "True", "1+0j"):
                assign(f"{tensor}[0, {position}]", number)
        is_real = dtype.is_floating_point or dtype.is_complex
        assign(f"{tensor}[1]", sources[0] if is_real else small)
        assign(f"{tensor}[2]", sources[1])


def indexed():
    base = add(ramp(4, 3, 5))
    for expression, result in list(index_cases.seeded(add, twins, [base], 150)):
        if expression.count("][") > 1:  # only the last brackets of a statement may gather
            continue
        fresh = add(lambda: ramp(5, 4, 3).permute(1, 2, 0))
        shape = () if result is None else result.shape[1:]
        value = add(torch.randn(shape)) if len(expression) % 2 else "-7.5"
        if result is None or result.numel() > 0:
            assign(expression.replace(base, fresh, 1), value)


def special():
    assign(add(lambda: torch.zeros(2, dtype=torch.cfloat).conj()) + "[0]", "1+2j")
    assign(add(lambda: torch._neg_view(torch.zeros(2))) + "[1:]", "one")
    assign(
        add(lambda: torch.quantize_per_tensor(torch.zeros(3), 0.1, 3, torch.quint8)) + "[1]", "1.26"
    )
    assign(add(torch.zeros(2, 3)) + "[0]", add(ramp(1, 1, 3)))
    assign(add(torch.zeros(2, 3)) + "[0]", add(ramp(2)))
    assign(add(lambda: ramp(12).as_strided((2, 3), (3, 2))) + "[...]", "5")
    assign(add(torch.zeros(1000, 700)) + "[:, 1:]", add(ramp(699)))
    shifted = add(ramp(9))
    twins[-1][1:] = twins[-1][:-1].clone()
    statements[f"{shifted}[1:] = {shifted}[:-1]"] = None


def refusals():
    def read_only():
        path = Path(sys.argv[2], "read-only.bin")
        path.write_bytes(bytes(2 * mmap.PAGESIZE))
        with path.open("rb") as file:
            writable = keep(mmap.mmap(-1, 2 * mmap.PAGESIZE))
            tensor = torch.frombuffer(writable, dtype=torch.float32)
            second_page = ctypes.c_void_p(tensor.data_ptr() + mmap.PAGESIZE)
            map_fixed = 0x10
            ctypes.CDLL(None).mmap(
                second_page,
                mmap.PAGESIZE,
                mmap.PROT_READ,
                mmap.MAP_SHARED | map_fixed,
                file.fileno(),
                0,
            )
        return tensor

    refused = {
        "share one place": lambda: torch.zeros(3, 1).expand(3, 2),
        "share one": lambda: torch.zeros(9).unfold(0, 4, 2),
        "cannot be written": read_only,
    }
    if hasattr(torch, "_lazy_clone"):
        refused["copy-on-write"] = lambda: torch._lazy_clone(keep(torch.zeros(3)))
    for message, make in refused.items():
        statements[f"{add(make)}[:] = 1"] = message
    late_nan = add(torch.tensor([1.0, 2.0, float("nan")]))
    statements[f"{add(torch.zeros(3).int())}[:] = {late_nan}"] = "nan has no defined conversion"


def values_of(tensor):
    """As text, so that NaNs are equal and the two zeros are not."""
    tensor = tensor.int_repr() if tensor.is_quantized else tensor.resolve_conj().resolve_neg()
    wide = (
        tensor.cdouble()
        if tensor.is_complex()
        else tensor.double()
        if tensor.is_floating_point()
        else tensor
    )
    return [repr(value) for value in wide.flatten().tolist()]


warnings.simplefilter("ignore")
torch.set_num_threads(1)
for group in (conversions, indexed, special, refusals):
    group()
Path(sys.argv[2], "statements.json").write_text(json.dumps(statements))
versions = [tensor._version for tensor in tensors]
hold(tensors, signal.SIGTRAP)
different = {}
for number, (tensor, twin) in enumerate(zip(tensors, twins)):
    pairs = enumerate(zip(values_of(tensor), values_of(twin)))
    wrong = [(position, ours, theirs) for position, (ours, theirs) in pairs if ours != theirs]
    if wrong or tensor._version != versions[number]:
        different[f"tensors[{number}], {tensor.dtype}"] = wrong[:5]
Path(sys.argv[2], "different.json").write_text(json.dumps(different))
