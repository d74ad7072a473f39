"""A training run for `make demo`. It goes well for a while, and then its loss is not a number."""

import os

import torch


def train(model: torch.nn.ModuleDict, steps: int) -> None:
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(steps):
        features = model["encoder"](torch.randn(32, 8)).tanh()
        error = model["mean"](features) - torch.randn(32, 1) / 10
        variance = model["variance"](features) + 1  # nothing keeps it above zero
        loss = (variance.log() + error**2 / variance).mean()
        if loss.isnan():
            os.abort()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


torch.manual_seed(0)
layers = {"encoder": (8, 16), "mean": (16, 1), "variance": (16, 1)}
net = torch.nn.ModuleDict({name: torch.nn.Linear(*sizes) for name, sizes in layers.items()})
train(net, 1000)
