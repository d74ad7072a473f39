"""PyTorch's C++ modules, dicts and objects, against what PyTorch's own accessors give."""

import json
import re
import struct

import pytest
from programs import footprint
from runs import tool, tool_json
from scenes import modules, named_tensors


@pytest.fixture(scope="module")
def argv(compiler, torch):
    return modules(compiler, torch)


@pytest.fixture(scope="module")
def scene(scene_of, argv):
    with scene_of(*argv) as opened:
        yield opened


def names_of(scene, model):
    return [name for owner, name, _ in named_tensors(scene.file) if owner == model]


def test_each_expression_gives_pytorchs_values(scene):
    scene.check_values()


def test_commands_take_a_modules_tensor(scene, tmp_path):
    scene.check_commands("model->fc->weight", tmp_path)


@pytest.mark.parametrize("model", ["fc", "scripted"])
def test_print_lists_parameters_and_then_buffers(scene, model, in_lldb_14):
    shown = scene.debugger.run(f"tensor print {model}")
    first, *rows = shown.splitlines()
    buffers = sum(row.endswith("  buffer") for row in rows)
    assert first.endswith(f" with {len(rows) - buffers} parameters and {buffers} buffers")
    assert [row.split()[0] for row in rows] == names_of(scene, model)
    if in_lldb_14:  # it has no printer for a holder, but shows its base on one line
        assert first in scene.alone(model)
    else:
        assert scene.alone(model) == shown


def test_a_module_that_is_registered_twice_is_listed_once(scene):
    rows = scene.debugger.run("tensor print model").splitlines()[1:]
    listed = [re.match(r"  (.*?)  ", row)[1] for row in rows]
    assert listed == [name for name in names_of(scene, "model") if not name.startswith("tied.")]


def test_the_one_line_forms(scene):
    inline = scene.debugger.inline
    assert re.search(r"(^|= )NetImpl with 16 parameters and 4 buffers$", inline("model"), re.M)
    assert "<null>" in inline("empty") and "<null>" in inline("no_module")
    assert inline("outputs") == "{'logits': float32[1, 2] cpu, 'input': float32[1, 2] cpu}"
    assert inline("object") == "Pair(first=float32[2] cpu, count=7)"
    assert inline("by_number") == "{7: float32[2] cpu, -1: float32[2, 1] cpu}"
    assert inline("odd_keys") == "{'\\x1b[31m': 0.5, 'a\\x00b': 2.0}"
    assert inline("nothing") == "{}"
    assert inline("parameters").startswith("{'scale': float32[2] cpu, 'fc.weight': float32[3, 2]")
    assert "other=Classifier with 5 parameters" in scene.debugger.run("bt")


def test_a_dict_keeps_its_order(scene):
    first, *rows = scene.alone("by_name").splitlines()
    assert first == "dict of 39"
    assert rows == [f"['key {39 - i}'] int64[1] cpu [{i}]" for i in range(40) if i != 1]


def test_size_counts_only_what_brackets_reach(scene):
    assert scene.debugger.run("tensor print crowded->size()") == "1"


def test_what_is_not_constructed(scene):
    kinds = ("", "_module", "_any", "_script", "_dict", "_ordered")
    for name in (f"unconstructed{kind}" for kind in kinds):
        assert re.fullmatch("<invalid: .*>", scene.debugger.run(f"tensor print {name}")), name


def test_a_member_that_was_given_another_tensor_is_in_doubt(scene, compiler):
    shown = scene.debugger.run("tensor print rebound->weight")
    if compiler == "g++":
        assert "no member of the module holds it" in shown
    else:  # its debug information has the class's members
        assert shown == "tensor([[0., 0.]])"
    assert "note:" not in scene.debugger.run("tensor print rebound['weight']")


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("fc->wieght", "fc has no member wieght: it has weight, bias"),
        ("model['stem.2.bias']", "model.stem has no key '2': it has 0, 1"),
        ("model->stem[2]", "index 2 is out of range for model->stem, of length 2"),
        ("crowded[1]", "index 1 is out of range for crowded, of length 1"),
        ("fc[0]", "fc is not one of PyTorch's lists, so write a name: it has weight, bias"),
        ("by_number[0]", "by_number has no key 0: it has 7, -1"),
        ("outputs.logits", "outputs is a dict: write outputs['logits']"),
        ("fc->forward(loss)", "forward() would run code in the program"),
        ("empty->weight", "null"),
        ("model", "model is a module: name one of its tensors"),
    ],
)
def test_refusals(scene, expression, cause):
    assert cause in scene.debugger.error(f"tensor stats {expression}")


def expected_names(file, root_of=lambda model: model):
    """By address. A tensor that is registered twice goes by its first name."""
    names = {}
    for model, name, address in named_tensors(file):
        step = f"['{name}']" if " " in name else f".{name}"
        names.setdefault(address, root_of(model) + step)
    return names


def test_list_names_each_tensor_as_pytorch_does(scene):
    rows = scene.debugger.json("tensor list")["tensors"]
    listed = {row["address"]: row["name"] for row in rows}
    expected = expected_names(scene.file)
    assert {address: listed[address] for address in expected} == expected
    assert "model.fc.weight.grad" in listed.values()
    assert "saved by LogBackward0, after model.fc" in [row["holder"] for row in rows]


def test_each_name_leads_to_its_tensor_from_any_frame(scene):
    debugger = scene.debugger
    debugger.select("stop")
    try:
        rows = [row for row in debugger.json("tensor list")["tensors"] if row["name"]]
        names = {re.sub(r"0x\w+", "ADDRESS", row["name"]) for row in rows}
        assert {"scene::model.out.weight", "ADDRESS.0.weight", "ADDRESS['fp16']"} <= names
        assert "scene::heads['far-right'].bias" in names
        for row in rows:
            assert debugger.json(f"tensor info {row['name']}")["address"] == row["address"], row
    finally:
        debugger.select("scene")


def test_looking_through_variables_runs_nothing(start, torch):
    """GDB would call malloc to give an address to an array that is optimized out."""
    with start() as debugger:
        debugger.launch([torch.build("optimized.cpp", flags=("-O2",))])
        debugger.select("main")
        before = footprint(debugger.pid())
        assert debugger.json("tensor info ones")["shape"] == [2, 3]
        assert footprint(debugger.pid()) == before
        debugger.select("lose")  # with any other message, the name would go on to Python's
        assert "given is optimized out" in debugger.error("tensor print given")


def test_groups_and_origins_use_the_names(scene):
    groups = scene.debugger.json("tensor list --group holder")["groups"]
    assert {group["name"]: group["count"] for group in groups}["model.parameters()"] == 16
    assert "LogBackward0 (after model.fc)" in scene.debugger.run("tensor why loss")


def saved_values(path):
    data = path.read_bytes()
    (length,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + length])
    del header["__metadata__"]
    values = {}
    for key, entry in header.items():
        raw = data[8 + length :][slice(*entry["data_offsets"])]
        numbers = memoryview(raw).cast({"F32": "f", "I64": "q"}[entry["dtype"]])
        values[key] = "[" + ",".join(f"{number:g}" for number in numbers) + "]"
    return values


@pytest.mark.parametrize("model", ["model", "scripted", "mixed"])
def test_save_writes_each_tensor_under_pytorchs_name(scene, model, tmp_path):
    path = tmp_path / "model.safetensors"
    scene.debugger.run(f"tensor save {model} {path}")
    expected = {name: scene.expected[f"{model}['{name}']"][1] for name in names_of(scene, model)}
    assert saved_values(path) == expected
    assert scene.debugger.json(f"tensor diff {model}, {path}")["close"]


def test_save_of_a_dict(scene, tmp_path):
    scene.debugger.run(f"tensor save by_number {tmp_path}/dict.safetensors")
    assert saved_values(tmp_path / "dict.safetensors") == {"7": "[1,1]", "-1": "[0,0]"}


def test_packed_weights_are_not_passed_over_in_silence(scene, tmp_path):
    assert "1 part unread" in scene.alone("quantized")
    refusal = scene.debugger.error(f"tensor save quantized {tmp_path}/model.safetensors")
    assert "_packed_params: it is <opaque: a torch.classes.quantized." in refusal


def test_with_no_debugger_a_model_goes_by_its_address(argv, shared_scratch, core_of, tmp_path):
    file = shared_scratch(f"{argv[0].name}-alone") / "expected"
    core = core_of(file.parent.name, *argv, file)
    listed = {row["address"]: row["name"] for row in tool_json("core", core, "list")["tensors"]}
    expected = expected_names(file, lambda _: "")
    assert {each: re.sub(r"^0x\w+", "", listed[each]) for each in expected} == expected
    address = next(each for each, name in expected.items() if name == ".layers.1.running_var")
    assert tool_json("core", core, "info", listed[address])["address"] == address
    model = listed[address].partition(".")[0]
    tool("core", core, "save", model, tmp_path / "model.safetensors")
    assert len(saved_values(tmp_path / "model.safetensors")) == 8
