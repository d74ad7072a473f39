"""`why`, and the saved tensors in `graph`, on tests/programs/origins.py."""

import functools
import re

import pytest
from programs import SOURCES
from runs import tool, tool_json, waiting


@pytest.fixture(scope="module")
def origins_core(torch, core_of):
    return core_of("origins", torch.python, SOURCES / "origins.py", "abort")


@pytest.fixture(scope="module")
def origins(request, mode, torch):
    """The executable's arguments for that program."""
    if mode == "core":
        yield "core", request.getfixturevalue("origins_core")
        return
    with waiting([torch.python, SOURCES / "origins.py", "wait"]) as process:
        yield "pid", process.pid


@pytest.fixture
def why(origins):
    return functools.partial(tool_json, *origins, "why")


def nodes(answer):
    return [node["name"] for node in answer["nodes"]]


def test_a_finite_tensor_needs_no_explanation(origins, why):
    assert tool(*origins, "why finite").stdout == "finite has no NaN or infinity.\n"
    assert why("finite")["verdict"] == "finite"


def test_the_leaf_that_was_used_first_is_named(why):
    answer = why("from_weight")
    assert (answer["verdict"], answer["culprit"]["name"]) == ("leaf", "spoiled.2.weight")
    assert answer["summary"] == "It came from spoiled.2.weight, which has 1 NaN"
    assert answer["remarks"] == ["1 other leaf, used later, is not finite either"]


def test_an_input_is_named_though_the_layer_saved_a_view_of_it(why):
    answer = why("from_input")
    assert answer["verdict"] == "input" and answer["culprit"]["inf"] == 1
    assert "bad_inputs" in (answer["culprit"]["view_of"], answer["culprit"]["name"])
    assert answer["nodes"][0]["place"] == "at sound.0"


def test_a_node_comes_with_its_module_and_its_last_finite_input(origins, why):
    answer = why("from_node")
    assert (answer["verdict"], nodes(answer)) == ("node", ["LogBackward0"])
    (last,) = answer["last_finite"]
    assert last["shape"] == [3, 5, 8] and last["min"] < 0 and answer["first_bad"]["nan"] > 0
    assert tool_json(*origins, "stats", last["address"])["min"] == last["min"]
    assert re.fullmatch(
        r"from_node has 1 NaN\.\nIt began at LogBackward0 \(after sound\.2\)\.\n"
        r"  last finite  0x\w+  float32\[3, 5, 8\] cpu  min=-\S+ max=\S+  saved by Log.*\n"
        r"  first bad    0x\w+  float32\[15, 8\] cpu  nan=\d+ .*\n",
        tool(*origins, "why from_node").stdout,
    )


def test_the_integers_that_the_node_took_are_given(why):
    labels, counts = why("from_labels"), why("from_counts")
    assert nodes(labels) == ["NllLossBackward0"]
    assert "That node was also given ignored, in which every element is -100" in labels["remarks"]
    assert "That node was also given counts, with values from 0 to 7" in counts["remarks"]


def test_where_nothing_was_saved_the_span_is_given(why):
    answer = why("from_span")
    assert answer["verdict"] == "span"
    assert nodes(answer) == ["MulBackward0", "MulBackward0", "SumBackward0"]
    assert "Nothing was saved between those nodes" in answer["remarks"][0]


def test_a_custom_function_is_blamed_and_not_what_it_saved(why):
    answer = why("from_function")
    assert nodes(answer) == ["RootBackward"] and answer["culprit"] is None
    assert answer["last_finite"][0]["shape"] == [3, 5, 8]


def test_a_nan_is_followed_to_the_infinity_that_it_came_from(why):
    answer = why("from_overflow")
    assert answer["nan"] == 1 and answer["first_bad"]["inf"] == 120
    assert nodes(answer)[-1] == "ExpBackward0"


def test_the_logarithm_of_zero_is_no_mask(why):
    answer = why("from_zero")
    assert answer["verdict"] == "span" and nodes(answer)[0] == "LogBackward0"


def test_an_input_that_was_not_saved_is_allowed_for(why):
    answer = why("from_constant")
    assert nodes(answer) == ["AddBackward0", "TanhBackward0"]
    assert any("needs no gradient, and was not saved" in each for each in answer["remarks"])


def test_what_did_no_harm_is_not_blamed(why):
    assert nodes(why("past_unused_row")) == ["SubBackward0", "SqrtBackward0"]
    assert nodes(why("past_mask")) == ["SubBackward0", "SqrtBackward0"]
    assert nodes(why("beside_mask"))[0] == "AcoshBackward0"


def test_a_mask_is_called_one(why):
    assert why("masked")["verdict"] == why("added_mask")["verdict"] == "mask"
    answer = why("all_masked")
    assert nodes(answer)[-1] == "SoftmaxBackward0"
    assert any("row that is all masked" in each for each in answer["remarks"])


def test_a_saved_tensor_that_was_changed_in_place_is_no_evidence(why):
    answer = why("past_change")
    assert answer["verdict"] == "span" and nodes(answer)[-1] == "SqrtBackward0"
    assert [row["name"] for row in answer["changed"]] == ["changed"]
    said = "changed, which was changed in place after PowBackward0 saved it, and now has 120 NaNs"
    assert f"Not counted: {said}" in answer["remarks"]


def test_weights_that_a_step_has_spoiled_are_not_blamed(why):
    for name in ("after_step", "later"):
        answer = why(name)
        assert answer["verdict"] == "span" and answer["culprit"] is None
        assert "LogBackward0" in nodes(answer)
        assert any("none is blamed" in each for each in answer["remarks"])
    assert nodes(why("after_retaining"))[0] == "LogBackward0"


def test_a_gradient_is_explained_by_which_others_are_bad(why):
    answer = why("backward.0.weight.grad")
    assert answer["verdict"] == "backward" and nodes(answer)[0] == "SqrtBackward0"
    assert answer["remarks"][0].startswith("4 of 6 gradients are not finite")


def test_with_no_graph_it_says_so(origins, why):
    assert why("loose")["summary"] == "It has no graph to follow: it does not require grad"
    assert why("spoiled.2.weight")["summary"] == "It has no graph to follow: a leaf"
    assert why("loose[1:]")["verdict"] == "no_graph"
    assert "tensor catch nonfinite" in tool(*origins, "why loose").stdout
    assert "not a tensor: name a tensor in it" in tool(*origins, "why sound", status=1).stderr
    assert "put a comma after loose" in tool(*origins, "diff loose finite", status=1).stderr


def test_graph_shows_what_was_saved_and_marks_what_is_bad(origins):
    lines = tool(*origins, "graph from_weight").stdout.splitlines()
    assert lines[0].endswith("from_weight  !  nan=1")
    marked = [line for line in lines[1:] if "!" in line]
    assert any(line.endswith("spoiled.2.weight  !  nan=1") for line in marked)
    assert any("TanhBackward0  saved: its output, float32[3, 5, 8] cpu at 0x" in x for x in marked)
    assert not any("spoiled.0" in line for line in marked)
    assert "saved: changed, changed in place since" in tool(*origins, "graph past_change").stdout
    graph = tool_json(*origins, "graph from_node")["nodes"]
    (saved,) = next(node["saved"] for node in graph if node["name"] == "LogBackward0")
    assert (saved["role"], saved["nan"], saved["changed"]) == ("input", 0, False)


def test_a_debugger_gives_the_same_answer(start, torch, origins_core):
    with start() as debugger:
        debugger.open_core(torch.python, origins_core)
        for name in ("from_node", "from_weight"):
            assert debugger.json(f"tensor why {name}") == tool_json(
                "core", origins_core, "why", name
            )
        graph = tool_json("core", origins_core, "graph", "from_node")
        assert debugger.json("tensor graph from_node") == graph
        if debugger.name == "gdb":  # LLDB completes a command's name by itself
            assert debugger.error("tensor wh 1 2") == debugger.error("tensor whose 1 2")


def test_a_debugger_on_a_live_process_gives_the_same_answer(start, torch):
    with waiting([torch.python, SOURCES / "origins.py", "wait"]) as process:
        expected = {
            command: tool_json("pid", process.pid, command, "from_node")
            for command in ("why", "graph")
        }
        with start() as debugger:
            debugger.attach(process.pid)
            for command, answer in expected.items():
                assert debugger.json(f"tensor {command} from_node") == answer
