"""settings.py FOLDER SETTING [RANK]: trains in one of several ways, records names, and waits."""

import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist
from oracle import address, names_in, record
from torch import nn

folder, setting = Path(sys.argv[1]), sys.argv[2]
torch.manual_seed(0)
torch.set_num_threads(1)


WIDTH = 512 if setting == "ddp" else 8  # DDP's first bucket has at least a megabyte


def make_model():
    return nn.Sequential(*(nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Tanh()) for _ in range(3)))


def train(model, optimizer):
    for _ in range(3):
        model(torch.ones(4, WIDTH)).sum().backward()
        optimizer.step()


def wait(where=folder, **facts):
    record(where, **facts)
    os.write(1, b"waiting\n")
    time.sleep(600)


def join():
    """Only rank 0 is looked at. The other waits at the same places."""
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    rank = int(sys.argv[3])
    dist.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    (folder / str(rank)).mkdir()
    return rank


def ddp():
    rank = join()
    model = nn.parallel.DistributedDataParallel(make_model(), bucket_cap_mb=1)
    optimizer = torch.optim.AdamW(model.parameters())
    train(model, optimizer)
    if rank == 1:
        wait(folder / "1")
    record(folder / "0", names=names_in(model, optimizer))
    os.write(1, b"waiting\n")
    dist.all_reduce(torch.ones(5))


def fsdp():
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard
    from torch.distributed.tensor import DTensor, Partial, Replicate

    rank, mesh, model = join(), init_device_mesh("cpu", (2,)), make_model()
    for part in (*model, model):
        fully_shard(part, mesh=mesh)
    optimizer = torch.optim.AdamW(model.parameters())
    train(model, optimizer)
    terms = DTensor.from_local(torch.ones(3), mesh, [Partial()])  # noqa: F841 (it is looked for)
    copies = DTensor.from_local(torch.ones(3), mesh, [Replicate()])  # noqa: F841
    shard = model[1][0].weight.to_local().detach()
    shard[1, 2] = float("nan")
    facts = {
        "names": names_in(model, optimizer),
        "parameters": [address(each) for each in model.parameters()],
        "shard": repr(shard),
    }
    del part, shard
    model[1][1].register_forward_hook(lambda *_: wait(folder / str(rank), **facts))
    model(torch.ones(4, WIDTH))


def compiled():
    model = torch.compile(make_model(), backend="aot_eager")
    optimizer = torch.optim.AdamW(model.parameters())
    train(model, optimizer)
    loss = model(torch.ones(4, WIDTH)).sum()  # noqa: F841
    wait(names=names_in(model, optimizer))


class Samples(torch.utils.data.Dataset):
    def __init__(self):
        self.rows = [torch.full([3], n) for n in range(8)]

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        sample = self.rows[index] * 2
        names = {address(self.rows[5]): "self.rows[5]", address(sample): "sample"}
        wait(names=names, pid=os.getpid())


def loader():
    for _ in torch.utils.data.DataLoader(Samples(), num_workers=1):
        pass


if __name__ == "__main__":  # from Python 3.14, a worker imports this file again
    {"ddp": ddp, "fsdp": fsdp, "compile": compiled, "loader": loader}[setting]()
