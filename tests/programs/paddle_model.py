"""paddle_model.py FOLDER: holds a model of Paddle's, records its names, and waits."""

import os
import sys

import paddle
from oracle import record

model = paddle.nn.Sequential(paddle.nn.Linear(3, 4), paddle.nn.BatchNorm1D(4))
batch = {"x": paddle.to_tensor([[1.5, 2.5, float("nan")]])}
names = {hex(id(tensor)): f"model.{name}" for name, tensor in model.state_dict().items()}
model.register_buffer("transient", paddle.ones([2]), persistable=False)
state = {name: tensor.numpy().tobytes().hex() for name, tensor in model.state_dict().items()}
names[hex(id(batch["x"]))] = "batch['x']"
record(sys.argv[1], names=names, own=model[0].weight.name, state=state)
os.write(1, b"waiting\n")
sys.stdin.read()
