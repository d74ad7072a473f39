"""Tensors for stats, find, diff, plot and save, with PyTorch's figures in float64."""

import math
import pickle
import sys
from pathlib import Path

import numpy
import torch
from case import RELEASE, ramp

NAN, INF = float("nan"), float("inf")
TESTS = {
    "nan": torch.isnan,
    "nonfinite": lambda values: ~values.isfinite(),
    "inf": torch.isinf,
    ">= 2": lambda values: values >= 2,
    "<-1.5": lambda values: values < -1.5,
    "== 0": lambda values: values == 0,
    "!= one": lambda values: values != 1,
}


def spoiled(tensor, *values):
    flat = tensor.view(-1)
    flat[torch.randperm(len(flat))[: len(values)]] = torch.tensor(values).to(tensor.dtype)
    return tensor


def subjects():
    def normal(dtype, *shape):
        return (torch.randn(shape) * 30).to(getattr(torch, dtype))

    names = "float32 float64 float16 bfloat16 int8 int16 int32 int64 bool complex64"
    cases = {name: normal(name, 301, 1003) for name in names.split()}
    cases["uint8"] = torch.randint(256, (70001,)).byte()
    if RELEASE >= (2, 5):
        cases["float8"] = normal("float8_e5m2", 999)
        cases["uint32"] = torch.randint(2**32, (5000,)).to(torch.uint32)
    for name in ("float32", "bfloat16", "float64"):
        cases[f"spoiled {name}"] = spoiled(
            normal(name, 40, 90, 200), NAN, NAN, NAN, INF, -INF, 0
        ).permute(2, 0, 1)
    return {
        **cases,
        "large mean": torch.randn(10**6, dtype=torch.float64) + 1e9,
        "large mean, float32": torch.randn(10**6) + 1e6,
        "drifting": torch.linspace(-1e6, 1e6, 3 * 10**6) + torch.randn(3 * 10**6),
        "beyond 2^53": torch.tensor([2**62 + 1, -(2**62) - 3, 2**61] * 11),
        "constant": torch.full((50000,), 0.1),
        "causal mask": torch.full((300, 300), -INF).triu(1),
        "all nan": torch.full((20000,), NAN),
        "stepped": spoiled(normal("float32", 60, 70, 300), NAN)[::3, 7:, ::7],
        "a column": normal("float32", 5000, 300)[:, 17],
        "narrow": normal("int16", 100000, 3)[:, 1:],
        "broadcast": spoiled(normal("float32", 7, 1, 5), NAN, INF).expand(3, 7, 40, 5),
        "windows": normal("float32", 3000).unfold(0, 100, 7),
        "negated": torch._neg_view(normal("float32", 100)),
        "conjugated": spoiled(normal("complex64", 30, 20), complex(INF, NAN)).mH,
        "zero tensor": torch._efficientzerotensor((30, 40)),
        "scalar": torch.tensor(3.0),
        "empty": torch.empty(3, 0),
        "quantized": torch.quantize_per_channel(
            torch.randn(50, 60), torch.rand(60) / 9 + 0.01, torch.randint(9, (60,)), 1, torch.qint8
        ),
    }


def plain(tensor):
    tensor = tensor.dequantize() if tensor.is_quantized else tensor
    return (
        (torch.zeros(tensor.shape) if tensor._is_zerotensor() else tensor)
        .resolve_conj()
        .resolve_neg()
    )


def wide(tensor):
    if not tensor.is_complex():
        return tensor.double()
    return tensor.cdouble().abs().masked_fill(tensor.isnan(), NAN)


def figures(tensor):
    values = wide(tensor)
    finite, nans = values[values.isfinite()], values.isnan().nonzero()
    exact = finite if tensor.is_floating_point() or tensor.is_complex() else tensor.long()
    some = len(finite) > 0
    return {
        "count": values.numel(),
        "nan": len(nans),
        "inf": int(values.isinf().sum()),
        "zeros": int((values == 0).sum()),
        "first_nan": nans[0].tolist() if len(nans) else None,
        "min": exact.min().item() if some else None,
        "max": exact.max().item() if some else None,
        "mean": finite.mean().item() if some else None,
        "std": finite.std().item() if len(finite) > 1 else None,
    }


def findings(tensor):
    hits = {text: test(wide(tensor)) for text, test in TESTS.items()}
    return {text: [int(hit.sum()), hit.nonzero()[:20].tolist()] for text, hit in hits.items()}


def comparison(left, right, **tolerance):
    left, right = torch.broadcast_tensors(left, right)
    wrong = ~torch.isclose(left, right, **tolerance)
    distance = (left - right).abs().masked_fill(left == right, 0).contiguous()
    largest = distance.max().item()
    return {
        "close": torch.allclose(left, right, **tolerance),
        "mismatched": int(wrong.sum()),
        "first_mismatch": wrong.nonzero()[0].tolist() if wrong.any() else None,
        "max_abs": largest if math.isfinite(largest) else str(largest),
        "max_abs_index": [int(i) for i in numpy.unravel_index(int(distance.argmax()), left.shape)],
    }


def comparisons(add):
    base = torch.randn(400, 700, dtype=torch.float64)
    noisy = base + torch.randn_like(base) * 1e-5
    waves = torch.randn(9, 9, dtype=torch.complex128)
    pairs = [
        (base, base.clone(), {}),
        (base, noisy, {}),
        (base.t(), noisy.t().contiguous(), {"rtol": 0.001, "atol": 0}),
        (base, noisy, {"rtol": 0, "atol": 1e-4}),
        (base[:, :1], noisy[:1], {}),
        (base, spoiled(base.clone(), NAN), {}),
        (spoiled(base.clone(), INF), base, {}),
        (torch.tensor([INF, 1.0]), torch.tensor([INF, 1.0]), {}),
        (waves, waves.conj().resolve_conj(), {}),
    ]
    cases = {}
    for left, right, tolerance in pairs:
        options = "".join(f" --{name} {value}" for name, value in tolerance.items())
        cases[f"{add(left)}, {add(right)}{options}"] = comparison(left, right, **tolerance)
    stored = {
        "c": noisy.numpy(),
        "fortran": numpy.asfortranarray(noisy),
        "big endian": noisy.numpy().astype(">f8"),
    }
    for name, array in stored.items():
        path = Path(sys.argv[2], f"{name}.npy")
        numpy.save(path, array)
        cases[f'{add(base)}, "{path}"'] = comparison(base, noisy)
        cases[f"'{path}', {add(base)}"] = comparison(noisy, base)
    return cases


def stored_form(tensor):
    raw = tensor.reshape(-1).view(torch.uint8).numpy().tobytes() if tensor.numel() else b""
    return str(tensor.dtype).replace("torch.", ""), tensor.element_size(), list(tensor.shape), raw


def build(add, _tensors):
    torch.manual_seed(0)
    cases, saved = {}, {}
    for name, tensor in subjects().items():
        values = plain(tensor).contiguous()
        saved[name] = stored_form(values)
        cases[name] = {
            "expression": add(tensor),
            "stats": figures(values),
            "find": findings(values),
        }
    Path(sys.argv[2], "subjects.pickle").write_bytes(pickle.dumps(saved))
    rows, columns = torch.meshgrid(
        torch.linspace(0, 1, 60), torch.linspace(0, 1, 90), indexing="ij"
    )
    lone_nan = ramp(3000, 2000)
    lone_nan[2222, 1111] = NAN
    others = {
        "trillion": torch.tensor([1.0, NAN, 3.0, 0.0]).expand(250_000, 10**6, 4),
        "tiny": torch.tensor([1e-200, 3e-200] * 16, dtype=torch.float64),
        "huge": torch.tensor([1e308, 1.5e308] * 16, dtype=torch.float64),
        "lone nan": lone_nan,
        "nearly constant": torch.tensor([2e6, 2e6 + 1] * 1000),
        "image": torch.stack([rows, columns, torch.zeros(60, 90)]),
        "ragged": torch.nested.nested_tensor([ramp(2, 2), torch.tensor([[7.0, NAN]])]),
    }
    others = {name: add(tensor) for name, tensor in others.items()}
    return {"subjects": cases, "diff": comparisons(add), **others}
