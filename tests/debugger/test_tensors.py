"""Every tensor of the zoo, against what PyTorch itself prints."""

import re

import pytest

GROUPS = "dense dtypes random sparse quantized nested autograd wrappers valueless damaged"


def spelled(options):
    return " ".join(f"--{name}={value}" for name, value in options.items())


@pytest.mark.parametrize("group", GROUPS.split())
def test_print_gives_pytorchs_text_or_the_reason(zoo, group):
    faults = []
    for name, case in zoo.groups[group].items():
        shown = zoo.debugger.run(f"tensor print {case['expression']}")
        if not (re.fullmatch(case["says"], shown) if "says" in case else shown == case["text"]):
            faults.append(f"{name}:\n{shown[:2000]}\nshould be\n{case.get('says') or case['text']}")
    assert zoo.groups[group]
    assert not faults, "\n\n".join(faults)


@pytest.mark.parametrize("group", GROUPS.split())
def test_the_short_form_is_one_line_with_the_same_start(zoo, group):
    for name, case in zoo.groups[group].items():
        line = zoo.debugger.inline(case["expression"])
        assert "\n" not in line and len(line) <= 120, name
        assert line.startswith(case.get("start", "")[:40]), name


@pytest.mark.parametrize("group", ["dtypes", "quantized"])
def test_values_are_exact(zoo, group):
    for name, case in zoo.groups[group].items():
        if "text" in case:
            shown = zoo.debugger.run(f"tensor print {case['expression']} --precision 17")
            assert shown == case["more"], name


@pytest.mark.parametrize("name", ["options", "options, integers", "options, complex"])
def test_print_options(zoo, name):
    for options, text in zoo.groups["dense"][name]["more"]:
        assert zoo.debugger.run(f"tensor print {zoo[name]} {spelled(options)}") == text, options


def test_the_short_form_shows_the_first_values(zoo):
    inline = zoo.debugger.inline
    assert inline(zoo["scalar"]) == "float32[] cpu -0.5000"
    assert inline(zoo["view"]) == "float32[4, 3] cpu [17., 20., 23., 25., 28., 31., 33., 36., ...]"
    assert inline(zoo["coo uncoalesced"]) == "int64[2, 3] cpu sparse_coo nnz=3 values=[3, 4, 5]"
    assert inline(zoo["meta weight"]) == "float32[3, 4] meta"
    assert inline(zoo["nested cubes"]).startswith("float64[2, ?, ?, 3] cpu nested [")


def test_output_is_capped_between_numbers(zoo):
    assert len(zoo.debugger.run(f"tensor print {zoo['too much to show']}")) < 257 * 1024
    *lines, notice = zoo.debugger.run(f"tensor print {zoo['options']} --max-output 300").split("\n")
    whole = zoo.groups["dense"]["options"]["text"]
    assert "truncated" in notice and "--max-output" in notice
    assert re.findall(r"-?\d\.\d+\S*", "\n".join(lines))[-1].endswith((",", "]"))
    assert len("\n".join(lines)) <= 300 < len(whole)


def test_info(zoo):
    info = zoo.debugger.json(f"tensor info {zoo['view']}")
    expected = {"dtype": "float32", "shape": [4, 3], "device": "cpu", "layout": "strided"}
    expected.update(zoo.groups["dense"]["view"]["more"], contiguous=False, storage_bytes=192)
    expected.update(requires_grad=False, grad_fn=None, version=0)
    assert {key: info[key] for key in expected} == expected
    assert "AutogradCPU" in info["dispatch_keys"] and info["refcount"] >= 1
    assert re.search(r"(?m)^shape +\[4, 3\]$", zoo.debugger.run(f"tensor info {zoo['view']}"))

    sparse = zoo.debugger.json(f"tensor info {zoo['coo uncoalesced']}")
    assert (sparse["layout"], sparse["nnz"], sparse["coalesced"]) == ("sparse_coo", 3, False)
    assert sparse["strides"] is None and sparse["data"] is None
    assert zoo.debugger.json(f"tensor info {zoo['inference']}")["inference"]
    assert "<invalid: a null pointer>" in zoo.debugger.error(f"tensor info {zoo['null']}")


def test_grad(zoo):
    expected = zoo.groups["autograd"]["with grad"]["more"]
    assert zoo.debugger.run(f"tensor print {zoo['with grad']}.grad") == expected
    assert zoo.debugger.run(f"tensor print {zoo['parameter']}.grad") == "None"


def test_a_name_that_the_debugger_has_too_comes_with_its_function(zoo):
    """The C++ frame and the Python function both have a variable called `tensors`."""
    info = zoo.debugger.json(f"tensor info {zoo['parameter']}")
    assert info["name"].startswith("main::tensors[")
    assert zoo.debugger.json(f"tensor info {info['name']}")["address"] == info["address"]


def test_graph_has_pytorchs_nodes(zoo):
    nodes = zoo.debugger.json(f"tensor graph {zoo['diamond']}")["nodes"]
    assert [node["name"].split()[0] for node in nodes] == zoo.groups["autograd"]["diamond"]["more"]
    text = zoo.debugger.run(f"tensor graph {zoo['diamond']} --no-names")
    assert re.sub(r" at 0x\w+", "", text) == (
        "float32[] cpu\n"
        "`- SumBackward0\n"
        "   `- AddBackward0\n"
        "      |- ReluBackward0  saved: its output, float32[2, 4] cpu\n"
        "      |  `- AddmmBackward0 #1  saved: float32[2, 3] cpu\n"
        "      |     |- AccumulateGrad float32[4] cpu\n"
        "      |     `- TBackward0\n"
        "      |        `- AccumulateGrad float32[4, 3] cpu\n"
        "      `- SquareBackward\n"
        "         `- AddmmBackward0 #1 (see the other)"
    )


def test_graph_options_and_edge_cases(zoo):
    run = zoo.debugger.run
    assert run(f"tensor graph {zoo['diamond']} --depth 1").endswith("`- ... (more with --depth)")
    dot = run(f"tensor graph {zoo['diamond']} --dot")
    assert dot.startswith("digraph") and dot.count(" -> ") == 9
    assert run(f"tensor graph {zoo['parameter']}").startswith("float32[2, 3] cpu (a leaf)  ")
    assert "stale" in run(f"tensor graph {zoo['stale view']}")
    leaf = re.search(r"float32\[4\] cpu at (0x\w+)", run(f"tensor graph {zoo['diamond']}"))[1]
    assert run(f"tensor print {leaf}").endswith("requires_grad=True)")


def test_what_a_core_lacks_is_missing_not_zero(zoo, mode):
    cases = zoo.groups["undumped"]
    shown = {name: zoo.debugger.run(f"tensor print {zoo[name]}") for name in cases}
    from_disk = zoo.debugger.run(f"tensor print {zoo['mapped file']} --from-disk")
    assert shown["the half kept"] == cases["the half kept"]["text"]
    if mode == "live":
        assert shown == {name: case["text"] for name, case in cases.items()}
        assert from_disk == cases["mapped file"]["text"]
        return
    assert re.fullmatch(r"float32\[4096\] cpu .*\n<not in core: .*>", shown["half left out"])
    assert re.fullmatch(r".*\n<not in core: mapped from /.*/weights.bin.*>", shown["mapped file"])
    values, notice = from_disk.split("\n")
    assert values == cases["mapped file"]["text"] and "weights.bin as it is on disk now" in notice


def test_the_layout_is_this_releases(zoo, torch, mode):
    layout = zoo.debugger.json("tensor layout")
    assert layout["release"] == "{}.{}".format(*torch.release)
    assert layout["source"] == "a built-in table, chosen by fingerprint"
    assert f"strings={'new' if torch.new_strings else 'old'}" in layout["fingerprint"].split()
    assert layout["memory"] == {"live": "the process, directly", "core": "the core file"}[mode]
