"""The debugger's own print in a C++ program, built with plain -g by gcc and by clang."""

import re
import struct

import pytest
from debuggers import without_address
from gpu_dumps import Dump

SQUARE = "tensor([[0., 1.],\n        [2., 3.]])"
INPUT = "tensor([[0., 1., 2.],\n        [3., 4., 5.]])"
SQUARE_LINE = "float32[2, 2] cpu [0., 1., 2., 3.]"
INPUT_LINE = "float32[2, 3] cpu [0., 1., 2., 3., 4., 5.]"


@pytest.fixture
def kernel(operator):
    operator.select("kernel")
    return operator


@pytest.mark.parametrize(
    "name", ["local", "aliased", "base", "pointer", "impl", "bias", "borrowed", "lent", "boxed"]
)
def test_a_tensor_by_itself_gets_the_header_and_the_repr(kernel, name):
    header, _, values = without_address(kernel.alone(name)).partition("\n")
    assert re.fullmatch(r"float32\[2, 2\] cpu strides=\(2, 1\) data=0x[0-9a-f]+", header)
    assert values == SQUARE
    assert without_address(kernel.inline(name)) == SQUARE_LINE
    assert kernel.run(f"tensor print {name}") == SQUARE


@pytest.mark.parametrize("name", ["input", "accessor", "packed"])
def test_references_and_accessors(kernel, name):
    header, _, values = without_address(kernel.alone(name)).partition("\n")
    assert header.startswith("float32[2, 3] cpu strides=(3, 1) data=0x")
    assert int(header.rpartition("=")[2], 16) == int(
        re.search(r"0x\w+", kernel.alone("data"))[0], 16
    )
    assert values == INPUT


def test_the_header_gives_the_range_of_what_the_repr_leaves_out(kernel):
    header = kernel.alone("summarized").partition("\n")[0]
    assert re.fullmatch(r"float32\[64, 32\] cpu .* data=0x\w+ min=0 max=2047 nan=1 inf=2", header)


def test_only_memory_from_a_blob_is_borrowed(kernel):
    assert kernel.json("tensor info cuda")["borrowed"] is True
    assert kernel.json("tensor info cuda[0]")["borrowed"] is True
    assert kernel.json("tensor info local")["borrowed"] is None


def test_a_result_that_has_no_address(kernel):
    if kernel.name == "gdb":
        kernel.run("set $copy = bias")
        assert kernel.alone("$copy").endswith(SQUARE)
    else:
        keeping = "--persistent-result true" if kernel.version() >= 17 else ""
        assert kernel.run(f"expr {keeping} -- local").endswith(SQUARE)
        assert kernel.run("tensor print $0") == SQUARE


def test_a_backtrace_has_one_line_for_each_frame(operator):
    operator.select("crash")
    assert operator.alone("input").endswith(INPUT)
    frame = next(line for line in operator.run("bt").split("\n") if "crash" in line)
    frame = re.sub(r"@?0x\w+:? ", "", frame)
    assert f"input={INPUT_LINE}, by_value={SQUARE_LINE}, stride=[2, 3])" in frame


def test_members_and_elements_are_one_line(kernel):
    assert "weight = float32[1000, 16] cpu [0., 1., 2., 3., 4., 5., 6., 7., ...]" in kernel.alone(
        "layer"
    )
    shown = kernel.alone("pair")
    assert SQUARE_LINE in shown and INPUT_LINE in shown and "tensor(" not in shown


@pytest.mark.parametrize(
    ("name", "text"),
    {
        "undefined": "<undefined>",
        "source": "<undefined>",
        "no_bias": "None",
        "not_borrowed": "None",
        "sizes": "[2, 3]",
        "no_sizes": "[]",
        "sym": "12",
        "sym_sizes": "[2, 3]",
        "dims": "[1, 2, 3, 4, 5, 6, 7]",
        "alpha": "2.5",
        "count": "3",
        "flag": "False",
        "phase": "1j",
        "dtype": "torch.bfloat16",
        "meta": "torch.float32",
        "device": "cuda:3",
        "host": "cpu",
        "options": "TensorOptions(dtype=torch.float16, device=cuda:3, layout=torch.sparse_coo, "
        "requires_grad=True, memory_format=torch.channels_last_3d)",
        "half": "1.5",
        "brain": "-0.25",
        "complex": "(1.5+2j)",
        "boxed_int": "7",
        "boxed_real": "0.1",
        "boxed_bool": "True",
        "boxed_none": "None",
        "boxed_text": r"'a\x1b[b'",
        "boxed_list": "[4, 5]",
        "boxed_device": "cuda:1",
        "boxed_complex": "(1-2j)",
        "boxed_tuple": f"tuple of 2\n[0] 1\n[1] {SQUARE_LINE}",
        "list": f"list of 2\n[0] {SQUARE_LINE}\n[1] {INPUT_LINE}",
        "indices": f"list of 2\n[0] {SQUARE_LINE}\n[1] None",
    }.items(),
    ids=lambda text: text[:20],
)
def test_small_types_print_as_python_would(kernel, name, text):
    assert kernel.alone(name) == text


def test_a_null_pointer(kernel):
    assert kernel.alone("null") == {"gdb": "0x0 <null>", "lldb": "nullptr"}[kernel.name]


def test_float8_scalars_where_the_release_has_them(kernel, torch):
    shown = kernel.run("info locals" if kernel.name == "gdb" else "frame variable")
    found = dict(re.findall(r"(e4m3|e5m2) = (.*)", shown))
    assert found == ({"e4m3": "448.0", "e5m2": "-3.0"} if torch.release >= (2, 1) else {})


def test_lists_of_tensors_in_one_line(kernel):
    assert kernel.inline("tensor_list") == "[float32[1] cpu, float32[2] cpu, float32[3] cpu]"


def test_pytorchs_own_command_names(kernel):
    assert kernel.run("torch-tensor-repr local") == SQUARE
    assert kernel.run("torch-int-array-ref-repr sizes") == "[2, 3]"
    expected = re.search(r'"(.*)"', kernel.alone("expected_keys"))[1]
    assert kernel.run("torch-dispatch-keyset-repr keys") == expected == kernel.alone("keys")


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("outputs[2]", "tensor([0., 1., 2.])"),
        ("outputs[ one * 3 - 2 ]", "tensor([0., 1.])"),
        ("outputs[-1]", "tensor([0., 1., 2.])"),
        ("tensor_list[0]", "tensor([0.])"),
        ("list[1]", INPUT),
        ("indices[1]", "None"),
        ("stack[1]", SQUARE),
        ("boxed_tuple[one]", SQUARE),
        ("pair[1]", INPUT),
        ("array[1]", SQUARE),
        ("pointer[0]", SQUARE),
        ("*pointer", SQUARE),
        ("*bias", SQUARE),
        ("*owned", "tensor([0., 1., 2.])"),
        ("layers[1].history[one]", INPUT),
        ("shared->history[0]", SQUARE),
        ("(*unique).history[0]", SQUARE),
        ("global_tensor", "tensor([0., 1., 2.])"),
        ("custom", "tensor([0., 2.], grad_fn=<CppNode<Twice>>)"),
    ],
    ids=lambda text: text[:24],
)
def test_expressions(kernel, expression, text):
    assert kernel.run(f"tensor print {expression}") == text


def test_addresses_are_expressions(kernel):
    for name in ("impl", "pointer"):
        address = re.search(r"0x\w+", kernel.alone(name))[0]
        assert kernel.run(f"tensor print {address}") == SQUARE


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("print outputs[3]", "index 3 is out of range for outputs, of length 3"),
        ("print one", "one, of type int, is not a tensor"),
        ("print missing", "missing"),
        ("print layer.wieght", "no member wieght"),
        ("print outputs[0", "do not match"),
        ("print outputs[1 / 0]", "divides by zero"),
        ("print outputs[one = 0]", "would change the program"),
        ("print outputs[calls++]", "would change the program|missing"),
        ("print outputs[count_call()]", "may-call-functions|without a process|expr"),
        ("print", "usage: tensor print EXPR"),
        ("print local --precison 2", "no option --precison"),
        ("print local --precision -1", "from 0 to 100"),
        ("print local --precision", "needs a value"),
        ("print --precision 2 local", "options go after the expression"),
        ("info outputs", "a list|index it"),
        ("frobnicate", "not a (valid sub)?command|invalid command"),
    ],
    ids=lambda text: text[:32],
)
def test_mistakes_get_one_line_and_change_nothing(kernel, line, pattern):
    assert re.search(pattern, kernel.error(f"tensor {line}"))
    assert (kernel.alone("one"), kernel.run("tensor print outputs[calls]")) == ("1", "tensor([0.])")


@pytest.mark.parametrize(
    ("name", "device"),
    {
        "cuda": "cuda:1",
        "hip": "hip:0",
        "xpu": "xpu:0",
        "mps": "mps:0",
        "other": "privateuseone:0",
    }.items(),
)
def test_device_memory_is_never_read_as_host_memory(kernel, name, device):
    pattern = rf"float32\[2, 2\] {device} borrowed strides=\(2, 1\) data=0x\w+\n<on device>"
    assert re.fullmatch(pattern, kernel.alone(name))
    assert kernel.inline(name) == f"float32[2, 2] {device} borrowed <on device>"
    assert kernel.json(f"tensor info {name}")["data"].startswith("0x")


def test_an_accessor_to_device_memory_shows_no_values(kernel):
    assert kernel.alone("device_accessor").endswith("\n<on device, or not mapped>")


def test_device_memory_comes_from_a_gpu_dump(kernel, mode, tmp_path):
    """The tensor's address is the host's too, which has other values there."""
    names = ("cuda", "device_accessor")
    starts = [int(kernel.json(f"tensor info {name}")["data"], 16) for name in names]
    memory = dict.fromkeys(starts, struct.pack("<6f", *range(1, 7)))
    kernel.run(f"tensor config gpu-core {Dump(kernel.pid(), memory).write(tmp_path / 'gpu')}")
    try:
        shown, _, note = kernel.alone("cuda").partition("\nnote: ")
        assert shown.endswith("\ntensor([[1., 2.],\n        [3., 4.]], device='cuda:1')")
        assert ("may have run since" in note) == (mode == "live")
        mark = " (?)" * (mode == "live")
        assert kernel.inline("cuda") == f"float32[2, 2] cuda:1 borrowed [1., 2., 3., 4.]{mark}"
        assert re.match(r"float32\[.*\] cuda \[1., 2., 3., 4.", kernel.inline("device_accessor"))
        assert kernel.json("tensor stats device_accessor.data_ --shape 3")["max"] == 3
        assert kernel.run("tensor print device_accessor.data_[4]").startswith("5.")
        assert kernel.alone("hip").endswith("\n<on device>")
        assert {"live": "in a GPU dump", "core": "a core"}[mode] in kernel.error(
            "tensor set cuda = 0"
        )
    finally:
        kernel.run("tensor config gpu-core none")


def test_freed_and_unconstructed_objects_are_invalid(kernel):
    shown = [
        without_address(kernel.alone(name)) for name in ("unconstructed", "unconstructed_sizes")
    ]
    shown.append(kernel.run("tensor print reused"))
    shown += [kernel.run(f"tensor print freed[{i}]") for i in range(64)]
    assert [text for text in shown if not re.fullmatch("<invalid: .+>", text)] == []


def test_config_is_followed_by_the_debuggers_own_print(kernel):
    kernel.run("tensor config threshold 3")
    kernel.run("tensor config edgeitems=1")
    try:
        assert kernel.json("tensor config")["threshold"] == 3
        assert kernel.alone("input").endswith("tensor([[0.,  ..., 2.],\n        [3.,  ..., 5.]])")
        assert kernel.run("tensor print input --threshold 6") == INPUT
        kernel.run("tensor config full off")
        assert kernel.alone("local") == SQUARE_LINE
    finally:
        kernel.run("tensor config profile default")
        kernel.run("tensor config full on")
    assert kernel.alone("input").endswith(INPUT)
    assert "no setting" in kernel.error("tensor config colour on")


def test_finding_tensors_on_a_device_and_from_a_variable(kernel):
    info = kernel.json("tensor info cuda")
    listing = kernel.json("tensor list --device cuda")
    assert [row["address"] for row in listing["tensors"]] == [info["address"]]
    assert listing["devices"] == {"cuda:1": {"count": 1, "bytes": info["storage_bytes"]}}
    assert info["address"] in kernel.run(f"tensor whose {info['data']}")
    assert kernel.json("tensor list --device cuda --nonfinite")["unchecked"] == 1
    assert [1, 1] in [row["index"] for row in kernel.json("tensor whose data + 4")["tensors"]]
