"""A module of the user's own that keeps a tensor, and that no variable refers to."""

import torch

CACHE = {}


def remember():
    CACHE["table"] = torch.ones(21)
    return hex(CACHE["table"]._cdata)
