"""The expression language, against the compiler, GDB's own evaluator and PyTorch."""

import functools
import re

import pytest
from c_expressions import Expression, Type, low_byte, seeded
from debuggers import CommandError
from programs import build, footprint

SEEDED_COUNT = 600


@pytest.fixture(scope="module")
def stopped(scene_of, compiler):
    """The scene of tests/programs/expressions.cpp, with its integers set apart from its arrays."""
    with scene_of(build("expressions.cpp", compiler, "-std=c++17")) as scene:
        scene.integers = {"leaf": [], "fact": []}
        for text, (kind, *rest) in list(scene.expected.items()):
            if kind in scene.integers:
                bits, is_signed, value = map(int, rest)
                scene.integers[kind].append(Expression(text, Type(bits, not is_signed), value))
                del scene.expected[text]
        yield scene


def outcome(debugger, line):
    try:
        return debugger.run(line)
    except CommandError as error:
        return f"refused: {error}"


def number(debugger, text):
    """By itself, a 64-bit integer may be a tensor's address. After `0 |` it is a number."""
    return outcome(debugger, f"tensor print 0 | ({text})")


def flat(debugger, arguments):
    return outcome(debugger, f"tensor print {arguments} --style flat --max-elem 0 --max-len 0")


def differences(ask, expected):
    """Where the expectation is None, any refusal will do."""
    answers = {text: ask(text) for text in expected}
    return [
        f"{text} gives {answer}, not {expected[text]}"
        for text, answer in answers.items()
        if answer != expected[text] and (expected[text] or not answer.startswith("refused"))
    ]


def values_of(expressions):
    return {each.text: str(each.value) for each in expressions}


# ---- C's expressions


def test_operands_have_the_compilers_values(stopped):
    expected = values_of([*stopped.integers["leaf"], *stopped.integers["fact"]])
    assert len(expected) > 80
    assert differences(functools.partial(number, stopped.debugger), expected) == []


def test_seeded_expressions_have_the_values_of_c_and_of_gdb(stopped):
    debugger = stopped.debugger
    expected = values_of(seeded(stopped.integers["leaf"], SEEDED_COUNT))
    assert len(expected) > 0.9 * SEEDED_COUNT
    assert len(set(expected.values())) > SEEDED_COUNT / 3
    assert differences(functools.partial(number, debugger), expected) == []
    if debugger.name == "gdb":
        compare_with_gdb(debugger, stopped.integers["leaf"])


def compare_with_gdb(debugger, leaves):
    """GDB departs from C in ways that are kept out of this comparison. It does not promote enums
    and bit fields to int, its sizeof is signed, and it does not convert the branches of ?: to one
    type. In C++ it also refuses to shift or divide by a bool."""
    departing = re.compile(r"bits|color|slope|GREEN|sizeof|yes|true|::")
    leaves = [leaf for leaf in leaves if not departing.search(leaf.text)]
    answers = {
        each.text: outcome(debugger, f"with language c -- output 0L + ({each.text})")
        for each in seeded(leaves, SEEDED_COUNT, converts_branches=False)
    }
    # GDB fails on a few, such as a unary + in a branch that is not taken.
    # After its first answer it warns that the frame's language is not C.
    expected = {
        text: said.partition("Warning")[0]
        for text, said in answers.items()
        if not said.startswith("refused")
    }
    assert len(expected) > 0.9 * SEEDED_COUNT
    assert differences(functools.partial(number, debugger), expected) == []


def test_seeded_expressions_as_subscripts_and_bounds(stopped):
    debugger = stopped.debugger
    for each in seeded(stopped.integers["leaf"], SEEDED_COUNT // 6):
        index, expected = low_byte(each), each.value & 255
        assert debugger.run(f"tensor print ramp[{index}] --shape 256") == str(expected), index
        assert debugger.json(f"tensor find ramp < ({index})")["count"] == expected, index


def test_where_arithmetic_is_not_cs(stopped):
    exact = {
        "large * 4": "8000000000",
        "large + large": "4000000000",
        "1 << 40": str(2**40),
        "minus << 2": "-20",
        "minus // 2": "-3",
        "i // -2": "-7",
        "i // 2": "6",
        "table[-1]": "6",
        "1_000": "1000",
    }
    assert differences(functools.partial(number, stopped.debugger), exact) == []


# ---- Arrays and pointers


def test_arrays_and_vectors_are_tensors(stopped, tmp_path):
    stopped.check_values()
    stopped.check_commands("rows", tmp_path)


def test_shapes_and_pointers(stopped):
    expected = {
        "v[i & n - 1] --shape 16": "[5]",
        "v[1 << 2 + 1] --shape 16": "[8]",
        "p --shape 3": "[0,1,2]",
        "p + n - 1 --shape 2": "[7,8]",
        "&v[i] --shape n / 4": "[13,14]",
        "p[1] --shape 2x3": "[3,4,5]",
        "p[1] --shape dims": "[3,4,5]",
        "p[-1] --shape sizes": "[6,7]",
        "p[:, 0] --shape dims[1],dims[0]": "[0,2,4]",
        "p[1] --shape dims --strides steps": "[1,3,5]",
        "p.T --shape (2, 2)": "[0,2,1,3]",
        "p + table[0] * 2 --shape 2": "[6,7]",
        "(p + 4)[1] --shape 2,2": "[6,7]",
        "(float *)opaque --shape 2": "[0,1]",
        "opaque --dtype float32 --shape 2": "[0,1]",
        "owned --shape 4": "[4,3,2,1]",
        "owned.get() + 1 --shape 2": "[3,2]",
        "samples.data() --shape samples.size() - 1": "[0.5,-1.5]",
        "octets --dtype int8": "[1,2,-2,-1]",
        "samples[mask]": "[0.5,2.5]",
        "v[dims]": "[2,3]",
        "v[table[0]:n:2]": "[3,5,7]",
    }
    assert differences(functools.partial(flat, stopped.debugger), expected) == []


def test_a_pointer_that_was_overwritten_by_minus_infinity_leads_nowhere(stopped):
    for pointer in ("s.p", "s.p+0", "&s.p[1]", "(float *)0xfff0000000000000"):
        shown = stopped.debugger.run(f"tensor print {pointer} --shape 2")
        assert shown.splitlines()[-1].startswith("<"), shown


def test_set_writes_the_element_that_print_reads(stopped, mode):
    debugger = stopped.debugger
    if mode == "core":
        assert "core" in debugger.error("tensor set v[i & n - 1] = 99 --shape 16")
        return
    for options in ("--shape 16", ""):
        debugger.run(f"tensor set v[i & n - 1] = 99 {options}")
        assert debugger.alone("v[5]") == "99"
        debugger.run(f"tensor set v[i == 13 ? 5 : 0] = v[4] + 1 {options}")
        assert flat(debugger, "v") == stopped.expected["v"][1]


# ---- Refusals

# What is typed after `tensor`, and the parts of the message: the thing, and the cause or advice.
REFUSALS = {
    "print v[i / zero]": ("i / zero", "divides by zero"),
    "print v[i % zero]": ("i % zero", "divides by zero"),
    "print v[wide * wide]": ("wide * wide", "overflows"),
    "print v[1 << 64]": ("1 << 64", "too large"),
    "print v[1 << minus]": ("1 << minus", "negative"),
    "print v[real]": ("real", "not an integer"),
    "print v[real % 2]": ("real % 2", "needs integers"),
    "print v[(int)1e30]": ("1e30", "no defined conversion"),
    "print v[(int)extended]": ("extended", "long double"),
    "print v[vast]": ("vast", "not a number"),
    "print v[16]": ("16", "out of range", "length 16"),
    "print v[length - 10]": ("18446744073709551615", "out of range"),
    "print v[09]": ("09", "not a number"),
    "print v[i++]": ("i++", "would change the program"),
    "print v[i = 2]": ("i = 2", "would change the program"),
    "print v[i += 2]": ("i += 2", "would change the program"),
    "print v[count_call()]": ("count_call()", "would run code", "$ result"),
    "print v[$_strlen(count_call())]": (),
    "print samples.capacity()": ("capacity",),
    "print one.reset()": ("reset()", "would run code", "it has part"),
    'print named["w"]': ("named", "std::map<...>", "running the program's code", "$ result"),
    "print named[0]": ("named", "std::map", "running the program's code"),
    "print one->part": ("Record", "not a pointer", "write ."),
    "print one.missing": ("Record", "no member missing", "it has part"),
    "print dynamic_cast<Record *>(base)": ("dynamic_cast", "static_cast"),
    "print (Missing *)p": ("Missing", "no type"),
    "print missing": ("missing",),
    "print v[HIDDEN]": ("HIDDEN",),
    "print v[i and n]": ('"and"', "write &&"),
    "print v[i ** 2]": ("no ** for powers",),
    "print v[i n]": ('"n"', "operator is missing"),
    "print v[(i]": ("do not match",),
    "print v[i +]": ("missing",),
    "print v[i ? 1]": ("has no :",),
    "print " + "(" * 300 + "v" + ")" * 300: ("nests more than",),
    "print v * 2": ("v", "not a number"),
    "print v.sum()": ("sum", "tensor stats"),
    "print len(v)": ("len(v)", ".size(0)"),
    "print p": ("float *", "add --shape"),
    "print p[1:3]": ("1:3", "add --shape"),
    "print opaque --shape 2": ("opaque", "add --dtype"),
    "print one": ("Record", "name one of its members"),
    "print ragged": ("ragged", "differ in length", "index it"),
    "print packed": ("packed", "bits"),
    "print v --shape 17": ("68 bytes", "has 64"),
    "print v --shape middle": ("middle", "*middle@COUNT"),
    "print v --shape samples": ("samples", "not a list of integers"),
    "find v > i & n": ("& n", "parentheses"),
}


def test_a_refusal_names_the_thing_and_nothing_runs(stopped, mode):
    debugger = stopped.debugger
    before = mode == "live" and footprint(debugger.pid())
    said = {line: outcome(debugger, f"tensor {line}") for line in REFUSALS}
    faults = {
        line: said[line]
        for line, parts in REFUSALS.items()
        if not all(part in said[line] for part in ("refused: ", *parts))
    }
    assert faults == {}
    assert [number(debugger, name) for name in ("calls", "i")] == ["0", "13"]
    assert before == (mode == "live" and footprint(debugger.pid()))


# ---- Tensors


@pytest.mark.parametrize("kind", ["views", "facts"])
def test_accessors_give_what_pytorch_gives_or_are_refused(zoo, kind):
    expected = zoo.accessors[kind]
    assert 0 < list(expected.values()).count(None) < len(expected) / 3 > 50
    assert differences(lambda text: outcome(zoo.debugger, f"tensor print {text}"), expected) == []


def test_elements_and_sizes_are_numbers(zoo):
    t, ids, trained = (zoo.accessors[name] for name in ("cube", "integers", "trained"))
    counts = {
        f"{t} > {t}[1, 1, 0]": 7,
        f"{t} >= {t}.size(2)": 20,
        f"{t} < {t}.numel() / 2 - one": 11,
        f"{t} <= -{t}[0, 0, 1] + {ids}[0, 0].item()": 10,
        f"{t}.T[0] != {t}.shape[2]": 5,
    }
    assert {test: zoo.debugger.json(f"tensor find {test}")["count"] for test in counts} == counts
    expected = {
        f"{t}.flatten()[{ids}[0, 1]]": "[11]",
        f"{t}.view({t}.size(0), -1)[1, :2]": "[12,13]",
        f"{t}.view({{6, 4}})[5]": "[20,21,22,23]",
        f"{t}.data_ptr<float>() + {ids}[0, 0] * 2 --shape 2": "[20,21]",
        f"{ids}.data_ptr() --dtype int64 --shape 2": "[10,11]",
        f"&{t}[1, 0, 1] --dtype float32 --shape 2": "[13,14]",
        f"{t}.data_ptr<float>()[1, :2] --shape {ids}.sizes()": "[6,7]",
        f"{trained}.grad()": "[0,3,6,9]",
        f"{trained}.grad.T[0]": "[0,6]",
    }
    assert differences(functools.partial(flat, zoo.debugger), expected) == []
    assert zoo.debugger.run(f"tensor print {t}[1, 0, 0].item<int>()") == "12"
    assert zoo.debugger.run(f"tensor print {t}.grad()") == "None"


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("{cube}.sum()", ("sum", "tensor stats")),
        ("{cube}.isnan()", ("isnan", "tensor find")),
        ("{cube}.contiguous()", ("contiguous", "leave it out")),
        ("{cube}.select(0, 1)", ("select", "write brackets")),
        ("{cube}.bogus", ("bogus", "a tensor has sizes")),
        ("{cube}.transpose(0)", ("transpose(D, E)",)),
        ("{cube}.size(dim=0)", ("by position",)),
        ("{cube}.t()", ("at most 2 dimensions", "permute")),
        ("{cube} + 1", ("[2, 3, 4]", "index one element")),
        ("{cube}[{cube} > 0]", ("not a number", "tensor find")),
        ("{single}[{single} > 0]", ("mask", "tensor find")),
        ("{cube}[{cube}[0, 0, 1] > 0]", ("mask", "tensor find")),
        ("{cube}[~({single} < 0)]", ("mask", "tensor find")),
        ("{cube}[{integers}[0, :1] - 10]", ("tensor of positions", ".item()")),
        ("{cube}.data_ptr<int>() --shape 2", ("float32", "int")),
        ("{trained}.T.grad", ("whole", "before any index")),
        ("{cube}[0].key_set()", ("whole", "before any index")),
    ],
)
def test_what_a_tensor_does_not_do(zoo, typed, parts):
    message = zoo.debugger.error(f"tensor print {typed.format_map(zoo.accessors)}")
    assert all(part in message for part in parts), message


def test_pytorchs_own_commands_take_accessors(operator):
    operator.select("kernel")
    assert operator.run("torch-int-array-ref-repr input.sizes()") == "[2, 3]"
    keys = operator.run("torch-dispatch-keyset-repr input.key_set()")
    assert keys.startswith("DispatchKeySet(CPU") and f'"{keys}"' in operator.alone("expected_keys")
    expected = {
        "pointer->sizes()": "[2, 2]",
        "shared->weight.size(0)": "1000",
        "outputs.back().numel()": "3",
        "bias.value().dim()": "2",
        "(*bias).strides()": "[2, 1]",
        "cuda.sizes()": "[2, 2]",
        "cuda.device()": "cuda:1",
        "input[cuda[0, 0]]": None,
        "undefined.size(0)": None,
        "no_bias.value().dim()": None,
    }
    assert differences(lambda text: outcome(operator, f"tensor print {text}"), expected) == []
