"""`report` on runs that have failed, each for a known cause, which its first screen must name."""

import json
import re
import shlex

import pytest
from gpu_faults import FAULTS
from programs import SOURCES, Torch, build
from runs import tool, tool_json, waiting

FAILURES = SOURCES / "failures.py"
SCREEN_LINES = 24
WILD_INDEX = r"0x\w+ is table\[8589934592, 0\], and ids\[29\] holds 8589934592"
IGNORED_STRIDES = (
    rf"would be element \[{(1 << 34) - 1}, 15\] of repeated if that were contiguous, "
    r"but its strides are \[0, 1\], and its storage has 64 bytes"
)
# What each must infer, and what it must have read.
CAUSES = {
    "custom_operator": (
        WILD_INDEX,
        r"SIGSEGV in bag\n.*\n  In my::bag, which was given\n    table ",
    ),
    "unrecorded_address": (
        rf"which the registers form, is table\[{1 << 50}, 0\], and ids\[29\] holds {1 << 50}",
        "The fault records no address",
    ),
    "ignored_strides": (IGNORED_STRIDES, r"In my::last, which was given\n.*\n.*is in no tensor\n"),
    "ignored_strides_with_no_schema": (
        IGNORED_STRIDES,
        rf"refer to these, in no order\n    float32\[{1 << 34}, 16\] .* repeated\n",
    ),
    "inductor_kernel": (WILD_INDEX, r"[Aa]t (<lambda>|inductor_kernel) \(failures.py:"),
    "sparse_index": ("which is damaged: .*8589934592", "adjacency  problem: "),
    "overwritten_heap": ("overwritten: the variable scores is no object", "At overwritten_heap"),
    "out_of_memory": (r"largest holder of tensors is cache\[\*\], with 1.0 MiB", "RuntimeError"),
    "failed_resize": (
        "faulted on cache, which is damaged: storage too small",
        "beyond the storage",
    ),
    "half_adam": (
        "optimizer's state has overflowed float16.*exp_avg_sq",
        r"float16\[8\] cpu  inf=8",
    ),
    "nan_weight": ("It came from model.middle.weight, which has 1 NaN", "parameter  nan=1"),
    "nan_input": (r"It came from batch\['x'\], which has 1 NaN", r"nan=1  batch\['x'\]"),
    "nan_forward": (r"It began at LogBackward0 \(after model.middle\)", "nan=1  loss"),
    "nan_backward": (
        r"began in a backward pass, probably at one of SqrtBackward0 \(after model.middle\)",
        "model.embed.weight.grad",
    ),
    "shape_mismatch": (
        "Nothing beyond what was read",
        r"RuntimeError: .*64x32 and 16x4.*\n  At forward \(failures.py:\d+\)  in model.head\n"
        r"(.*\n)*    float32\[4, 16\] .*model.head.weight",
    ),
}
# The first release in which a case runs on a CPU.
SINCE = {"inductor_kernel": (2, 6), "half_adam": (2, 3)}


@pytest.fixture
def failed(torch, bag, core_of):
    return lambda case: core_of(case, torch.python, FAILURES, case, bag)


def pytest_generate_tests(metafunc):
    if "failure" in metafunc.fixturenames:
        release = Torch(metafunc.config.option.python).release
        metafunc.parametrize("failure", [case for case in CAUSES if release >= SINCE.get(case, ())])


def sections(text):
    assert len(text.splitlines()) <= SCREEN_LINES, text
    return re.fullmatch(r"(?s)Read\n(.*)Inferred\n(.*)Next\n(.*)", text).groups()


def line_with(comment, after):
    lines = FAILURES.read_text().splitlines()
    start = lines.index(next(line for line in lines if line.startswith(f"def {after}(")))
    return next(n + 1 for n in range(start, len(lines)) if comment in lines[n])


def test_the_first_screen_names_the_cause(failed, failure):
    core = failed(failure)
    read, inferred, advice = sections(tool("core", core).stdout)
    assert re.search(CAUSES[failure][0], inferred), inferred
    assert re.search(CAUSES[failure][1], read), read
    answer = tool_json("core", core)
    assert answer["found"] and answer["next"] == [line.strip() for line in advice.splitlines()]
    assert all(finding["text"] in inferred for finding in answer["inferred"])
    assert len(answer["inferred"]) <= 1 + (failure == "sparse_index")  # it is a wild index too
    for line in answer["next"]:
        if not line.startswith("tensorloupe gdb"):
            assert tool(*shlex.split(line)[1:], status=(0, 3)).stdout


def test_a_crash_in_a_custom_operator_in_full(failed):
    core = failed("custom_operator")
    read = tool_json("core", core)["read"]
    assert (read["signal"]["name"], read["operators"]) == ("SIGSEGV", ["my::bag"])
    assert read["python"]["line"] == line_with("# the crash", "custom_operator")
    assert [(each["name"], each["kind"]) for each in read["call"]["arguments"]] == [
        ("table", "tensor"),
        ("ids", "tensor"),
        ("scale", "number"),
    ]
    far = read["fault"]["far"]
    assert (far["table"]["index"], far["ids"]["index"]) == ([1 << 33, 0], [29])
    assert tool_json("core", core, "whose")["far"] == far
    assert re.search(WILD_INDEX, tool("core", core, "whose").stdout)
    assert tool("core", core, "print", "$op.ids[29]").stdout == "tensor(8589934592)\n"
    assert "\n  ids    int64[32] cpu [" in tool("core", core, "stack").stdout
    assert "c10::impl::" in tool("core", core, "stack --all").stdout
    assert not re.search(r"c10::impl::.*\n(?!  )", tool("core", core, "stack").stdout)  # no tensors
    beside = int(read["fault"]["pointer"], 16) + 64
    assert tool_json("core", core, "whose", beside)["far"] is None


def test_ignored_strides_explain_only_what_the_shape_reaches(failed):
    core = failed("ignored_strides")
    answer = tool_json("core", core, "whose")
    assert answer["if_contiguous"]["index"] == [(1 << 34) - 1, 15]
    assert re.search(IGNORED_STRIDES, tool("core", core, "whose").stdout)
    assert tool_json("core", core, "whose", int(answer["pointer"], 16) + 4)["if_contiguous"] is None


def test_the_count_of_bad_tensors_adds_up_to_that_of_list(failed):
    core = failed("nan_weight")
    text = tool("core", core).stdout
    own = int(re.search(r"(\d+) tensors are not finite", text)[1])
    sharers = int(re.search(r"and (\d+) more that shares? their memory", text)[1])
    assert own + sharers == tool_json("core", core, "list", "--nonfinite")["count"]


def test_a_leak_is_named(torch):
    with waiting([torch.python, FAILURES, "leak"]) as process:
        read, inferred, _ = sections(tool("pid", process.pid).stdout)
    assert "losses[*], through their autograd graphs" in read
    assert inferred.startswith("  This looks like a leak: losses[*] keeps at least 19 separate")


def test_a_healthy_run_is_accused_of_nothing(torch):
    with waiting([torch.python, FAILURES, "healthy"]) as process:
        read, inferred, _ = sections(tool("pid", process.pid).stdout)
        answer = tool_json("pid", process.pid)
    assert inferred.startswith("  Nothing wrong was found") and "At train (failures.py:" in read
    assert not answer["found"] and answer["inferred"] == []
    assert answer["read"]["signal"] is None and answer["read"]["nonfinite"]["like_masks"] == 1


def test_in_a_debugger(start, mode, torch, bag, failed):
    with start() as debugger:
        if mode == "live":
            debugger.launch([torch.python, FAILURES, "custom_operator", bag])
        else:
            debugger.open_core(torch.python, failed("custom_operator"))
        read, inferred, advice = sections(debugger.run("tensor report") + "\n")
        # The kernel has C++ variables of the same names.
        assert (
            re.search(WILD_INDEX, inferred.replace("custom_operator::", "")) and "SIGSEGV" in read
        )
        assert debugger.run(advice.splitlines()[0].strip()) == "1 match\n[29]  8589934592"
        assert re.fullmatch(
            r"my::bag\(table=float32\[100, 16\] cpu .*, ids=int64\[32\] cpu .*, scale=1.5\)",
            debugger.run("tensor args"),
        )
        if mode == "core":
            assert "a core does not run" in debugger.error("tensor catch nan")


def test_a_call_from_cpp_is_read_from_its_stack_of_values(boxed, core_of):
    core = core_of("boxed", boxed)
    assert tool("core", core, "args").stdout.startswith(
        "my::bag(table=float32[10, 4] cpu [1., 1., "
    )
    assert tool_json("core", core, "args")["arguments"][2]["value"] == 0.5
    (finding,) = tool_json("core", core)["inferred"]
    assert re.search(r"is 0x\w+\[8589934592, 0\], and 0x\w+\[5\] holds", finding["text"])


def test_an_uncaught_exception_gives_its_message(boxed, core_of):
    core = core_of("uncaught", boxed, "mismatch")
    read, _, _ = sections(tool("core", core).stdout)
    assert re.search(r"Uncaught c10::Error: .*cannot be multiplied \(2x3 and 4x5\)", read)


@pytest.mark.parametrize(
    ("how", "shown"),
    [
        ("plain", "Uncaught std::out_of_range: the second"),
        ("again", "Uncaught std::runtime_error: the first"),
        ("other", "Uncaught std::bad_alloc\n"),
        ("handled", None),
    ],
)
def test_only_the_exception_that_ended_the_program_counts(core_of, how, shown):
    text = tool("core", core_of(f"throwing-{how}", build("throwing.cpp", "g++", "-O2"), how)).stdout
    assert shown in text if shown else "Uncaught" not in text
    assert "Stopped by SIGABRT" in text and "note: no tensors were looked at" in text


def test_a_debugger_that_has_stopped_at_a_throw(start):
    with start() as debugger:
        debugger.load_program([build("throwing.cpp", "g++", "-O2"), "plain"])
        debugger.run({"gdb": "catch throw", "lldb": "breakpoint set -E c++"}[debugger.name])
        debugger.run("run")
        assert "Throwing std::runtime_error: the first" in debugger.run("tensor report")


def test_a_gpu_dump_gives_its_kernel(tmp_path):
    dump, facts = FAULTS["assert"]
    path = dump.write(tmp_path / "gpu")
    read, _, advice = sections(tool("core", path).stdout)
    assert "Warp Assert on GPU 0" in read and advice.strip().endswith("gpu kernel")
    answer = tool_json("core", path)
    assert answer["found"] and answer["read"]["kernel"]["kernel"] == facts["kernel"]


def test_a_mistyped_command_is_not_taken_for_a_core(failed):
    core = failed("nan_weight")
    assert "reprot is neither a file nor a command" in tool("core", core, "reprot", status=2).stderr
    assert "reprot is neither a pid nor a command" in tool("pid", 1, "reprot", status=2).stderr
    both = json.loads(tool("core", core, core, "--json").stdout)
    assert [each["result"]["found"] for each in both] == [True, True]


def test_indices_that_would_match_any_address_explain_none(start, torch):
    with start() as debugger:
        debugger.load_program([torch.python, FAILURES, "coincidence"])
        debugger.run("tensor catch aten::index_select")
        debugger.run("run")
        far_row = (
            f"tensor whose {int(debugger.json('tensor info $op.self')['data'], 16) + 60000 * 4096}"
        )
        assert debugger.json(far_row)["far"] is None
        debugger.run("tensor set $op.index[:60000] = 0")
        assert debugger.json(far_row)["far"]["ids"]["index"] == [60000]


def test_a_run_on_a_gpu(gpu_run, tmp_path):
    dump = gpu_run.dump(tmp_path / "gpu", launches=[gpu_run.fault()])
    text = tool("core", gpu_run.core, "--gpu-core", dump, status=(0, 3)).stdout
    assert "Warp Illegal Address on GPU 0" in text and f"--gpu-core {dump} kernel\n" in text
    assert "could not be checked for NaNs" in tool("core", gpu_run.core, status=3).stdout
