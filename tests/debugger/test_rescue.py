"""`save` and `diff` of a whole model, an optimizer, and dicts and lists of tensors."""

import contextlib
import json
import os
import re
import shlex
import struct
import subprocess

import pytest
from debuggers import ROOT
from jobs import WITH_SAFETENSORS, children_of, launched, torchrun
from programs import SOURCES, wait_until
from runs import tool, tool_json, wait_until_asleep, waiting

PROGRAM = SOURCES / "rescued.py"
SAVED = {name: name for name in ("model", "optimizer", "plain", "pair", "arrays")}
SAVED["all"] = "[model, optimizer, step, model.head.bias[:3]]"


def header_of(path):
    with path.open("rb") as file:
        return json.loads(file.read(*struct.unpack("<Q", file.read(8))))


def check_files(torch, folder, paths):
    """Real safetensors and PyTorch load them, and must get what PyTorch itself has saved."""
    line = [torch.python, PROGRAM, folder, "check", *paths]
    verdicts = subprocess.check_output(line, env={**os.environ, **WITH_SAFETENSORS}, text=True)
    assert verdicts.splitlines() == [f"{path.stem} True" for path in paths]


@pytest.fixture(scope="module")
def dead(torch, shared_scratch, core_of):
    folder = shared_scratch("rescued")
    return core_of("rescued", torch.python, PROGRAM, folder, "abort"), folder


@pytest.fixture(scope="module")
def core(dead):
    return dead[0]


@pytest.fixture(scope="module")
def checkpoint(core, scratch):
    path = scratch("checkpoint") / "model.safetensors"
    tool("core", core, "save", "model", path, "--force")
    return path


def test_in_a_debugger(start, mode, torch, dead, tmp_path):
    with contextlib.ExitStack() as stack:
        core, folder = dead
        if mode == "live":
            folder = tmp_path
            process = stack.enter_context(waiting([torch.python, PROGRAM, folder, "wait"]))
        debugger = stack.enter_context(start())
        if mode == "live":
            debugger.attach(process.pid)
        else:
            debugger.open_core(torch.python, core)
        paths = [tmp_path / f"{name}.safetensors" for name in SAVED]
        for expression, path in zip(SAVED.values(), paths):
            assert debugger.run(f"tensor save {expression} {path}").startswith("saved ")
        assert debugger.json(f"tensor diff model, {paths[0]}")["close"]
        assert not debugger.json(f"tensor diff changed, {paths[0]}")["close"]
        assert "get_extra_state" in debugger.error(
            f"tensor save refused.extra {tmp_path}/no.safetensors"
        )
        report = debugger.json("tensor report *.norm.* --digests")
    assert (
        report["digests"] == tool_json("core", core, "report", "*.norm.*", "--digests")["digests"]
    )
    assert len(report["digests"]) == 12
    check_files(torch, folder, paths)


def test_a_vector_of_tensors(operator, tmp_path):
    operator.select("kernel")
    path = tmp_path / "list.safetensors"
    operator.run(f"tensor save outputs {path}")
    assert list(header_of(path))[1:3] == ["0", "1"]
    assert operator.json(f"tensor diff outputs[1], {path}:1 --equal-nan")["close"]


def test_the_keys_and_the_ties(dead, checkpoint):
    header = header_of(checkpoint)
    metadata = header.pop("__metadata__")
    assert list(header) == json.loads((dead[1] / "facts.json").read_text())["keys"]
    assert "transient" not in header
    assert "wrapped.0.weight" in header
    assert json.loads(metadata["tied"]) == {
        "again.weight": "shared.weight",
        "head.weight": "embedding.weight",
    }
    assert (metadata["format"], metadata["tensorloupe"]) == ("pt", "1")


def test_the_file_does_not_depend_on_threads(core, checkpoint, tmp_path):
    tool("core", core, "save", "model", tmp_path / "one.safetensors", "--threads", "1")
    assert (tmp_path / "one.safetensors").read_bytes() == checkpoint.read_bytes()


def test_a_list_of_numbers_is_still_one_tensor(core, tmp_path):
    said = tool("core", core, "save", "numbers", tmp_path / "n.npy").stdout
    assert said.startswith("saved float64[2]")


def test_what_is_not_understood_is_named_and_nothing_is_written(dead, tmp_path):
    core, has_script = dead[0], json.loads((dead[1] / "facts.json").read_text())["has_script"]
    script = {"script": "a TorchScript module keeps its parameters in C++"} if has_script else {}
    path = tmp_path / "refused.safetensors"
    error = tool("core", core, "save", "refused", path, status=1).stderr
    assert error.startswith("tensorloupe: nothing was written, because of extra._extra_state: ")
    assert error.endswith(f"and {4 + has_script} more; --partial writes the rest\n")
    assert not list(tmp_path.iterdir())

    said = tool("core", core, "save", "refused", path, "--partial", status=3).stdout
    header = header_of(path)
    left_out = {row["name"]: row["why"] for row in json.loads(header["__metadata__"]["left_out"])}
    assert left_out == {
        "extra._extra_state": "this Extra has its own get_extra_state(), which is not run",
        "own": "this Renaming has its own state_dict(), which is not run",
        "hooked": "its state_dict() has the hook drop_bias, which is not run",
        **script,
        "sparse": "it is sparse",
        "wide": "safetensors has no complex128",
        "quantized": "safetensors has no quantized tensors",
        "meta.weight": "there are no values to read: it is a meta tensor",
    }
    assert said.splitlines()[1:] == [f"left out: {name}: {why}" for name, why in left_out.items()]
    assert {"fine.weight", "extra.bias", "own.weight"} <= set(header)


@pytest.mark.parametrize(
    ("expression", "file", "cause"),
    [
        ("mixed", "x.safetensors", "a.b: another tensor has the same key"),
        ("mixed", "x.safetensors", "lock: it is a lock, which only a pickle could hold"),
        ("mixed", "x.safetensors", "mixed: one of its keys is a tuple"),
        ("ring", "x.safetensors", "it holds itself"),
        ("refused.meta", "x.safetensors", "no tensor is left to write"),
        ("model", "x.npy", "model is not one tensor, so the file must end in .safetensors"),
        ("model", "{rank}.safetensors", "not seen to be a rank"),
        ("model", "absent/x.safetensors", "No such file"),
    ],
)
def test_refusals(core, tmp_path, expression, file, cause):
    assert cause in tool("core", core, "save", expression, tmp_path / file, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_a_tensor_that_the_core_lacks(torch, dead, tmp_path):
    core, folder = dead
    path = tmp_path / "mapped.safetensors"
    path.write_text("kept")
    error = tool("core", core, "save", "mapped", path, "--force", status=1).stderr
    assert re.search("because of file: .*not in core", error)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["kept"]
    tool("core", core, "save", "mapped", path, "--force", "--partial", status=3)
    check_files(torch, folder, [path])
    tool("core", core, "save", "mapped", path, "--force", "--from-disk")
    assert header_of(path)["file"]["shape"] == [1 << 20]


@pytest.mark.parametrize(
    ("ending", "warning"),
    [("stepping", "the program was stopped inside"), ("raised", "an exception has ended")],
)
def test_a_step_that_was_not_finished(torch, core_of, shared_scratch, tmp_path, ending, warning):
    core = core_of(ending, torch.python, PROGRAM, shared_scratch(ending), ending)
    path = tmp_path / "x.safetensors"
    note = tool("core", core, "save", "model.norm", path).stdout.splitlines()[-1]
    assert note.startswith(f"note: {warning} an optimizer step, of Stuck")
    assert json.loads(header_of(path)["__metadata__"]["notes"]) == [note.removeprefix("note: ")]


def test_no_warning_between_steps(checkpoint):
    assert "notes" not in header_of(checkpoint)["__metadata__"]


def test_what_has_changed(core, checkpoint):
    found = tool_json("core", core, "diff", "changed,", checkpoint)
    rows = {row["name"]: row for row in found["differing"]}
    assert set(rows) == {"turned", "norm.bias", "of_int64"}
    assert rows["turned"]["max_abs"] == pytest.approx(0.5)
    assert rows["turned"]["max_abs_index"] == [2999, 1]
    assert rows["norm.bias"]["mismatched"] == 1
    assert rows["of_int64"]["why"] == "the shape is [4] against [3]"
    assert (found["only_left"], found["only_right"]) == (["added"], ["empty"])
    assert found == tool_json("core", core, "diff", "changed,", "model")

    lines = tool("core", core, "diff", "changed,", checkpoint, "--atol", "1e-6").stdout.splitlines()
    assert lines[0] == f"2 of {found['compared']} tensors differ"
    assert lines[1] == "  turned  1 of 4500000, by up to 0.5 at [2999, 1]"
    assert lines[3:] == ["Only in changed: added", f"Only in {checkpoint}: empty"]


def test_a_checkpoint_of_the_bare_model_or_with_one_tied_key(core, checkpoint, tmp_path):
    found = tool_json("core", core, "diff", "inside,", checkpoint)
    assert found["close"]
    assert "without the prefixes" in found["notes"][0]

    content = checkpoint.read_bytes()
    header, size = header_of(checkpoint), struct.unpack_from("<Q", content)[0]
    del header["embedding.weight"]
    untied = tmp_path / "untied.safetensors"
    untied.write_bytes(content[:8] + json.dumps(header, separators=",:").encode().ljust(size))
    with untied.open("ab") as file:
        file.write(content[8 + size :])
    assert tool_json("core", core, "diff", "model,", untied)["close"]
    between_files = tool_json("core", core, "diff", f"{checkpoint},", untied)
    assert between_files["only_left"] == ["embedding.weight"]

    untied.write_bytes(content[:-1])
    assert "is cut short" in tool("core", core, "diff", "model,", untied, status=1).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("model, pair[0]", "model has many tensors, so the other side must too"),
        ("model, optimizer", "they have no key in common: model starts with turned"),
    ],
)
def test_what_cannot_be_compared(core, line, cause):
    assert cause in tool("core", core, "diff", line, status=1).stderr


def test_the_guide(torch, tmp_path):
    """Train, hang, rescue, resume: the losses must be those of a run that never hung."""
    script, session = re.findall(r"```\w*\n(.*?)```", (ROOT / "docs/rescue.md").read_text(), re.S)[
        :2
    ]
    (tmp_path / "train.py").write_text(script)

    def losses(*arguments):
        with launched([*torchrun(torch, 2), "train.py", *arguments], tmp_path) as launcher:
            printed = []
            for line in launcher.stdout:
                printed += re.findall("step .*", line)
                if "step 9" in line:  # gloo can hang or abort while it shuts down
                    break
        return printed

    unbroken = losses()
    assert len(unbroken) == 10
    with launched([*torchrun(torch, 2), "train.py"], tmp_path, HANG_AT="6") as launcher:
        assert any("step 5" in line for line in launcher.stdout)
        pids = children_of(launcher.pid)
        wait_until(lambda: "all_reduce" in tool("pid", *pids).stdout)
        for pid in pids:
            wait_until_asleep(pid)
        ranks = {tool_json("pid", pid)["read"]["rank"]["number"]: pid for pid in pids}
        for command, *expected in (
            each.splitlines() for each in session.split("$ tensorloupe ")[1:]
        ):
            words = shlex.split(re.sub(r"\$RANK(\d)", lambda m: str(ranks[int(m[1])]), command))
            shown = tool(*words, cwd=tmp_path).stdout.splitlines()
            if expected[-1] == "...":
                expected, shown = expected[:-1], shown[: len(expected) - 1]
            assert shown == expected
    assert losses("rescued.safetensors") == unbroken[6:]
