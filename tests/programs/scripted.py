"""Writes the TorchScript files that modules.cpp loads. It needs to be a file, to be scripted."""

import sys
import warnings
from typing import Dict

import torch
from torch.jit._script import script  # torch.jit itself no longer exports it

warnings.simplefilter("ignore")


@script
class Pair:
    def __init__(self, first: torch.Tensor, count: int):
        self.first = first
        self.count = count


class Classifier(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3))
        self.head = torch.nn.Linear(3, 2, bias=False)
        self.offset = torch.tensor([0.5, 0.25])

    def forward(self, x: torch.Tensor) -> Dict[str, torch.Tensor]:
        return {"logits": self.head(self.layers(x)) + self.offset, "input": x}

    @torch.jit.export
    def pair(self):
        return Pair(self.offset * 2, 7)


plain = torch.nn.Sequential(torch.nn.Linear(2, 2))
script(torch.ao.quantization.quantize_dynamic(plain)).save(sys.argv[1] + ".quantized")
script(Classifier().eval()).save(sys.argv[1])
