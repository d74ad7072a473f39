"""Strided tensors in host memory."""

import random
import re

import torch
from case import Case, ramp, text_of, weight

NAN, INF = float("nan"), float("inf")
SEEDED_DTYPES = "float32 float64 float16 bfloat16 complex64 complex128 int64 int8 uint8 bool"


def addresses(tensor):
    return {"strides": tensor.stride(), "offset": tensor.storage_offset()}


def options(tensor):
    choices = [
        {"precision": 0},
        {"precision": 9},
        {"threshold": 4, "edgeitems": 1},
        {"threshold": 0, "edgeitems": 2, "linewidth": 30},
        {"linewidth": 5},
        {"linewidth": 200},
        {"profile": "short"},
        {"profile": "full"},
        {"profile": "short", "precision": 6},
    ]
    if torch.__version__ >= "2.10":  # earlier releases pad, or omit the size, differently
        choices += [{"sci_mode": True}, {"sci_mode": False}, {"edgeitems": 0, "threshold": 3}]
    return [(choice, text_of(tensor, **choice)) for choice in choices]


def fixed():
    t = torch.tensor
    return {
        "scalar": lambda: t(-0.5),
        "integer scalar": lambda: t(7),
        "complex scalar": lambda: t(1 - 2.5j),
        "parameter": lambda: torch.nn.Parameter(torch.randn(2, 3)),
        "rounds up to another digit": lambda: t([9.99996, 0.5]),
        "zeros": lambda: torch.zeros(40),
        "only non-finite": lambda: t([NAN, -INF, 0.0, -0.0] * 9),
        "three-digit exponents": lambda: t([1e-300, -5.0, 1e300], dtype=torch.float64),
        "exactly 1e8": lambda: t([1e8, 1e6]),
        "exactly 1000 apart": lambda: t([0.5, 500.0]),
        "subnormal": lambda: t([1e-45, 0.0]),
        "complex non-finite": lambda: t([complex(NAN, -INF), complex(1, NAN), complex(-0.0, -0.0)]),
        "outlier behind the ellipsis": lambda: torch.cat(
            [torch.ones(600), t([1e20]), torch.ones(600)]
        ),
        "summarized with short dimensions": lambda: torch.randn(2, 6, 7, 20),
        "rank 20": lambda: ramp(*[1] * 18, 2, 3),
        "rank 64": Case(lambda: torch.empty([1] * 63 + [0]), since=(2, 0)),
        "empty complex": lambda: torch.empty(2, 0, dtype=torch.complex64),
        "empty bool": lambda: torch.empty(0, dtype=torch.bool),
        "meta scalar": lambda: torch.empty((), device="meta", dtype=torch.int64),
        "meta weight": lambda: torch.empty(3, 4, device="meta", requires_grad=True),
        "broadcast": lambda: ramp(5, 1).expand(10**5, 5, 10**5),
        "overlapping windows": lambda: ramp(9).unfold(0, 4, 2),
        "wide steps": lambda: ramp(4, 5000)[:, ::999],
        "conjugate": lambda: torch.randn(3, 2, dtype=torch.complex128).mH,
        "negative": lambda: torch._neg_view(t([1.5, -2, 0])),
        "negative integers": lambda: torch._neg_view(t([1, -2, 0])),
        "suffix on its own line": lambda: weight(7).double() * 2,
        "view": Case(lambda: ramp(6, 8)[2:, 1::3], expect=addresses),
        "options": Case(lambda: torch.randn(9, 12, 11) * 30, expect=options),
        "options, integers": Case(lambda: ramp(7, 9, dtype=torch.int16) - 20, expect=options),
        "options, complex": Case(lambda: torch.randn(5, 6, dtype=torch.cfloat), expect=options),
        "too much to show": Case(
            lambda: torch.ones(1).expand([3] * 30),
            says=r"(?s)tensor\(\[{30}1\., 1\., 1\.\],.*\n\.\.\. truncated .*",
        ),
    }


def every_pattern(dtype):
    """All 256 bytes, or 256 seeded words, viewed as `dtype`."""
    size = torch.empty(0, dtype=dtype).element_size()
    noise = ramp(256) if size == 1 else torch.randint(256, (256 * size,))
    return (noise % 2 if dtype == torch.bool else noise).to(torch.uint8).view(dtype)


def exact_values(tensor):
    return text_of(tensor, precision=17)


def dtypes():
    """Every dtype that this release has."""
    cases = {}
    for dtype in {value for value in vars(torch).values() if isinstance(value, torch.dtype)}:
        name = str(dtype).replace("torch.", "")
        if re.fullmatch(r"bits.*|u?int[1-7]", name):
            digits = r"0x[0-9a-f]{4}" if name == "bits16" else "0x00, 0x01, 0x02"
            says = rf"(?s)tensor\(\[{digits},.*dtype=torch\.{name},\s+<raw bits>\)"
            cases[name] = Case(lambda dtype=dtype: every_pattern(dtype), says=says)
        elif not name.startswith("q"):
            since = (2, 5) if name.startswith("float8") else (0, 0)
            since = (2, 16) if name == "float8_e8m0fnu" else since  # its notation has changed
            cases[name] = Case(
                lambda dtype=dtype: every_pattern(dtype), since=since, expect=exact_values
            )
    return dict(sorted(cases.items()))


def seeded_tensor(seed):
    choose = random.Random(seed)
    torch.manual_seed(seed)
    shape = [choose.choice([1, 2, 3, 6, 7, 13, 40]) for _ in range(choose.randrange(4))]
    dtype = getattr(torch, choose.choice(SEEDED_DTYPES.split()))
    wide = torch.complex128 if dtype.is_complex else torch.float64
    values = torch.randn(shape, dtype=wide) * 10.0 ** choose.choice(
        [-6, -3, -1, 0, 0, 1, 2, 3, 7, 9]
    )
    if not dtype.is_complex and choose.random() < 0.3:
        values = values.round()
    if dtype.is_floating_point or dtype.is_complex:
        for special in (0.0, NAN, -INF):
            if choose.random() < 0.2:
                values = values.masked_fill(torch.rand(shape) < 0.2, special)
    else:
        values = values.long()
    tensor = values.to(dtype).permute(choose.sample(range(len(shape)), len(shape)))
    tensor = tensor[tuple(slice(choose.randrange(2), None, choose.randint(1, 2)) for _ in shape)]
    return tensor.requires_grad_(dtype.is_floating_point and choose.random() < 0.3)


def seeded():
    return {f"seed {seed}": lambda seed=seed: seeded_tensor(seed) for seed in range(150)}
