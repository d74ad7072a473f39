"""ggml, against its own decoding."""

import re
import struct

import pytest
from programs import build, linking
from scenes import ggml

OPAQUE = {"iq1_s", "iq1_m", "iq2_xxs", "iq2_xs", "iq2_s", "iq3_xxs", "iq3_s"}
# These add a block's least value to a product. If both are NaNs, either's payload may be the sum's.
ADDING = {"q4_1", "q5_1"}
LAYER = """\
add float32[3, 3] cpu  out  !  nan=3
|- sqr float32[3, 3] cpu  square  !  nan=3
|  `- mul_mat float32[3, 3] cpu  product  !  nan=3 #1 (see the other)
`- mul_mat float32[3, 3] cpu  product  !  nan=3 #1
   |- q4_k[3, 512] cpu  weight  !  nan=256
   `- float32[3, 512] cpu  x"""


@pytest.fixture(scope="module")
def scene(scene_of, compiler, request):
    with scene_of(*ggml(compiler, request.config.option.libraries)) as opened:
        yield opened


@pytest.fixture(scope="module")
def samples(scene):
    """For each of the library's block types, its place in the program's arrays."""
    count = int(scene.debugger.run("tensor print sample_count + 0"))
    return {
        scene.debugger.json(f"tensor info quantized[{place}].blocks")["dtype"]: place
        for place in range(count)
    }


def saved_bits(debugger, expression, folder):
    file = folder / "bits.npy"
    file.unlink(missing_ok=True)
    debugger.run(f"tensor save {expression} {file}")
    header, _, data = file.read_bytes()[10:].partition(b"\n")
    assert b"'<f4'" in header
    return [bits for (bits,) in struct.iter_unpack("<I", data)]


def with_one_nan(words):
    return ["nan" if bits & 0x7FFFFFFF > 0x7F800000 else bits for bits in words]


def tree(debugger, arguments):
    return re.sub(" at 0x\\w+", "", debugger.run(f"tensor graph {arguments}"))


def test_ggml(scene, mode, tmp_path):
    scene.check_values()
    scene.check_printing()
    scene.check_commands("q4", tmp_path)
    scene.check_invalid("unconstructed")
    assert "name=blk.0.\\x1b[31mweight\n" in scene.alone("floats")
    (tmp_path / "k").mkdir()
    scene.check_commands("q6", tmp_path / "k")
    assert scene.alone("q8_turned").endswith("\n<opaque: a view across its blocks>")
    assert scene.alone("q4_permuted").endswith("\n<opaque: a view across its blocks>")
    assert scene.alone("planned").endswith("\n<no data: it is not allocated>")
    assert scene.alone("repacked").endswith(" buffer>")
    assert scene.debugger.json("tensor info in_buffer")["buffer"] == "CPU"
    for name in ("doubled", "doubled_row"):
        assert "ggml_set_output" in scene.debugger.json(f"tensor stats {name}")["notes"][0]
        assert scene.debugger.inline(name).endswith(" (?)")
    assert scene.debugger.inline("*on_gpu") == "float32[2, 2] cuda <on device>"
    if mode == "live":
        assert "quantized" in scene.debugger.error("tensor set q8 = 0")


def test_a_gpu_dump_gives_the_values(scene_of, compiler, request, tmp_path):
    """It has a debugger of its own, since the dump stays in the settings."""
    with scene_of(*ggml(compiler, request.config.option.libraries)) as scene:
        assert scene.text_from_gpu("on_gpu", [4, 3, 2, 1], tmp_path) == "[4,3,2,1]"


def test_only_the_types_with_grids_are_opaque(scene, samples):
    reasons = {
        name: scene.debugger.json(f"tensor info quantized[{place}].blocks")["unavailable"]
        for name, place in samples.items()
    }
    opaque = {name: reason for name, reason in reasons.items() if reason}
    assert opaque == {name: f"<opaque: {name} blocks>" for name in OPAQUE}


@pytest.mark.parametrize("array", ["quantized", "noise"])
def test_blocks_have_the_bits_that_ggml_gives(scene, samples, array, tmp_path):
    decoded = {name: place for name, place in samples.items() if name not in OPAQUE}
    assert "q4_k" in decoded
    for name, place in decoded.items():
        ours = saved_bits(scene.debugger, f"{array}[{place}].blocks", tmp_path)
        theirs = saved_bits(scene.debugger, f"{array}[{place}].floats", tmp_path)
        if name in ADDING:
            ours, theirs = with_one_nan(ours), with_one_nan(theirs)
        assert len(ours) == len(theirs), name
        wrong = [i for i in range(len(ours)) if ours[i] != theirs[i]]
        assert wrong[:5] == [], name


@pytest.mark.parametrize("view", ["", "[1:, 250:3000]", "[:, 5::3]", ".T", "[[19, 2], 300:]"])
def test_commands_answer_as_for_the_floats(scene, samples, view, tmp_path):
    debugger = scene.debugger
    blocks, floats = (f"(*noise[{samples['q4_k']}].{each}){view}" for each in ("blocks", "floats"))
    assert saved_bits(debugger, blocks, tmp_path) == saved_bits(debugger, floats, tmp_path)
    for line in ("tensor print {}", "tensor find {} nan", "tensor find {} > 1e6"):
        assert debugger.run(line.format(blocks)) == debugger.run(line.format(floats))
    for line in ("tensor stats {}", "tensor plot {} --color off"):
        ours, theirs = (debugger.run(line.format(each)) for each in (blocks, floats))
        assert ours.replace("q4_k", "float32") == theirs
    assert debugger.json(f"tensor diff {blocks}, {floats} --rtol 0 --atol 0 --equal-nan")["close"]


def test_a_nan_scale_is_found(scene):
    debugger = scene.debugger
    assert tree(debugger, "layer.out") == LAYER
    nodes = debugger.json("tensor graph layer.out")["nodes"]
    (leaf,) = [node for node in nodes if node["nan"] and not node["inputs"]]
    facts = {key: leaf[key] for key in ("name", "op", "dtype", "shape")}
    assert facts == {"name": "weight", "op": None, "dtype": "q4_k", "shape": [3, 512]}
    found = debugger.run(f"tensor find (ggml_tensor *){leaf['address']} nan")
    assert found.startswith("256 matches\n[2, 256]  nan\n")


def test_the_options_of_graph(scene):
    debugger = scene.debugger
    assert tree(debugger, "layer.out --depth 1 --no-names").splitlines() == [
        "add float32[3, 3] cpu  !  nan=3",
        "`- ... (more with --depth)",
    ]
    arrows = re.findall(r"n(\d) -> n(\d)", debugger.run("tensor graph layer.out --dot"))
    assert arrows == [("1", "0"), ("2", "0"), ("2", "1"), ("3", "2"), ("4", "2")]
    assert "only a whole" in debugger.error("tensor graph (*layer.out)[0]")


def test_a_graph_has_a_tree_for_each_result(scene):
    debugger = scene.debugger
    answer = debugger.json("tensor graph layer.graph")
    assert [answer["nodes"][root]["name"] for root in answer["roots"]] == ["total", "out"]
    assert answer["name"] == "out"
    assert len(answer["nodes"]) == 6
    assert tree(debugger, "layer.graph").startswith(
        "sum float32[1] cpu  total\n`- float32[3, 512] cpu  x #1\nadd "
    )
    assert debugger.run("tensor print (*graph)[-1]") == debugger.run("tensor print result")
    assert "no nodes" in debugger.error("tensor graph empty_graph")
    assert "give one of its tensors" in debugger.error("tensor graph unconstructed_graph")


def test_a_graph_says_what_it_cannot_vouch_for(scene):
    debugger = scene.debugger
    assert tree(debugger, "unread").splitlines() == [
        "mul_mat float32[3, 2] cpu  <no data: it is not allocated>",
        "|- iq2_xs[2, 256] cpu  <opaque: iq2_xs blocks>",
        "|- q6_k[3, 256] cpu",
        "`- float32[2, 2] cuda  <on device>",
    ]
    *lines, note = tree(debugger, "result").splitlines()
    assert [line.endswith(" (?)") for line in lines] == [False, False, True, True, False]
    assert "ggml_set_output" in note


def test_a_damaged_graph_ends(scene):
    *cycle, wild = tree(scene.debugger, "looped").splitlines()
    assert cycle == [
        "sqr float32[3, 4] cpu #1",
        "|- sqr float32[3, 4] cpu",
        "|  `- sqr float32[3, 4] cpu #1 (see the other)",
    ]
    assert wild.startswith("`- <invalid: ")
    assert "<invalid: " in scene.debugger.error("tensor graph unconstructed")


def test_a_graph_is_read_by_its_members_if_they_are_known(start, request):
    prefix = request.config.option.libraries
    flags = [f"-I{prefix}/include", *linking(f"{prefix}/lib", "-lggml-base")]
    with start() as debugger:
        debugger.launch([build("ggml_in_c/members.c", "gcc", *flags)])
        debugger.select("scene")
        expected = "cont int32[4] cpu  last\n`- dup int32[4] cpu  copy\n   `- int32[4] cpu  x"
        assert tree(debugger, "part") == expected
        assert tree(debugger, "part->nodes[part->n_nodes - 1]") == expected
