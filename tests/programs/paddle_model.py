"""paddle_model.py FOLDER: holds a model of Paddle's, records its names, and waits."""

import os
import sys

import paddle
from oracle import record

model = paddle.nn.Sequential(paddle.nn.Linear(3, 4), paddle.nn.BatchNorm1D(4))
batch = {"x": paddle.to_tensor([[1.5, 2.5, float("nan")]])}
names = {hex(id(tensor)): f"model.{name}" for name, tensor in model.state_dict().items()}
record(sys.argv[1], names={**names, hex(id(batch["x"])): "batch['x']"}, own=model[0].weight.name)
os.write(1, b"waiting\n")
sys.stdin.read()
