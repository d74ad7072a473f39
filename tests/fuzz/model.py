"""A small model in mid-forward, with each kind of holder, for the fuzzer to damage."""

import os

import torch


class Keeping(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x + 1)
        ctx.mask = x > 0
        return x * 2

    @staticmethod
    def backward(ctx, gradient):
        return gradient


class Wrapper(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    __torch_dispatch__ = classmethod(lambda *_: NotImplemented)


model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Tanh())
optimizer = torch.optim.Adam(model.parameters())
model(torch.ones(2)).sum().backward()
optimizer.step()
history = [Keeping.apply(model(torch.ones(2))) for _ in range(2)]
cache = {("a", 1): torch.ones(4)[:1], "b": {torch.eye(2).to_sparse()}}
wrapper = Wrapper._make_wrapper_subclass(Wrapper, [2])
wrapper.inner = torch.ones(2)
model[1].register_forward_hook(lambda *_: os.abort())
model(torch.ones(2))
