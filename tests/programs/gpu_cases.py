"""Tensors of each kind that a GPU can hold. `on` puts a CPU tensor there."""

import torch
from case import ramp


def make_cases(on):
    torch.manual_seed(0)
    noise = torch.randn(70, 300)
    marked = noise.clone()
    marked[3, 7], marked[60, 1] = float("nan"), float("-inf")
    dtypes = ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float64")
    cases = {name: on(ramp(2, 5).to(getattr(torch, name))) for name in dtypes}
    if hasattr(torch, "float8_e4m3fn"):
        cases["float8"] = on(ramp(2, 5).to(torch.float8_e4m3fn))
    waves = on(torch.randn(3, dtype=torch.complex64))
    sparse = torch.eye(3) * ramp(3)
    return {
        **cases,
        "scalar": on(torch.tensor(2.5)),
        "empty": on(torch.ones(0, 3)),
        "noise": on(noise),
        "marked": on(marked),
        "large": on(torch.randn(1 << 20)),
        "strided": on(ramp(6, 8))[1:, ::3].t(),
        "expanded": on(ramp(3)).expand(2, 3),
        "channels_last": on(ramp(1, 2, 2, 3)).contiguous(memory_format=torch.channels_last),
        "waves": waves,
        "conjugate": waves.conj(),
        "negative": waves.conj().imag,
        "leaf": on(ramp(3)).requires_grad_(),
        "computed": on(ramp(3)).requires_grad_() + 1,
        "coo": on(sparse.to_sparse()),
        "csr": on(sparse.to_sparse_csr()),
    }
