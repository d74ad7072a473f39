"""Accessors and chains of views, valid and not, with what PyTorch makes of each."""

import random

import torch
from case import ramp, text_of

VIEWS = """.T .t() .mT .real .imag .flatten() .flatten(1) .flatten(0,1) .flatten(-2,-1)
    .flatten(1,0) .transpose(0,2) .transpose(-1,0) .permute(2,0,1) .permute((1,0)) .permute(0,0)
    .view(-1) .view(4,-1) .view([2,-1,3]) .view(-1,-1) .view(5,5) .reshape(-1) .reshape(3,-1)
    .reshape(2,2,-1) .squeeze() .squeeze(1) .squeeze(-1) .unsqueeze(0) .unsqueeze(-1) .unsqueeze(3)
    [1] [...,::2] [:,1:] [None]""".split()  # noqa: SIM905

# As C++ or Python spells it, and as Python works it out.
FACTS = {
    ".sizes()": lambda t: list(t.shape),
    ".sym_sizes()": lambda t: list(t.shape),
    ".shape": lambda t: list(t.shape),
    ".size()": lambda t: list(t.shape),
    ".shape[0]": lambda t: t.shape[0],
    ".sizes()[-1]": lambda t: t.shape[-1],
    ".size(1)": lambda t: t.size(1),
    ".size(-1)": lambda t: t.size(-1),
    ".strides()": lambda t: list(t.stride()),
    ".stride()": lambda t: list(t.stride()),
    ".stride(-2)": lambda t: t.stride(-2),
    ".numel()": lambda t: t.numel(),
    ".dim()": lambda t: t.dim(),
    ".ndim": lambda t: t.ndim,
    ".dtype": lambda t: t.dtype,
    ".scalar_type()": lambda t: t.dtype,
    ".device": lambda t: t.device,
}


def answer(function, *arguments):
    """None where PyTorch refuses."""
    try:
        return function(*arguments)
    except (IndexError, TypeError, ValueError, RuntimeError):
        return None


def chains(bases, tensors, count):
    """Each view of each base, and then seeded chains of several."""
    choose = random.Random(0)
    plans = [(base, [view]) for base in bases for view in VIEWS]
    plans += [(choose.choice(bases), choose.choices(VIEWS, k=4)) for _ in range(count)]
    for expression, views in plans:
        for view in views:
            result = answer(eval, expression + view, {"tensors": tensors})
            if result is not None or len(views) == 1:
                expression += view
        yield expression, answer(eval, expression, {"tensors": tensors})


def build(add, tensors):
    waves = torch.complex(ramp(3, 4), ramp(3, 4) + 20)
    starts = [
        ramp(2, 3, 4),
        ramp(4, 3, 2).permute(2, 0, 1),
        ramp(9, 8, dtype=torch.int64)[1::2, 2:],
        ramp(3, 1, 4, 1),
        ramp(4, 1).expand(3, 4, 2),
        ramp(12),
        torch.tensor(7.0),
        waves,
        waves.conj(),
    ]
    bases = [add(start) for start in starts]
    views = {
        expression: None if result is None else text_of(result)
        for expression, result in chains(bases, tensors, 200)
    }
    facts = {}
    for subject in [
        *bases,
        *(f"{bases[0]}{view}" for view in (".T", "[1, :, ::2]", ".view(4, 6)")),
    ]:
        for name, fact in FACTS.items():
            result = answer(fact, eval(subject, {"tensors": tensors}))
            facts[subject + name] = None if result is None else str(result)
    trained = ramp(2, 2).requires_grad_()
    trained.grad = ramp(2, 2) * 3
    return {
        "views": views,
        "facts": facts,
        "cube": bases[0],
        "integers": bases[2],
        "trained": add(trained),
        "single": add(torch.tensor([-1.0])),
    }
