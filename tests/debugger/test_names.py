"""Names and holders of PyTorch's tensors, in tests/programs/named.py."""

import os
import re
from pathlib import Path

import pytest
from debuggers import Gdb
from programs import SOURCES
from runs import Subject, tool, tool_json, waiting


@pytest.fixture(scope="module")
def named_core(torch, shared_scratch, core_of):
    folder = shared_scratch("named")
    return Subject(
        "core", core_of("named", torch.python, SOURCES / "named.py", folder, "abort"), folder
    )


@pytest.fixture(scope="module")
def named(request, mode, torch, scratch):
    if mode == "core":
        yield request.getfixturevalue("named_core")
        return
    with waiting([torch.python, SOURCES / "named.py", scratch("named"), "wait"]) as process:
        yield Subject("pid", process.pid, scratch("named"))


def holders_of(subject, shape):
    return {row["holder"] for row in subject.rows().values() if row["shape"] == shape}


def test_every_name_is_pytorchs_and_leads_back(named):
    rows = named.rows()
    unlike = {
        key: row for key, row in rows.items() if row["shape"] != [19] or key in named.facts["names"]
    }
    named.check_names(unlike)


def test_every_item_of_a_long_container_is_named_if_the_first_have_tensors(named):
    names = {row["name"] for row in named.json("list records")["tensors"]}
    assert names == {f"records[{n}]['loss']" for n in range(600)}


@pytest.mark.parametrize(
    ("shape", "holder"),
    [
        ([12], "the variable stranded in the traceback of error"),
        ([13], "something in in_set"),
        ([15], "saved by MaskedBackward"),
        ([17], "saved by IndexBackward0"),
        ([2, 18], "a part of sparse"),
        ([256, 256], "shares storage with cache['row0']"),
        ([4096, 8], "saved by MmBackward0, at model.h.0.fc"),
        ([4096, 8], "saved by ReluBackward0, after model.h.0.fc"),
        ([5, 8], "saved by TanhBackward0, after model.h.1.fc"),
        ([5, 8], "saved by AddmmBackward0, at model.h.2.fc"),
        ([23], "something in deep" + "[0]" * 48),
    ],
    ids=str,
)
def test_what_has_no_path_has_a_holder(named, shape, holder):
    assert holder in holders_of(named, shape)


def test_a_custom_function_holds_what_it_saves_and_its_attributes(named):
    rows = [row for row in named.rows().values() if row["holder"] == "saved by MaskedBackward"]
    assert sorted(row["dtype"] for row in rows) == ["bool", "float32"]


def test_saved_tensors_are_those_of_pytorchs_own_nodes(named):
    """Each of the 40 graphs has saved one input and one result, and nothing else so large."""
    holders = [row["holder"] for row in named.rows().values() if row["shape"] == [4096, 8]]
    assert sorted(holder.split(",")[0] for holder in holders) == [
        *["saved by MmBackward0"] * 40,
        *["saved by ReluBackward0"] * 40,
    ]


def test_holders_are_the_same_under_another_allocator(named_core, torch, tmp_path):
    """Only glibc says how large a node's block is."""

    def holders(subject):
        return sorted(row["holder"] or "" for row in subject.rows().values() if not row["name"])

    env = {**os.environ, "LD_PRELOAD": "libjemalloc.so.2"}
    with waiting([torch.python, SOURCES / "named.py", tmp_path, "wait"], env=env) as process:
        assert "libjemalloc" in Path(f"/proc/{process.pid}/maps").read_text()
        assert holders(Subject("pid", process.pid, tmp_path)) == holders(named_core)


def test_leaks_are_the_first_groups(named):
    listing = named.json("list --group holder")
    assert listing["groups"][:2] == [
        {"name": "history[*], through their autograd graphs", "count": 80, "bytes": 80 << 17},
        {"name": "cache[*]", "count": 24, "bytes": 12 << 18},
    ]
    names = [group["name"] for group in listing["groups"]]
    assert {"optimizer.state", "model.parameters()", "gradients of model.parameters()"} <= {*names}
    first = named.text("list --group holder").splitlines()[0]
    assert first.split(maxsplit=3) == ["10.0", "MiB", "80", names[0]]


def test_an_optimizer_inside_another_is_grouped_by_its_state(torch):
    """Accelerate and Lightning wrap theirs so."""
    program = """if True:
        import torch
        class Wrapping(torch.optim.Optimizer):
            def __init__(self, inner):
                self.inner = inner
        model = torch.nn.Linear(30, 30)
        outer = Wrapping(torch.optim.Adam(model.parameters()))
        model(torch.ones(30)).sum().backward()
        outer.inner.step()
        print("waiting", flush=True)
        input()"""
    with waiting([torch.python, "-c", program]) as process:
        groups = tool_json("pid", process.pid, "list", "--group", "holder")["groups"]
    assert groups[0]["name"] == "outer.inner.state"


@pytest.mark.parametrize("by", ["holder", "shape", "dtype", "device"])
def test_groups_count_each_tensor_and_byte_once(named, by):
    listing = named.json(f"list --group {by}")
    assert sum(group["bytes"] for group in listing["groups"]) == listing["total_bytes"]
    assert sum(group["count"] for group in listing["groups"]) == listing["count"]
    assert listing["total_bytes"] == named.json("list --no-names")["total_bytes"]
    first = {"shape": "[4096, 8]", "dtype": "float32", "device": "cpu"}
    assert listing["groups"][0]["name"] == first.get(by, listing["groups"][0]["name"])


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("model.h.*.fc.bias", 3),
        ("h.1.fc.bias", 5),
        ("history[*]", 40),
        ('cache["row1"]', 1),
        ("zz", 0),
    ],
)
def test_a_pattern_picks_by_name(named, pattern, count):
    assert named.json(f"list {pattern}")["count"] == count


def test_negative_infinities_are_counted_apart(named):
    assert "nan=1  inf=1  -inf=2  __main__::inf" in named.text("list inf --nonfinite")
    (row,) = named.json("list inf --nonfinite")["tensors"]
    assert (row["nan"], row["inf"], row["negative_inf"]) == (1, 3, 2)


@pytest.mark.parametrize(
    "expression",
    ["model.h.1.fc.weight", "model.h[1].fc.weight", "model.h[-2].fc._parameters['weight']"],
)
def test_a_module_is_looked_through(named, expression):
    assert named.text(f"print {expression}[0, :3]") == named.facts["weight"]


def test_names_are_expressions_in_every_command(named, tmp_path):
    assert named.text("print batch['input_ids'][step, :3]") == "tensor([10, 11, 12])"
    assert named.text("shape heads['c'][1].weight") == "[2,2]"
    assert named.json("stats model.head.weight.grad")["count"] == 240
    assert named.json("find batch['input_ids'] >= step + 17")["count"] == 2
    assert named.json("diff model.head.weight, model.embedding.weight")["mismatched"] == 0
    assert "saved float32[8, 8]" in named.text(f"save layer.fc.weight {tmp_path}/w.npy")


def test_a_module_prints_its_parameters_and_buffers(named):
    lines = named.text("print model").splitlines()
    expected = [
        name for name in named.facts["names"].values() if re.match(r"model\..*(?<!grad)$", name)
    ]
    assert lines[0] == "Model with 14 parameters and 9 buffers"
    assert sorted(f"model.{line.split()[0]}" for line in lines[1:]) == sorted(expected)


def test_info_graph_and_whose_give_names(named):
    assert named.json("info weight")["name"] == "model.h.2.fc.bias"
    assert named.json("info weight[1:]")["name"] is None
    saved = next(row for row in named.rows().values() if row["shape"] == [4096, 8])
    assert named.json(f"info {saved['address']}")["holder"] == saved["holder"]
    graph = named.json("graph history[3]")
    assert graph["name"] == "history[3]"
    assert [node["leaf"]["name"] for node in graph["nodes"] if node["leaf"]] == [
        "model.h.0.fc.weight"
    ]
    assert named.text("graph history[3]").endswith("  model.h.0.fc.weight")
    owner = named.json("whose model.scale.data_ptr()")["tensors"][0]
    assert owner["name"] == "model.scale"


def test_a_wrapper_subclass_shows_what_it_wraps_with_a_note(named):
    shown, note = named.text("print one").splitlines()
    assert shown == "Wrapper(elem=tensor([1., 2.]))"
    assert note.startswith("note: these are the values of the attribute elem of a Wrapper")
    assert named.json("stats one")["notes"]
    header, reason = named.text("print two").splitlines()
    assert header.endswith("inner=a,b")
    assert reason == "<wrapper subclass: Wrapper>"


def test_the_stack_shows_the_users_frames_and_folds_the_rest(named):
    text = named.text("stack")
    assert re.search(
        r"^forward \(named.py:\d+\)  in model.h.2\n  self = <Block object>\n  x = float32\[5, 8\]",
        text,
        re.M,
    )
    assert "\n  step = 1\n" in text
    assert "_call_impl" not in text
    assert "_PyEval" not in text
    assert "no tensors" not in text
    everything = named.text("stack --all")
    assert "_call_impl (torch/nn/modules/module.py:" in everything
    assert "_PyEval_EvalFrameDefault" in everything


def test_threads_in_the_same_place_are_shown_once(named):
    text = tool(named.kind, named.which, "--thread", "all", "stack").stdout
    (waiters,) = [part for part in text.split("==> ") if "wait (threading.py" in part]
    assert re.match(r".*, thread \d+, and in the same place \d+, \d+ <==\nWaiting in ", waiters)
    answers = tool_json(named.kind, named.which, "--thread", "all", "stack")
    functions = [[frame["function"] for frame in each["result"]["python"]] for each in answers]
    assert sum("wait" in each for each in functions) == 3


@pytest.fixture(scope="module")
def stopped(start, torch, named_core):
    with start() as debugger:
        debugger.open_core(torch.python, named_core.which)
        yield debugger


def test_a_debugger_gives_the_same_names(stopped, named_core):
    """`step` is also a function of the C library's."""
    assert stopped.run("tensor print step") == "1"
    rows = {row["address"]: row for row in stopped.json("tensor list")["tensors"]}
    for address, expected in named_core.facts["names"].items():
        name = rows[address]["name"]
        assert name.split("::")[-1] == expected.split("::")[-1]
        assert stopped.json(f"tensor info {name} --no-names")["address"] == address
    assert stopped.json("tensor stack")["python"] == named_core.json("stack")["python"]


ALIKE_EVERYWHERE = (
    "print batch['input_ids'][step, :3]",
    "print model",
    "print one",
    "stats model.head.weight.grad",
    "list --group holder --limit 4",
    "list model.h.*",
    "list --nonfinite",
    "graph history[3]",
    "whose model.scale.data_ptr()",
)


def test_a_debugger_answers_as_the_executable_does(start, named, torch):
    expected = {line: named.text(line) for line in ALIKE_EVERYWHERE}
    frames = named.json("stack")["python"]
    with start() as debugger:
        if named.kind == "core":
            debugger.open_core(torch.python, named.which)
        else:
            debugger.attach(named.which)
        assert {line: debugger.run(f"tensor {line}") for line in expected} == expected
        assert debugger.json("tensor stack")["python"] == frames
        if named.kind == "pid":
            debugger.run("detach")


@pytest.fixture(scope="module")
def gdb_on_core(request, torch, named_core):
    """LLDB lets a command complete only its own variables."""
    with Gdb(request.config.option.gdb) as debugger:
        debugger.open_core(torch.python, named_core.which)
        yield debugger


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("print optimi", ["optimizer"]),
        ("stats model.h.1.f", ["model.h.1.fc"]),
        (
            "print model.h[0].norm.running_",
            ["model.h[0].norm.running_mean", "model.h[0].norm.running_var"],
        ),
        ("print model.scale.gr", ["model.scale.grad"]),
        ("print batch[in", ["batch[input_ids]"]),
        ("print optimizer.state[model.sca", ["optimizer.state[model.scale"]),
        ("print Model::forward::blo", ["Model::forward::block"]),
        ("list --dtype bfl", ["bfloat16"]),
        (f"save weight {SOURCES}/named.p", [f"{SOURCES}/named.py"]),
    ],
)
def test_completion(gdb_on_core, line, offers):
    completed = gdb_on_core.run(f"complete tensor {line}").splitlines()
    assert completed == [f"tensor {line.rpartition(' ')[0]} {offer}" for offer in offers]


@pytest.mark.parametrize(
    ("line", "replaced", "offers"),
    [
        ("sta", "sta", ["stats", "stack"]),
        ("stats model.h.1.f", "model.h.1.f", ["model.h.1.fc"]),
        ("print batch[", "batch[", ["batch[input_ids]"]),
        ("print batch[inp", "batch[inp", ["batch[input_ids]"]),
        ("print Model::forward::blo", "blo", ["block"]),
        ("list --group ", "", ["holder", "shape", "dtype", "device"]),
        ("print nothing.", "nothing.", []),
    ],
)
def test_completion_in_bash(named, line, replaced, offers):
    whole = f"tensorloupe {named.kind} {named.which} {line}"
    env = {**os.environ, "COMP_LINE": whole, "COMP_POINT": str(len(whole))}
    assert tool("complete", "tensorloupe", replaced, "", env=env).stdout.splitlines() == offers
