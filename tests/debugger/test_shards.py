"""Comparing and saving a model that fully_shard has spread over four ranks."""

import pytest
from jobs import groups_in, hung_job, torchrun
from runs import tool, tool_json


def test_shards(torch, tmp_path):
    with hung_job(torchrun(torch, 4), tmp_path, "sharded", 4) as job:
        answer = job.json("compare")
        apart = tool("pid", *job.pids[:2], "compare").stdout
        moments = tool_json("pid", *job.pids[:2], "compare", "exp_avg_sq")
        merged = tool_json("merge", *job.write_reports(tmp_path))
        refusal = tool("pid", *job.pids, "save", "model", tmp_path / "x.safetensors", status=1)
        said = job.lines("save", "model", tmp_path / "model-{rank}.safetensors")
        path = tmp_path / "optimizer.safetensors"
        optimizer = tool("pid", job.pids[0], "save", "optimizer", path).stdout
    (row,) = answer["differing"]
    assert (row["name"], row["shard"], row["groups"]) == ("model.0.weight", "[*, 1]", [[1], [3]])
    assert (row["max_abs"], row["max_abs_index"]) == (pytest.approx(0.25), [1, 2])
    assert groups_in(merged) == groups_in(answer)
    assert apart.startswith("No tensor could be compared between ranks 0, 1; 4 are sharded")
    assert (moments["sharded"], moments["differing"]) == (4, [])
    assert "put {rank} in its name" in refusal.stderr
    assert "4 of them are only this rank's shards: save the other ranks too" in said
    assert not [line for line in said if line.startswith("note")]

    assert "12 tensors" in optimizer
    assert "8 of them are only this rank's shards" in optimizer

    (tmp_path / "again").mkdir()
    with hung_job(torchrun(torch, 4), tmp_path / "again", "reloaded", 4) as job:
        assert job.json("compare")["differing"] == answer["differing"]


def test_the_first_fsdp(torch, tmp_path):
    path = tmp_path / "model-{rank}.safetensors"
    with hung_job(torchrun(torch, 2), tmp_path, "flat", 2) as job:
        answers = [job.json("compare", *pattern) for pattern in ([], ["*.grad"], ["exp_avg_sq"])]
        refusal = tool("pid", job.pids[0], "save", "model", path, status=1).stderr
        said = tool("pid", job.pids[0], "save", "model", path, "--partial", status=3).stdout
    assert [(each["sharded"], each["differing"]) for each in answers] == [(1, [])] * 3
    assert "its state_dict() has the hook" in refusal
    assert "1 of them is only this rank's shard" in said
