"""Several ranks at once: `compare`, `report`, `merge`, and saving shards. The jobs are real."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from debuggers import ROOT
from jobs import children_of, groups_in, hung_job, line_of, torchrun
from programs import SOURCES, wait_until
from runs import TOOL, tool, tool_json, waiting

GUIDE = ROOT / "docs/ranks.md"
MISMATCH = [
    f"rank 2 in broadcast float32[333], {line_of('broadcast')}",
    f"ranks 0, 1, 3 in all_reduce float32[777], {line_of('all_reduce')}",
]


def wait_for_places(job, *words):
    """A rank says that it is ready a moment before it gets to where it hangs."""
    wait_until(lambda: all(word in "\n".join(job.lines()) for word in words))
    return job


@pytest.fixture(scope="module")
def mismatched(torch, scratch):
    with hung_job(torchrun(torch, 4), scratch("mismatch"), "mismatch", 4) as job:
        yield wait_for_places(job, "broadcast", "ranks 0, 1, 3 in all_reduce")


@pytest.fixture(scope="module")
def reports(mismatched, scratch):
    return mismatched.write_reports(scratch("reports"))


@pytest.fixture(scope="module")
def replicas(torch, scratch):
    with contextlib.ExitStack() as stack:
        lines = ([torch.python, SOURCES / "replicas.py", scratch("replicas"), n] for n in range(3))
        yield [stack.enter_context(waiting(line)).pid for line in lines]


def cores_of(pids, folder):
    subprocess.run(
        ["gcore", "-o", folder / "core", *map(str, pids)], check=True, capture_output=True
    )
    return [folder / f"core.{pid}" for pid in pids]


# ---- Hangs


def test_mismatched_collectives(mismatched):
    lines = mismatched.lines()
    assert lines[:2] == MISMATCH
    assert lines[3] == (
        "  If they stay there, their collectives do not match: "
        "broadcast float32[333] on rank 2, against all_reduce float32[777] on ranks 0, 1, 3."
    )
    assert "  On rank 2: 1 tensor is not finite, among them model.module.2.bias.grad" in lines
    assert lines[-2] == f"  tensorloupe pid {mismatched.pids[2]} report"
    assert mismatched.lines("report", "--limit", "1")[1] == "... and 1 more: raise --limit"


def test_json_has_each_report_with_its_group(mismatched):
    answers = mismatched.json("report")
    assert [each["group"] for each in answers] == [1, 1, 0, 1]
    read = answers[2]["result"]["read"]
    assert read["rank"] == {"role": "rank", "number": 2, "world_size": 4, "source": "process group"}
    assert read["collective"]["name"] == "broadcast"
    assert read["collective"]["tensor"]["shape"] == [333]


def test_a_rank_goes_by_its_number_and_not_its_position(mismatched):
    given = [mismatched.pids[3], mismatched.launcher, mismatched.pids[2]]
    lines = tool("pid", *given).stdout.splitlines()
    assert lines[0].startswith("rank 3 in all_reduce")
    assert lines[1].startswith("rank 2 in broadcast")
    assert f"Left out: pid {mismatched.launcher}: it is the launcher." in lines
    assert "Nothing is known of ranks 0, 1, of the job's 4." in lines
    assert groups_in(tool_json("pid", *given, "compare")) == {"model.module.0.weight": [[0], [2]]}


def test_the_launcher_leads_to_its_ranks(mismatched):
    advice = tool_json("pid", mismatched.launcher)["next"][0]
    assert advice == f"tensorloupe pid $(pgrep -P {mismatched.launcher})"


def test_no_collective_is_said_to_wait_for_a_bystander(mismatched):
    with waiting([sys.executable, "-c", "print('waiting', flush=True); input()"]) as bystander:
        text = tool("pid", *mismatched.pids, bystander.pid).stdout
    assert f"pid {bystander.pid} at " in text
    assert "waits for" not in text


def test_one_rank_in_a_debugger(start, mismatched):
    with start() as debugger:
        debugger.attach(mismatched.pids[2])
        lines = debugger.run("tensor report").splitlines()
    assert "  Rank 2 of 4" in lines
    assert "float32[333]" in lines[lines.index("  In broadcast") + 1]


def test_cores_give_the_same_answers(mismatched, tmp_path):
    cores = cores_of(mismatched.pids, tmp_path)
    assert tool("core", *cores).stdout.splitlines()[:2] == MISMATCH
    assert tool("core", *cores, "compare").stdout.splitlines() == mismatched.lines("compare")
    done = tool("core", *cores, tmp_path / "absent", status=1)
    assert done.stdout.splitlines()[:2] == MISMATCH
    assert "absent" in done.stderr
    shutil.rmtree(tmp_path)


def test_uneven_batches(torch, tmp_path):
    with hung_job(torchrun(torch, 3), tmp_path, "uneven", 3) as job:
        lines = wait_for_places(job, "all_reduce", "ranks 1, 2 in barrier").lines()
        steps = "They are at different steps: step is 2 on ranks 1, 2; 3 on rank 0."
        assert job.lines("compare")[-1] == steps
        assert job.json("compare")["same_step"] is False
        bucket = tool_json("pid", job.pids[0])["read"]["collective"]["tensor"]
    assert lines[:2] == [
        f"rank 0 in all_reduce float32[36], {line_of('backward')}",
        f"ranks 1, 2 in barrier, {line_of('barrier')}",
    ]
    assert f"  {steps}" in lines
    assert bucket["holder"] == "DDP bucket 0 of model"


def test_a_rank_stuck_in_its_loader(torch, tmp_path):
    with hung_job(torchrun(torch, 3), tmp_path, "loader", 3) as job:
        wait_for_places(job, "rank 1 in a DataLoader", "ranks 0, 2 in all_reduce")
        (worker,) = children_of(job.pids[1])
        lines = tool("pid", *job.pids, worker).stdout.splitlines()
        compared = tool_json("pid", *job.pids, worker, "compare")
        its_own = tool("pid", worker).stdout
        refusal = tool("pid", worker, "save", "model", tmp_path / "{rank}.safetensors", status=1)
    assert lines[:2] == [
        f"rank 1 in a DataLoader, {line_of('loader')}",
        f"ranks 0, 2 in all_reduce float32[36], {line_of('backward')}",
    ]
    assert "  The collective of ranks 0, 2 waits for rank 1." in lines
    assert f"Left out: pid {worker}: it is a DataLoader's worker." in lines
    assert (compared["compared"], compared["differing"]) == (2, [])
    assert "A DataLoader's worker, of rank 1 of 3" in its_own
    assert "At __getitem__" in its_own
    assert "a DataLoader's worker" in refusal.stderr


def test_other_ways_to_wait(torch, tmp_path):
    with hung_job(torchrun(torch, 4), tmp_path, "scattered", 4) as job:
        lines = wait_for_places(
            job, "0 in all_reduce", "recv", "2 in barrier", "3 in barrier"
        ).lines()
        group = tool_json("pid", job.pids[0])["read"]["collective"]["group"]
    assert lines[:5] == [
        f"rank 0 in all_reduce int64[5, 2], {line_of('wait')}",
        f"rank 1 in recv float32[6], {line_of('recv')}",
        f"rank 2 in barrier, {line_of('meet')}, from {line_of('first meeting')}",
        f"rank 3 in barrier, {line_of('meet')}, from {line_of('second meeting')}",
        "Next",
    ]
    assert group == "0, 1"


def test_a_rank_that_has_not_joined_goes_by_its_environment():
    line = [sys.executable, "-c", "import os; print('waiting', flush=True); input()"]
    with waiting(line, env={**os.environ, "RANK": "5", "WORLD_SIZE": "8"}) as process:
        lines = tool("pid", process.pid).stdout.splitlines()
    assert lines[1] == "  Rank 5 of 8 by $RANK, with no process group now"


# ---- compare


def test_the_rank_that_has_strayed(mismatched):
    assert mismatched.lines("compare") == [
        "1 of 9 tensors differs between ranks 0, 1, 2, 3",
        "  model.module.0.weight  rank 2 | ranks 0, 1, 3: by up to 0.5 at [3, 5]",
    ]
    answer = mismatched.json("compare")
    assert (answer["compared"], answer["missing"], answer["same_step"]) == (9, [], True)
    (row,) = answer["differing"]
    assert row["groups"] == [[0, 1, 3], [2]]
    assert (row["max_abs"], row["max_abs_index"]) == (pytest.approx(0.5), [3, 5])


def test_patterns(mismatched):
    (row,) = mismatched.json("compare", "*.grad")["differing"]
    assert (row["name"], row["max_abs"]) == ("model.module.2.bias.grad", "nan")
    assert groups_in(mismatched.json("compare", "optimizer.state")) == {
        "optimizer.state[model.module.2.weight]['exp_avg']": [[0, 2], [1, 3]]
    }
    error = tool("pid", *mismatched.pids, "compare", "nothing", status=1).stderr
    assert "no name matches the pattern" in error


def test_every_kind_of_difference(replicas):
    answer = tool_json("pid", *replicas, "compare", "model", status=3)
    found = {
        row["name"].removeprefix("model."): (row["groups"], row["max_abs"], row["max_abs_index"])
        for row in answer["differing"]
    }
    second, third = [[0, 2], [1]], [[0, 1], [2]]
    dtypes = [
        "uint8",
        "int8",
        "int16",
        "int32",
        "int64",
        "float16",
        "bfloat16",
        "float32",
        "float64",
    ]
    assert found == {
        **{f"of_{name}": (second, 3, [2, 1]) for name in dtypes},
        "of_bytes": (second, 3, [2999]),
        "of_bool": (second, 1, [3]),
        "of_complex": (second, 5, [2]),
        "widest": (second, 2**63 + 1, [1]),
        "signed_zero": (third, 0, [2]),
        "infinite": (third, "inf", [3]),
        "all_nan": (third, 2, [1]),
        "one_nan": ([[0], [1], [2]], "nan", [70_000]),
        "three_ways": ([[0], [1], [2]], 3, [4_999_999]),
        "scalar": ([[1, 2], [0]], 1, []),
        "reshaped": (second, None, None),
        "recast": (third, None, None),
        "on_meta": ([[1], [2]], 4, [0]),
    }
    assert set(answer["missing"]) == {"model.lacking", "model.its_own"}
    assert answer["only_on"] == [{"name": "model.its_own", "positions": [1]}]
    assert answer["missing_from"] == [{"name": "model.lacking", "positions": [1]}]
    assert [(row["name"], row["positions"]) for row in answer["unread"]] == [("model.on_meta", [0])]
    assert answer == tool_json("pid", *replicas, "compare", "model", "--threads", "1", status=3)

    text = tool("pid", *replicas, "compare", "model", "--limit", "99", status=3).stdout
    assert ": float32[2, 3] against float32[3, 2]" in text
    assert f"Missing from pid {replicas[1]}: model.lacking" in text


def test_digests_give_the_same_groups_and_a_true_bound(replicas, tmp_path):
    direct = tool_json("pid", *replicas, "compare", status=3)
    (tmp_path / "all.json").write_text(
        tool("pid", *replicas, "report", "--json", "--digests").stdout
    )
    merged = tool_json("merge", tmp_path / "all.json", status=3)
    assert groups_in(merged) == groups_in(direct)
    for key in ("compared", "sharded", "missing", "missing_from", "only_on", "unread", "steps"):
        assert merged[key] == direct[key], key
    bounds = {row["name"]: row.get("max_abs_at_least") for row in merged["differing"]}
    for row in direct["differing"]:
        if isinstance(row["max_abs"], (int, float)):
            assert 0 <= bounds[row["name"]] <= row["max_abs"], row
    assert (bounds["model.of_float16"], bounds["model.one_nan"]) == (3, "nan")


def test_a_long_container_is_compared_in_full(replicas):
    answer = tool_json("pid", *replicas, "compare", "*['exp_avg']")
    assert answer["compared"] == 1500
    assert list(groups_in(answer).values()) == [[[0, 1], [2]]]


def test_what_one_core_lacks_is_named_and_the_others_are_compared(replicas, tmp_path):
    answer = tool_json("core", *cores_of(replicas, tmp_path), "compare", "loose", status=3)
    assert groups_in(answer) == {"loose": [[1], [2]]}
    assert answer["unread"][0]["positions"] == [0]
    shutil.rmtree(tmp_path)


def test_too_few(replicas):
    assert "two or more" in tool("pid", replicas[0], "compare", status=1).stderr
    assert "given twice" in tool("pid", replicas[0], replicas[0], "compare", status=1).stderr


def test_they_are_paused_together_and_all_let_go(replicas):
    def states():
        return {Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] for pid in replicas}

    line = [TOOL, "pid", *map(str, replicas), "compare", "*"]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
        while states() != {"t"}:
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: states() == {"S"})


def test_a_debugger_says_where_to_run_it(mismatched):
    assert "tensorloupe core|pid" in tool("help", "compare").stdout
    line = ["gdb", "-batch", "-ex", "tensor compare"]
    assert "run it in a shell" in tool(*line, status=1).stderr


# ---- merge


def test_merging_gives_the_same_answers(mismatched, reports):
    lines = tool("merge", *reports).stdout.splitlines()
    assert lines[:-2] == mismatched.lines()[:-3]
    merged, direct = tool_json("merge", reports[0].parent), mismatched.json("compare")
    assert groups_in(merged) == groups_in(direct)
    assert (merged["compared"], merged["missing"]) == (direct["compared"], [])
    assert merged["differing"][0]["max_abs"] is None
    assert [place["ranks"] for place in merged["places"]] == [[2], [0, 1, 3]]
    assert json.loads(reports[0].read_text())["format"] == 1


def test_a_missing_or_damaged_file_is_named(reports, tmp_path):
    whole = reports[1].read_text()
    damages = {
        "cut": (whole[:-200], "it is cut short"),
        "empty": ("", "it is empty"),
        "other": ('{"a": 1}', "it is not the answer"),
        "broken": (whole.replace(":[", ":]", 1), "its JSON is damaged"),
        "digest": (whole.replace('"digest":"', '"digest":"x', 1), "its digests are damaged"),
        "later": (whole.replace('"format":1', '"format":2'), "it has format 2"),
        "absent": (None, "No such file"),
    }
    for name, (content, cause) in damages.items():
        path = tmp_path / name
        if content is not None:
            path.write_text(content)
        text = tool("merge", reports[0], path, *reports[2:], status=3).stdout
        assert f"Left out: {path}: {cause}" in text
        assert "Nothing is known of rank 1, of the job's 4." in text
        assert "model.module.0.weight  rank 2 | ranks 0, 3" in text
        assert cause in tool("merge", path, status=1).stderr
    assert "give the files" in tool("merge", status=2).stderr


def test_files_as_launchers_and_editors_leave_them(reports, tmp_path):
    texts = [path.read_text() for path in reports]
    clean = tool("merge", *reports).stdout
    indented = [json.dumps(json.loads(text), indent=2, sort_keys=True) for text in texts]
    variants = [
        "".join(texts),
        "\ufeff" + "\n".join(indented).replace("\n", "\r\n"),
        "".join(f'Defaulted container "main"\n[warning] slow\n{text}' for text in texts),
    ]
    for content in variants:
        (tmp_path / "all.json").write_text(content)
        assert tool("merge", tmp_path / "all.json").stdout == clean
        assert tool("merge", "-", input=content).stdout == clean
    after_damage = tool("merge", "-", input=f"{texts[1][:500]}\n{texts[0]}{texts[2]}", status=3)
    assert "between ranks 0, 2" in after_damage.stdout


def test_text_in_a_file_stays_text(reports):
    hostile = reports[0].read_text().replace("job.py", "\\u001b[2J\\n.py")
    assert "\\x1b[2J\\x0a.py" in tool("merge", "-", input=hostile).stdout


def test_ten_thousand_ranks(reports, tmp_path):
    usual, odd = (path.read_text() for path in (reports[0], reports[2]))
    for rank in range(10_000):
        numbers = f'"number":{rank},"world_size":10000'
        text = re.sub('"number":.,"world_size":4', numbers, odd if rank == 7777 else usual)
        if rank != 42:
            (tmp_path / f"{rank}.json").write_text(text)
    lines = tool("merge", tmp_path).stdout.splitlines()
    shutil.rmtree(tmp_path)
    assert lines[0].startswith("rank 7777 in broadcast")
    assert lines[1].startswith("ranks 0-41, 43-7776, 7778-9999 in all_reduce")
    assert lines[-2].startswith("  model.module.0.weight  rank 7777 | ranks 0-41")
    assert lines[-1] == "Nothing is known of rank 42, of the job's 10000."


def test_the_recipe_for_mpirun(torch, tmp_path):
    """The job is started by mpirun too. The recipe's pgrep finds only this one's ranks."""
    blocks = re.findall(r"```sh\n(.*?)```", GUIDE.read_text(), re.S)
    (recipe,) = (block for block in blocks if "mpirun" in block)
    (tmp_path / "hosts").write_text("localhost slots=4\n")
    settings = {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_plm_rsh_agent": "false",  # nothing is to be started elsewhere
        "PATH": f"{TOOL.parent}:{os.environ['PATH']}",
    }
    launch = ["env", *(f"{name}={value}" for name, value in settings.items())]
    launch += ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", "4", torch.python]
    own_ranks = f"^{re.escape(torch.python)} [^ ]*job.py {tmp_path} "
    with hung_job(launch, tmp_path, "mismatch", 4) as job:
        wait_for_places(job, "broadcast", "ranks 0, 1, 3 in all_reduce")
        assert "[t]rain.py" in recipe
        printed = subprocess.check_output(
            ["sh", "-ec", recipe.replace("[t]rain.py", own_ranks)],
            cwd=tmp_path,
            env={**os.environ, **settings},
            text=True,
        )
    assert printed.splitlines()[:2] == MISMATCH
    assert "model.module.0.weight  rank 2 | ranks 0, 1, 3" in printed
