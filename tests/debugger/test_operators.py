"""`args`, `$op`, `catch` and `trace` at PyTorch's operators, with no debug information."""

import re

import pytest
from debuggers import Gdb
from programs import SOURCES, wait_until
from runs import tool, waiting

A, B, C = (f"float32[2, 2] cpu [{n}., {n}., {n}., {n}.]" for n in (1, 2, 3))
IDS = "int64[2] cpu [1, 0]"
IMAGE = "float32[1, 1, 2, 2] cpu [1., 1., 1., 1.]"
PIXEL = "float32[1, 1, 1, 1] cpu [1.]"
SQUARE = "float32[2, 2] cpu"
# The first call of each in tests/programs/calls.py.
CALLS = {
    "aten::addcmul": f"self={A}, tensor1={B}, tensor2={C}, value=0.25",
    "aten::cat": f"tensors=[{SQUARE}, {SQUARE}, {SQUARE}], dim=1",
    "aten::native_layer_norm": f"input={A}, normalized_shape=[2], weight=float32[2] cpu [2., 2.], "
    "bias=None, eps=0.001",
    "aten::div": f"self={A}, other={B}, rounding_mode='floor'",
    "aten::div.out_mode": f"self={A}, other={B}, rounding_mode=None, out=float32[0] cpu []",
    "aten::sum": f"self={A}, dim=[0, 1], keepdim=True, dtype=torch.float64",
    "aten::index": f"self={A}, indices=[None, int64[2] cpu]",
    "aten::clamp": f"self={A}, min=None, max=1.5",
    "aten::gelu": f"self={A}, approximate='tanh'",
    "aten::logit": f"self={A}, eps=0.125",
    "aten::full": "size=[3, 1], fill_value=2j, dtype=None, layout=torch.strided, device=cpu, "
    "pin_memory=False",
    "aten::roll": f"self={A}, shifts=[1, -1], dims=[0, 1]",
    "aten::argmax": f"self={A}, dim=1, keepdim=False",
    "aten::_foreach_add": f"self=[{SQUARE}, {SQUARE}], scalars=[0.5, 7]",
    "aten::upsample_bilinear2d": f"self={IMAGE}, output_size=[3, 5], align_corners=True, "
    "scales_h=None, scales_w=2.5",
    "aten::convolution_backward": f"grad_output={PIXEL}, input={IMAGE}, weight={PIXEL}, "
    "bias_sizes=[0], stride=[2, 2], padding=[0, 0], dilation=[3, 3], transposed=False, "
    "output_padding=[0, 0], groups=1, output_mask=[False, True, False]",
    "torch.ops.my.bag": f"table={A}, ids={IDS}, scale=1.5",
    "torch.ops.my.root": f"values={C}, unused=[4, 5]",
}


class Running:
    """A debugger, and what its breakpoints print each time that the program goes on."""

    def __init__(self, debugger):
        self.debugger = debugger
        self.verb = "breakpoint " if debugger.name == "lldb" else ""

    def go(self, line="continue", until=""):
        """LLDB passes on what a breakpoint prints from another thread, so that may come late."""
        before = len(self.debugger.log())
        reply = self.debugger.run(line)
        wait_until(lambda: re.search(until, reply + self.debugger.log()[before:]))
        return reply + self.debugger.log()[before:]

    def catch(self, line="continue"):
        return self.go(line, r"Breakpoint \d+: \w+::.*\n(.*\n)*(At |result has )|exited|SIGTRAP")

    def listed(self):
        if self.verb:
            return re.findall(r"(?m)^(\d+): (.*?),", self.debugger.run("breakpoint list -b"))
        return re.findall(r"(?m)^(\d+) .*'(.*)'", self.debugger.run("info breakpoints"))

    def change(self, how, number=""):
        self.debugger.run(f"{self.verb}{how} {number}")


@pytest.fixture
def calling(start, torch, bag):
    with start() as debugger:
        debugger.launch([torch.python, SOURCES / "calls.py", bag])
        yield Running(debugger)


def test_every_sort_of_argument_is_read(calling, tmp_path):
    for name in CALLS:
        calling.debugger.run(f"tensor trace {name} --first-n 1 --log {tmp_path}/{name}")
    calling.debugger.run(
        f"tensor trace aten::addcmul $op.self --style flat --log {tmp_path}/selves"
    )
    calling.go()
    for name, arguments in CALLS.items():
        operator = name.replace("torch.ops.my.", "my::").partition(".")[0]
        assert (tmp_path / name).read_text() == f"#1 {operator}({arguments})\n"
    selves = "#1 $op.self = [1,1,1,1]\n#2 $op.self = [3,3,3,3]\n"
    assert (tmp_path / "selves").read_text() == selves


def test_at_an_operator_and_inside_it(calling, tmp_path):
    debugger = calling.debugger
    assert "in no operator" in debugger.error("tensor args")
    assert '"tensor stack" shows the tensors' in debugger.error("tensor args")
    assert "in no operator" in debugger.error("tensor print $op.self")
    assert "has no operator aten::addcmull" in debugger.error("tensor catch aten::addcmull")
    assert "it has Tensor, " in debugger.error("tensor catch aten::div.tensor")
    assert "is not nan, inf, nonfinite, or an operator" in debugger.error("tensor catch addcmul")
    assert "need an EXPR" in debugger.error("tensor trace aten::cat --stop-if nan")
    assert calling.listed() == []

    debugger.run("tensor catch aten::addcmul")
    assert f"1: aten::addcmul\n  self     {A}  a\n  tensor1  {B}  b\n" in calling.catch()
    assert debugger.run("tensor args") == f"aten::addcmul({CALLS['aten::addcmul']})"
    assert debugger.run("tensor print $op.tensor2[0] --style flat") == "[3,3]"
    assert debugger.run("tensor print $op.value * 2") == "0.5"
    assert "it has self, tensor1, tensor2, value" in debugger.error("tensor print $op.other")
    arguments = debugger.json("tensor args")["arguments"]
    assert [each["value"]["name"] for each in arguments[:3]] == ["a", "b", "c"]
    assert f"In aten::addcmul\n  self     {A}  a\n" in debugger.run("tensor stack")

    calling.go()
    assert (
        debugger.run("tensor args") == f"aten::addcmul(self={C}, tensor1={B}, tensor2={A}, value=1)"
    )

    # The debugger's own breakpoint is after the prologue, or in a stub.
    calling.change("delete", 1)
    debugger.run("b at::_ops::cat::call")
    debugger.run("b at::_ops::cat::redispatch")
    debugger.run("b at::native::structured_cat_out_cpu::impl")
    stages = []
    while "structured_cat" not in debugger.run("bt 1").split("cat::")[0]:
        calling.go()
        stages.append(debugger.json("tensor stack")["call"])
    assert all(call and call["stage"] == "entry" for call in stages[:-1]) and stages[-1] is None
    assert [each["name"] for each in stages[0]["arguments"][0]["value"]] == ["a", "b", "c"]
    assert "past the entry of aten::cat" in debugger.error("tensor args")
    frames = debugger.json("tensor stack")["frames"]
    assert {"a", "b", "c"} <= {row["name"] for frame in frames for row in frame["tensors"]}

    # The kernel has moved its arguments off the stack, but Python still has them.
    calling.change("delete", "2 3 4")
    debugger.run("b root")
    calling.go()
    assert debugger.run("tensor args") == f"my::root({CALLS['torch.ops.my.root']})"


def test_a_core_that_was_dumped_at_an_entry(request, start, torch, bag, tmp_path):
    with Gdb(request.config.option.gdb) as debugger:
        debugger.launch([torch.python, SOURCES / "calls.py", bag])
        debugger.run("tensor catch aten::native_layer_norm")
        debugger.resume()
        debugger.run(f"gcore {tmp_path}/core")
    expected = f"aten::native_layer_norm({CALLS['aten::native_layer_norm']})\n"
    assert tool("core", tmp_path / "core", "args").stdout == expected
    with start() as debugger:
        debugger.open_core(torch.python, tmp_path / "core")
        assert debugger.run("tensor args") + "\n" == expected
    (tmp_path / "core").unlink()


def line_of(comment):
    lines = (SOURCES / "spoiling.py").read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"  # {comment}"))


def check_stop(shown, operator, comment, *facts):
    assert re.search(
        rf"Breakpoint \d+: {operator} made an? \w+ from inputs that had none", shown
    ), shown
    assert f"(spoiling.py:{line_of(comment)})" in shown, shown
    assert all(fact in shown for fact in facts), shown


def test_catching_from_before_the_program_starts(start, torch, bag):
    with start() as debugger:
        running = Running(debugger)
        debugger.load_program([torch.python, SOURCES / "spoiling.py", bag])
        assert "waits for PyTorch's libraries" in debugger.run("tensor catch nonfinite")
        shown = running.go("run")
        assert "Breakpoint 1:" not in shown and "tensorloupe:" not in shown, shown
        assert running.listed() == [("1", "tensor catch nonfinite")]

        check_stop(
            running.catch(), "aten::log", "forward", "first NaN is at [1, 0], where self is -1"
        )
        assert debugger.json("tensor find $op.result nan")["matches"][0]["index"] == [1, 0]
        assert debugger.json("tensor args")["arguments"][0]["value"]["name"] == "values"
        assert debugger.json("tensor report")["read"]["call"]["stage"] == "returned"
        check_stop(running.catch(), "aten::sqrt_", "in place", "self has 1 NaN", "(as written)")
        check_stop(running.catch(), "aten::asin", "through torch.ops", "out has 2 NaNs")
        shown = running.catch()
        check_stop(shown, "aten::sqrt", "out is the input", "out has 1 NaN")
        assert "where" not in shown
        check_stop(
            running.catch(), "aten::div", "backward", "backward pass of SqrtBackward0, after model"
        )
        check_stop(running.catch(), "aten::acos", "another thread", "At <lambda>")
        check_stop(running.catch(), "my::root", "a custom operator", "where values is -1")
        check_stop(running.catch(), "aten::_foreach_log2_", "a list", "self[1] has 1 NaN")
        assert "Breakpoint 1:" not in running.go()

        check_stop(
            running.catch(), "aten::copy_", "a cast", "first infinity is at [1], where src is 70000"
        )
        running.change("disable", 1)
        assert "Breakpoint 1:" not in running.go()
        assert debugger.json("tensor stack")["python"][1]["line"] == line_of("the last") + 1

        # The next process has its libraries at other addresses.
        running.change("enable", 1)
        debugger.run(
            {"gdb": "set disable-randomization off", "lldb": "process kill"}[debugger.name]
        )
        debugger.run(
            {"gdb": "set confirm off", "lldb": "settings set target.disable-aslr false"}[
                debugger.name
            ]
        )
        running.go("run")
        check_stop(running.catch(), "aten::log", "forward")
        running.change("delete", 1)
        assert "Breakpoint 1:" not in running.go() and running.listed() == []
        if debugger.name == "gdb":
            assert "_ops::" not in debugger.run("maint info breakpoints")


def test_catching_after_attaching(start, torch, bag):
    with waiting([torch.python, SOURCES / "spoiling.py", bag, "wait"]) as process:
        with start() as debugger:
            running = Running(debugger)
            debugger.attach(process.pid)
            assert debugger.run("tensor catch inf") == "catching inf at breakpoint 1"
            assert debugger.run("tensor catch NaN") == "catching NaN at breakpoint 2"
            process.stdin.write("\n")
            process.stdin.flush()
            shown = running.catch()
            check_stop(shown, "aten::log", "forward", "Breakpoint 2:")
            assert debugger.run("tensor args").startswith("aten::log(self=float32[2, 2] cpu [4., ")
            debugger.run("detach")
        assert process.wait() == 0


def test_a_nan_that_no_operator_made_is_remarked_on_once(start, torch, tmp_path):
    (tmp_path / "loaded.py").write_text(
        "import os, signal, torch\nos.kill(os.getpid(), signal.SIGTRAP)\n"
        "x = torch.tensor([float('nan')])\n(x * 2).exp()\n"
        "torch.ones(2).to_mkldnn().tanh()\nos._exit(0)"
    )
    with start() as debugger:
        debugger.launch([torch.python, tmp_path / "loaded.py"])
        debugger.run("tensor catch nan")
        shown = Running(debugger).go(until="cannot check")
    assert re.findall(r"tensorloupe: (\S+) was given a NaN", shown) == ["aten::mul"]
    assert shown.count("cannot check what aten::to_mkldnn made") == shown.count("cannot check") == 1
    assert "Breakpoint 1:" not in shown


def test_catching_in_a_program_with_no_python(start, boxed):
    with start() as debugger:
        debugger.load_program([boxed])
        debugger.run("tensor catch nan")
        shown = Running(debugger).catch("run")
    assert "aten::log made a NaN" in shown and "where self is -1" in shown


def test_a_catch_that_was_disabled_while_pytorch_loaded(start, torch, bag):
    with start() as debugger:
        running = Running(debugger)
        debugger.load_program([torch.python, SOURCES / "calls.py", bag])
        debugger.run("tensor catch aten::addcmul")
        running.change("disable", 1)
        running.go("run")
        running.change("enable", 1)
        assert "Breakpoint 1: aten::addcmul" in running.catch()
        if debugger.name == "gdb":
            assert debugger.complete("tensor print $op.ten") == ["$op.tensor1", "$op.tensor2"]
            assert debugger.complete("tensor catch n") == ["nan", "nonfinite"]
            debugger.run("set $op = 7")
            assert debugger.run("tensor print $op + 1") == "8"
