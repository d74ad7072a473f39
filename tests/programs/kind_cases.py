"""Tensors that are more than strided memory."""

import contextlib
import functools
import importlib

import torch
from case import RELEASE, Case, keep, ramp, weight
from dense_cases import exact_values
from torch.autograd import forward_ad


def speckled(*shape, dtype=torch.float32):
    return (torch.randn(shape) * 9 * (torch.rand(shape) < 0.4)).to(dtype)


def sparse():
    def compressed(layout, *blocks, shape=(4, 6), dtype=torch.float32):
        return getattr(speckled(*shape, dtype=dtype), f"to_sparse_{layout}")(*blocks)

    def uncoalesced():
        return torch.sparse_coo_tensor([[1, 0, 1], [2, 0, 2]], [3, 4, 5], (2, 3))

    def narrow_indices():
        starts, columns = torch.tensor([0, 1, 2]).int(), torch.tensor([1, 0]).int()
        return torch.sparse_csr_tensor(starts, columns, torch.tensor([1.5, 2]), (2, 2))

    cases = {
        "coo": lambda: speckled(3, 5).to_sparse(),
        "coo long": lambda: speckled(60, 70).to_sparse(),
        "coo hybrid": lambda: speckled(3, 2, 4, dtype=torch.float64).to_sparse(2),
        "coo scalar": lambda: torch.tensor(2.0).to_sparse(),
        "coo empty": lambda: torch.zeros(2, 3, dtype=torch.int32).to_sparse(1),
        "coo uncoalesced": uncoalesced,
        "coo bool": lambda: speckled(3, 3, dtype=torch.bool).to_sparse(),
        "coo weight": lambda: speckled(2, 3).to_sparse().requires_grad_(),
        "coo result": lambda: weight(2, 2).to_sparse(),
        "coo meta": Case(lambda: speckled(3, 5).to_sparse().to("meta"), since=(2, 4)),
        "csr int32": narrow_indices,
        "csr empty": lambda: torch.zeros(2, 3).to_sparse_csr(),
        "csr batched": Case(lambda: (ramp(2, 2, 3) + 1).to_sparse_csr(), since=(2, 0)),
        "csr hybrid": Case(lambda: speckled(3, 3, 2).to_sparse_csr(dense_dim=1), since=(2, 1)),
    }
    for layout, blocks in {"csr": (), "csc": (), "bsr": [(2, 3)], "bsc": [(2, 3)]}.items():
        make = functools.partial(compressed, layout, *blocks)
        cases[layout] = Case(make, since=(2, 0) if blocks else (0, 0))
        cases[f"{layout} long"] = Case(
            functools.partial(make, shape=(60, 90), dtype=torch.float64), since=(2, 0)
        )
        cases[f"{layout} meta"] = Case(lambda make=make: make().to("meta"), since=(2, 4))
    return cases


def quantized():
    def per_tensor(dtype, shape=(3, 5), scale=0.3, zero_point=2):
        return torch.quantize_per_tensor(torch.randn(shape) * 2, scale, zero_point, dtype)

    def per_channel(dtype, axis=0, shape=(3, 4), floats=False):
        count = shape[axis]
        zero_points = torch.rand(count) * 3 if floats else torch.randint(5, (count,))
        return torch.quantize_per_channel(
            torch.randn(shape), torch.rand(count) / 5 + 0.01, zero_points, axis, dtype
        )

    makers = {
        **{
            f"per tensor {name}": functools.partial(per_tensor, getattr(torch, name))
            for name in ("qint8", "quint8", "qint32", "quint4x2", "quint2x4")
        },
        "tiny scale": lambda: per_tensor(torch.qint32, scale=1e-5, zero_point=0),
        "whole scale": lambda: per_tensor(torch.qint8, scale=2.0, zero_point=-3),
        "quantized long": lambda: per_tensor(torch.quint8, (40, 50), 0.05, 128),
        "quantized view": lambda: per_tensor(torch.qint8).t()[1:],
        "quantized empty": lambda: per_tensor(torch.qint8, (0, 2)),
        "per channel": lambda: per_channel(torch.qint8),
        "per channel, last axis": lambda: per_channel(torch.quint8, 2, (2, 3, 30)),
        "float parameters": lambda: per_channel(torch.quint8, floats=True),
        "float parameters, packed": lambda: per_channel(torch.quint4x2, floats=True),
    }
    return {name: Case(make, expect=exact_values) for name, make in makers.items()}


def nested():
    def make(*shapes, **options):
        return torch.nested.nested_tensor([torch.randn(shape) for shape in shapes], **options)

    return {
        "nested vectors": lambda: make((3,), (30,), (0,)),
        "nested cubes": lambda: make((2, 2, 3), (3, 1, 3), dtype=torch.float64),
        "nested scalars": Case(lambda: make((), ()), since=(2, 1)),
        "nested long": lambda: make((40, 50), (2, 50)),
        "nested transposed": lambda: make((2, 3), (4, 3)).transpose(1, 2),
        "nested weight": Case(lambda: make((2,), (3,), requires_grad=True), since=(2, 1)),
        "nested result": Case(lambda: make((2,), (3,), requires_grad=True) * 2, since=(2, 1)),
        "nested none": Case(lambda: torch.nested.nested_tensor([]), since=(2, 1)),
        "named": Case(lambda: ramp(2, 1, 3).refine_names("batch", None, "C"), until=(2, 12)),
        "named vector": Case(lambda: weight(3).refine_names("N"), until=(2, 12)),
    }


class Square(torch.autograd.Function):
    forward = staticmethod(lambda context, x: x * x)
    backward = staticmethod(lambda context, grad: grad)


@functools.lru_cache(maxsize=None)
def dual_level():
    return forward_ad.enter_dual_level()


def graph_names(tensor):
    found, pending = [], [tensor.grad_fn]
    while pending:
        node = pending.pop(0)
        if node is not None and node not in found:
            found.append(node)
            pending += [source for source, _ in node.next_functions]
    return [type(node).__name__ for node in found]


def autograd():
    def dual(primal, tangent):
        dual_level()
        return forward_ad.make_dual(primal, tangent)

    def view(context, change):
        base = weight(2, 3) * 1
        with context():
            result = base[0]
        if change:
            base.add_(1)
        return result

    def stale():
        base = torch.ones(2, 2, requires_grad=True) * 1
        result = base[0]
        base.mul_(3)
        return result

    def assigned():
        target = torch.zeros(3)
        target[1:] = weight(2)
        return target

    def inference():
        with torch.inference_mode():
            return ramp(3) + 1

    def with_grad():
        leaf = weight(2, 2)
        (leaf * leaf).sum().backward()
        return leaf

    def diamond():
        hidden = torch.nn.functional.linear(torch.ones(2, 3), weight(4, 3), weight(4))
        return (hidden.relu() + Square.apply(hidden)).sum()

    return {
        "python function": lambda: Square.apply(weight(2)),
        "assigned in place": assigned,
        "view under no_grad": lambda: view(torch.no_grad, change=False),
        "view under no_grad, base changed": Case(
            lambda: view(torch.no_grad, change=True), since=(2, 3)
        ),
        "fresh view": lambda: view(contextlib.nullcontext, change=False),
        "stale view": Case(stale, says=r"tensor\(\[3\., 3\.\], grad_fn=<stale>\)"),
        "inference": inference,
        "zero tensor": lambda: torch._efficientzerotensor((2, 3), dtype=torch.float64),
        "tangent": lambda: dual(torch.randn(2, 3), torch.randn(2, 3)),
        "tangent of a result": lambda: dual(weight(3), torch.ones(3)).sin(),
        "tangent of a scalar": lambda: dual(torch.tensor(1.0), torch.tensor(0.1)),
        "with grad": Case(with_grad, expect=lambda leaf: repr(leaf.grad)),
        "diamond": Case(diamond, expect=graph_names),
    }


def transforms():
    return importlib.import_module("torch.func" if RELEASE >= (2, 0) else "functorch")


def wrappers():
    def escape(transform, value):
        """The argument that a transformed function sees."""
        seen = []
        transform(lambda x: (seen.append(x), x.sum())[1])(value)
        return seen[0]

    def stale_functional():
        base = torch._to_functional_tensor(torch.ones(2, 2))
        torch._enable_functionalization(reapply_views=True)
        try:
            view = base[0]
            base.add_(5)
        finally:
            torch._disable_functionalization()
        return keep((base, view))[1]

    def distributed():
        from torch.distributed.device_mesh import init_device_mesh
        from torch.distributed.tensor import Replicate, distribute_tensor

        if not torch.distributed.is_initialized():
            from torch.testing._internal.distributed.fake_pg import FakeStore

            torch.distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=1)
        return distribute_tensor(ramp(4, 2), init_device_mesh("cpu", (1,)), [Replicate()])

    functorch_c = torch._C._functorch
    return {
        "functional": lambda: torch._to_functional_tensor(ramp(2, 3, dtype=torch.int32)),
        "stale functional": Case(stale_functional, says=r"float32\[2\] cpu functional\n<pending>"),
        "vmap": lambda: functorch_c._add_batch_dim(torch.randn(2, 2, 3), 1, 1),
        "vmap twice": lambda: escape(
            lambda f: transforms().vmap(transforms().vmap(f)), ramp(2, 3, 2)
        ),
        "after grad": lambda: escape(transforms().grad, torch.randn(3)),
        "functionalize": Case(
            lambda: functorch_c._wrap_functional_tensor(ramp(2, 2), 1), since=(2, 0)
        ),
        "dtensor": Case(
            distributed,
            says=r"DTensor\(local_tensor=tensor\(\[\[0\., 1\.\],[^)]*\[6\., 7\.\]\]\), "
            r"shape=\[4, 2\], placements=\(Replicate\(\),\)\)",
            since=(2, 5),
        ),
    }


class Wrapped(torch.Tensor):
    @staticmethod
    def __new__(cls, *shape):
        return torch.Tensor._make_wrapper_subclass(cls, shape)

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        raise NotImplementedError


class Subclass(torch.Tensor):
    pass


def valueless():
    def fake():
        from torch._subclasses.fake_tensor import FakeTensorMode

        return keep(FakeTensorMode()).from_tensor(torch.ones(2, 3))

    def symbolic():
        from torch._subclasses.fake_tensor import FakeTensorMode
        from torch.fx.experimental.symbolic_shapes import ShapeEnv

        mode = keep(FakeTensorMode(shape_env=ShapeEnv()))
        return mode.from_tensor(torch.ones(5, 1, 7), static_shapes=False)

    def jagged():
        return torch.nested.nested_tensor([ramp(2, 3), ramp(4, 3)], layout=torch.jagged)

    cases = {
        "subclass": Case(lambda: ramp(2).as_subclass(Subclass), says=r"tensor\(\[0\., 1\.\]\)"),
        "wrapper subclass": Case(
            lambda: Wrapped(2, 3),
            says=r"float32\[2, 3\] cpu Wrapped.*\n<wrapper subclass: Wrapped>",
        ),
        "fake": Case(fake, says=r"float32\[2, 3\] cpu FakeTensor\n<fake: .*>"),
        "symbolic": Case(
            symbolic, says=r"float32\[\?, 1, \?\] cpu FakeTensor\n<symbolic>", since=(2, 1)
        ),
        "jagged": Case(
            jagged,
            says=r"float32\[2, \?, 3\] cpu NestedTensor inner=_values,_offsets\n"
            "<wrapper subclass: NestedTensor>",
            since=(2, 4),
        ),
        "jagged, with its sizes in Python": Case(
            jagged,
            says=r"float32\[\?\] cpu stale_shape=\[0\] NestedTensor inner=_values,_offsets\n"
            "<wrapper subclass: .*>",
            since=(2, 3),
            until=(2, 3),
        ),
    }
    if torch.backends.mkldnn.is_available():  # Debian builds without it on some machines
        cases["mkldnn"] = Case(
            lambda: ramp(2, 3).to_mkldnn(), says=r"float32\[2, 3\] cpu\n<opaque: mkldnn>"
        )
    return cases
