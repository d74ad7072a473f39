"""Indexing, and the styles, against PyTorch."""

import re

import pytest
from debuggers import CommandError


def test_seeded_indices_give_what_pytorch_gives_or_are_refused(zoo):
    faults = []
    for expression, text in zoo.index["seeded"].items():
        try:
            shown = zoo.debugger.run(f"tensor print {expression}")
        except CommandError as error:
            shown = None if re.search("index|indices|step|mask", str(error)) else str(error)
        if shown != text:
            faults.append(f"{expression}:\n{shown}\nshould be\n{text}")
    refused = list(zoo.index["seeded"].values()).count(None)
    assert 100 < refused < len(zoo.index["seeded"]) - 200
    assert not faults, "\n\n".join(faults[:10])


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("[ 1 , 2 , ]", "[1, 2]"),
        (" [1] [2]", "[1, 2]"),
        ("[(1, 2)]", "[1, 2]"),
        ("[(1, 2),]", "[[1, 2]]"),
        ("[[[0], [1]]]", "[[0], [1]]"),
        ("[true]", "[True]"),
        ("[Ellipsis, 0]", "[..., 0]"),
        ("[None:2:None]", "[:2]"),
        ("[one::one+1]", "[1::2]"),
        ("[(one + 1) % 2, 0x2]", "[0, 2]"),
        ("[()]", ""),
        ("[0:99999999999999:4611686018427387904]", "[:1]"),
    ],
)
def test_spellings(zoo, typed, clean):
    shown = [zoo.debugger.run(f"tensor print {zoo.index['cube']}{text}") for text in (typed, clean)]
    assert shown[0] == shown[1] and shown[0].startswith("tensor(")


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ("[0, 4]", "index 4 is out of bounds for dimension 1 with size 4"),
        ("[None, ..., [0, -6]]", "index -6 is out of bounds for dimension 2 with size 5"),
        ("[0, 0, 0, 0]", "too many indices: 4 for a tensor of 3 dimensions"),
        ("[:, ::-1]", "step must be positive, but that of dimension 1 is -1"),
        ("[[0, 1], [0, 1, 2]]", "shapes [2], [3] cannot be broadcast"),
        ("[:, [True, False]]", "mask of shape [2] does not fit dimension 1 of size 4"),
        ("[:, [[0], [1, 2]]]", "nest evenly"),
        ("[1.5]", "not a 64-bit integer"),
        ("[1:2:3:4]", "too many colons"),
        ("[]", "no index"),
        ("[0,,1]", "missing"),
    ],
)
def test_mistakes_name_the_cause(zoo, index, message):
    assert message in zoo.debugger.error(f"tensor print {zoo.index['cube']}{index}")


def test_indexing_other_kinds(zoo):
    run = zoo.debugger.run
    assert "grad" not in run(f"tensor print {zoo['parameter']}[0]")
    assert run(f"tensor print {zoo['broadcast']}[99999, 3, -2:]") == "tensor([3., 3.])"
    assert run(f"tensor print {zoo['coo uncoalesced']}.values[1:]") == "tensor([4, 5])"
    assert ".indices or .values" in zoo.debugger.error(f"tensor print {zoo['coo']}[0]")
    assert run(f"tensor print {zoo.analysis['ragged']}[0, :, 1]") == "tensor([1., 3.])"
    assert run(f"tensor print {zoo['functional']}[1]") == "tensor([3, 4, 5], dtype=torch.int32)"
    assert run(f"tensor shape {zoo['meta weight']}[None, [0, 0], 1:]") == "[1,2,3]"
    for name in ("per tensor quint4x2", "per channel"):
        rows = [
            re.findall(r"-?\d+\.\d+", run(f"tensor print {zoo[name]}{index} --style plain"))
            for index in ("", "[[2, 0], 1:3]")
        ]
        width = len(rows[0]) // 3
        assert rows[1] == rows[0][2 * width + 1 :][:2] + rows[0][1:3]


def test_flat_and_plain(zoo):
    def shown(expression, options=""):
        return zoo.debugger.run(f"tensor print {expression} --style flat {options}")

    cube = zoo.index["cube"]
    assert shown(f"{cube}[0, :2, :2]") == "[0,1,5,6]"
    assert shown(cube) == f"[{','.join(map(str, range(20)))} ...]"
    assert shown(cube, "--max-elem 0 --max-len 0") == f"[{','.join(map(str, range(60)))}]"
    assert shown(f"{cube}[1]", "--max-len=4") == "[20,2 ...]"
    assert shown(f"{zoo['bool']}[:3]") == "[0,1,0]"
    assert shown(f"{zoo['uint8']}[65:67]") == "[65,66]"
    assert shown(zoo["three-digit exponents"]) == "[1e-300,-5,1e+300]"
    assert shown(zoo["empty bool"]) == "[]"
    assert (
        zoo.debugger.run(f"tensor print {cube}[0, :2, :2] --style plain")
        == "[[0., 1.],\n [5., 6.]]"
    )
    assert zoo.debugger.run(f"tensor shape {cube}") == "[3,4,5]"


def test_paddle_style(zoo):
    row = f"{zoo.index['cube']}[0, 1]"
    assert zoo.debugger.run(f"tensor print {row} --summarize 2 --message it's here --no-lod") == (
        f"Variable: {row}\n  - message: it's here\n  - place: Place(cpu)\n  - shape: [5]\n"
        "  - layout: NCHW\n  - dtype: float32\n  - data: [5.000000 6.000000]"
    )
