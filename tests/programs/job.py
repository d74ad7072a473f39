"""job.py FOLDER SCENARIO: one rank of a job that hangs. A comment marks each line that is found."""

import json
import os
import re
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist
from oracle import record
from torch import nn

folder, scenario = Path(sys.argv[1]), sys.argv[2]
torch.set_num_threads(1)
torch.manual_seed(0)


def announce(**facts):
    """The rank is about to hang."""
    (folder / str(rank)).mkdir()
    torch.save(facts.pop("state", {}), folder / str(rank) / "state.pt")
    record(folder / str(rank), pid=os.getpid(), **facts)
    (folder / str(rank) / "ready").touch()


def make_model():
    return nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.Linear(16, 2))


def take_step(model, optimizer, batch):
    optimizer.zero_grad()
    model(batch).square().sum().backward()  # backward
    optimizer.step()


def mismatch():
    """Rank 2 has strayed, in its weights too. Rank 3 is in a function that hides `model`."""
    model = nn.parallel.DistributedDataParallel(make_model())
    optimizer = torch.optim.Adam(model.parameters())
    for step in range(3):  # noqa: B007 (it is looked for)
        take_step(model, optimizer, torch.arange(32.0).view(4, 8))
    if rank == 2:
        model.module[0].weight.data[3, 5] += 0.5
        model.module[2].bias.grad[1] = float("nan")
    if rank in (0, 2):
        optimizer.state[model.module[2].weight]["exp_avg"][1, 7] += 2
    announce()
    synchronize(model if rank != 3 else None)


def synchronize(model):
    if rank == 2:
        dist.broadcast(torch.ones(333), src=0)  # broadcast
    else:
        dist.all_reduce(torch.ones(777))  # all_reduce


def uneven():
    """Rank 0 has one batch more than the others."""
    model = nn.parallel.DistributedDataParallel(nn.Linear(8, 4))
    optimizer = torch.optim.Adam(model.parameters())
    for step in range(4 if rank == 0 else 3):
        if step == 3:
            announce()
        take_step(model, optimizer, torch.randn(4, 8) + rank)
    announce()
    dist.barrier()  # barrier


class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 40

    def __getitem__(self, index):
        if rank == 1 and index == 8:
            time.sleep(600)
        return torch.ones(8)


def loader():
    """Rank 1's worker never gives its third batch."""
    model = nn.parallel.DistributedDataParallel(nn.Linear(8, 4))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    batches = torch.utils.data.DataLoader(
        Samples(), 4, num_workers=1, multiprocessing_context="fork"
    )
    for step, batch in enumerate(batches):  # loader
        take_step(model, optimizer, batch)
        if step == 1:
            announce()


def meet():
    dist.barrier()  # meet


def scattered():
    """Each rank is somewhere else, and two of those places share a line."""
    pair = dist.new_group([0, 1])
    announce()
    if rank == 0:
        work = dist.all_reduce(torch.ones(5, 2, dtype=torch.int64), group=pair, async_op=True)
        work.wait()  # wait
    elif rank == 1:
        dist.recv(torch.ones(6), src=0)  # recv
    elif rank == 2:
        meet()  # first meeting
    else:
        meet()  # second meeting


def make_sharded_model():
    """Two replicas of two shards each."""
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard

    mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("replicas", "shards"))
    model = nn.Sequential(nn.Linear(8, 5), nn.Tanh(), nn.Linear(5, 3))
    for part in (model[0], model[2], model):
        fully_shard(part, mesh=mesh)
    return model


def sharded():
    """Rank 3's copy of one shard has strayed from rank 1's."""
    model = make_sharded_model()
    optimizer = torch.optim.Adam(model.parameters())
    for parameter in model.parameters():  # the gloo of early releases cannot average replicas
        parameter.grad = parameter.detach() * 2
    optimizer.step()
    if rank == 3:
        model[0].weight.to_local().data[1, 2] += 0.25
    state = {key: each.to_local().clone() for key, each in model.state_dict().items()}
    model[0].register_forward_pre_hook(lambda *_: (announce(state=state), time.sleep(600)))
    model(torch.ones(4, 8))


def flat():
    """The first FSDP."""
    from torch.distributed.fsdp import FullyShardedDataParallel

    model = FullyShardedDataParallel(nn.Linear(8, 4), device_id=torch.device("cpu"))
    optimizer = torch.optim.Adam(model.parameters())
    take_step(model, optimizer, torch.randn(4, 8))
    announce()
    time.sleep(600)


def reloaded():
    """Takes back the shards that were saved from `sharded`, with the code of the guide."""
    from safetensors import safe_open

    model = make_sharded_model()
    guide = (Path(__file__).parents[2] / "docs/rescue.md").read_text()
    scope = {**globals(), "safe_open": safe_open, "model": model}
    os.chdir(folder.parent)
    exec(re.search(r"def load\(.*?\n\n\n", guide, re.S)[0], scope)
    exec(re.search(r"with torch.no_grad.*?(?=```)", guide, re.S)[0], scope)
    expected = torch.load(folder.parent / str(rank) / "state.pt")
    with safe_open(f"model-{rank}.safetensors", "pt") as file:
        shards = json.loads(file.metadata()["shards"])
    for key, tensor in model.state_dict().items():
        assert torch.equal(tensor.to_local(), expected[key])
        assert shards[key] == {
            "shape": list(tensor.shape),
            "placements": repr(tensor.placements),
            "coordinate": list(tensor.device_mesh.get_coordinate()),
        }
    announce()
    time.sleep(600)


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    rank = int(os.environ.get("RANK") or os.environ["OMPI_COMM_WORLD_RANK"])
    size = int(os.environ.get("WORLD_SIZE") or os.environ["OMPI_COMM_WORLD_SIZE"])
    dist.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=size)
    globals()[scenario]()
