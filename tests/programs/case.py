"""What the zoo's cases are made of."""

import dataclasses
from typing import Any, Callable, Optional

import torch

RELEASE = tuple(int(part) for part in torch.__version__.split(".")[:2])
KEPT = []  # what must outlive the function that made it


@dataclasses.dataclass
class Case:
    make: Callable[[], Any]
    says: Optional[str] = None  # a pattern for the whole output, where it is not PyTorch's repr
    since: tuple = (0, 0)  # the releases that can make it, and print it as the newest does
    until: tuple = (99, 0)
    expect: Optional[Callable[[Any], Any]] = None  # asks PyTorch for more than the repr


def ramp(*shape, dtype=torch.float32):
    return torch.arange(torch.Size(shape).numel()).reshape(shape).to(dtype)


def weight(*shape):
    return torch.randn(shape, requires_grad=True)


def text_of(tensor, **options):
    """Not repr(), which gives a Parameter a line of its own."""
    torch.set_printoptions(**options)
    try:
        return torch._tensor_str._str(tensor)
    finally:
        torch.set_printoptions(profile="default")


def keep(thing):
    KEPT.append(thing)
    return thing
