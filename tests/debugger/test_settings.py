"""Names under DDP, FSDP, torch.compile and a DataLoader, in tests/programs/settings.py."""

import contextlib
import os
import re
import signal
import subprocess

from programs import SOURCES
from runs import Subject, tool, wait_until_asleep, waiting


@contextlib.contextmanager
def first_of_two_ranks(argv, folder):
    with subprocess.Popen([*argv, "1"], stdout=subprocess.DEVNULL) as other:
        try:
            with waiting([*argv, "0"]) as process:
                yield Subject("pid", process.pid, folder / "0")
        finally:
            other.kill()


def check_ddp(argv, folder):
    with first_of_two_ranks(argv, folder) as rank:
        # PyTorch 2.3 keeps three meta tensors in a module of its own, which is not entered.
        rows = {key: row for key, row in rank.rows().items() if row["device"] != "meta"}
        rank.check_names(rows)
        holders = {row["holder"] for row in rows.values()}
        assert {"DDP bucket 0 of model", "DDP bucket 1 of model"} <= holders
        assert "the part of DDP bucket 0 for model.module.2.0.bias" in holders
        groups = {
            each["name"]: each["bytes"] for each in rank.json("list --group holder")["groups"]
        }
        assert groups["DDP buckets of model"] == groups["model.parameters()"]

        text = rank.text("stack")
        assert re.search(r"^Waiting in c10d::.*Work::wait$", text, re.M)
        assert re.search(
            r"^#\d+ c10d::.*Work::wait\n(.*\n)*all_reduce \(torch/distributed/", text, re.M
        )


def check_fsdp(argv, folder):
    """It has stopped in the forward of model.1, whose parameters are gathered just now."""
    with first_of_two_ranks(argv, folder) as rank:
        rows = rank.rows()
        rank.check_names(rows)
        assert {key for key, row in rows.items() if row["parameter"]} == {*rank.facts["parameters"]}
        holders = {row["holder"] for row in rows.values()}
        assert {f"FSDP's gathered copy of model.{n}.0.weight" for n in range(3)} <= holders

        weight = "model.1.0.weight"
        info = rank.json(f"info {weight}")
        assert (info["shape"], info["local"]) == ([8, 8], "[4, 8]")
        assert info["placements"] == "(Shard(dim=0),)"
        shown, note = rank.text(f"print {weight}").split("\nnote: ")
        assert shown.replace(", requires_grad=True", "") == (
            f"DTensor(local_tensor={rank.facts['shard']}, shape=[8, 8], placements=(Shard(dim=0),))"
        )
        assert "this rank's shard" in note
        assert rank.json(f"stats {weight}")["count"] == 32
        assert rank.json(f"find {weight} nan")["notes"] == [note]
        assert rank.text(f"print {weight}[1, 2].item()") == f"nan\nnote: {note}"
        assert weight in [row["name"] for row in rank.json("list --nonfinite")["tensors"]]
        assert "placements=(Partial(sum),))\nnote: these are this rank's terms" in rank.text(
            "print terms"
        )
        assert rank.text("print copies").endswith("placements=(Replicate(),))")


def check_compile(argv, folder):
    with waiting(argv) as process:
        subject = Subject("pid", process.pid, folder)
        rows = subject.rows()
        subject.check_names(rows)
        assert any(
            "saved by CompiledFunctionBackward" in (row["holder"] or "") for row in rows.values()
        )
        text = subject.text("list --limit 10000")
        assert "FakeTensor" not in text
        folded = int(re.search(r"^and (\d+) fake tensors from tracing", text, re.M)[1])
        assert folded + len(re.findall(r"^.{10}  0x", text, re.M)) == len(rows)


def check_loader(argv, folder):
    with waiting(argv) as process:
        worker = Subject("pid", None, folder)
        worker.which = worker.facts["pid"]
        try:
            wait_until_asleep(worker.which)
            rows = worker.rows()
            for address, name in worker.facts["names"].items():
                assert rows[address]["name"].endswith(name.removeprefix("self"))
            assert all(row["name"] for row in rows.values())
            worker.check_names_lead_back(rows.values())
            assert "__getitem__ (settings.py:" in worker.text("stack")
            waiting_for_it = tool("pid", process.pid, "stack").stdout
            assert waiting_for_it.startswith("Waiting in ")
            assert "_next_data (torch/utils/data/dataloader.py:" in waiting_for_it
        finally:
            os.kill(worker.which, signal.SIGKILL)


def test_names_in_a_setting(torch, setting, tmp_path):
    globals()[f"check_{setting}"](
        [torch.python, SOURCES / "settings.py", tmp_path, setting], tmp_path
    )
