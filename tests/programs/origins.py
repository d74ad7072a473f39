"""origins.py wait|abort: tensors that are not finite, each for a reason of its own."""

import os
import sys

import torch
from torch import nn

torch.manual_seed(0)


def layers():
    return nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 2))


def attend(scores, mask):
    return (scores @ scores.T).masked_fill(mask, -torch.inf)


class Root(torch.autograd.Function):
    @staticmethod
    def forward(context, values):
        roots = values.sqrt()
        context.save_for_backward(values, roots * 2)
        return roots

    @staticmethod
    def backward(context, gradient):
        return gradient


inputs = torch.randn(3, 5, 4)
finite = layers()(inputs).sum()

spoiled = layers()
spoiled[2].weight.data[1, 2] = spoiled[4].bias.data[0] = torch.nan
from_weight = spoiled(inputs).sum()

sound = layers()
bad_inputs = torch.randn(3, 5, 4)
bad_inputs[1, 2, 3] = torch.inf
from_input = sound[0](bad_inputs).sum()
from_node = sound[4](sound[2](sound[0](inputs)).log()).sum()
from_span = ((sound[0](inputs).tanh() * 3e38) * 10).sum()
from_function = Root.apply(sound[0](inputs)).tanh().sum()
from_overflow = ((sound[0](inputs) + 200).exp().sin()).sum()
from_zero = (sound[0](inputs).relu().log() + 1).sum()
from_constant = (sound[0](inputs).tanh() + torch.full((8,), torch.nan)).tanh().sum()

ignored, counts = torch.full((5,), -100), torch.tensor([0, 1, 2, 3, 4, 5, 6, 7])
from_labels = nn.functional.cross_entropy(sound[0](inputs[0]), ignored)
from_counts = (sound[0](inputs[0]).tanh() / counts).pow(2).sum()

# The row that is never looked up does no harm.
table = nn.Embedding(10, 4)
table.weight.data[9] = torch.nan
past_unused_row = (table(torch.tensor([1, 2])).tanh() - 2).sqrt().sum()

causal = torch.ones(5, 5, dtype=torch.bool).triu(1)
masked = attend(sound[0](inputs[0]), causal)
past_mask = (masked.softmax(-1) - 2).sqrt().sum()
all_masked = attend(sound[0](inputs[0]), causal | True).softmax(-1).sum()
added_mask = sound[0](inputs[0])[:, :5] + torch.zeros(5, 5).masked_fill(causal, -torch.inf)
weights = torch.ones(5, 5, requires_grad=True)
beside_mask = (added_mask * weights).exp().log().softmax(-1).acosh().sum()

# What the square saved was finite at the time.
changed = sound[0](inputs) * 1
past_change = (changed.pow(2) - 1000).sqrt().sum()
changed.detach().fill_(torch.nan)

# A step has spread the NaN to every weight.
stepped = layers()
after_step = stepped(inputs).log().sum()
(after_step * torch.nan).backward()
torch.optim.SGD(stepped.parameters(), 0.1).step()

later = after_step.exp()

retained = layers()
after_retaining = retained(inputs).log().sum()
(after_retaining * torch.nan).backward(retain_graph=True)
torch.optim.SGD(retained.parameters(), 0.1).step()

backward = layers()
before_backward = backward[4]((backward[:3](inputs) * 0).sqrt()).sum()
before_backward.backward()

loose = torch.tensor([1.0, torch.nan])

if sys.argv[1] == "abort":
    os.abort()
print("waiting", flush=True)
sys.stdin.read()
