"""stats, find, diff, plot and save, against PyTorch."""

import math
import os
import re
import signal
import struct
import subprocess
import zlib

import pytest
from debuggers import ROOT
from programs import SOURCES


def approximately(figures):
    return {
        key: pytest.approx(value, rel=1e-9, abs=1e-13) if isinstance(value, float) else value
        for key, value in figures.items()
    }


def test_stats(zoo):
    for name, case in zoo.analysis["subjects"].items():
        stats = zoo.debugger.json(f"tensor stats {case['expression']}")
        expected = case["stats"]
        if name.startswith(("large mean", "drifting")):  # here PyTorch's own sums lose digits
            assert stats == pytest.approx({**stats, **expected}, rel=1e-7, abs=1e-9), name
        else:
            assert {key: stats[key] for key in expected} == approximately(expected), name
        assert stats == zoo.debugger.json(f"tensor stats {case['expression']} --threads 1"), name


def test_the_histogram_counts_every_finite_value(zoo):
    for name, case in zoo.analysis["subjects"].items():
        text = zoo.debugger.run(f"tensor stats {case['expression']}")
        counts = [int(row.split()[1]) for row in text.partition("\n\n")[2].split("\n")[1:]]
        assert (
            sum(counts) == case["stats"]["count"] - case["stats"]["nan"] - case["stats"]["inf"]
        ), name
    text = zoo.debugger.run(f"tensor stats {zoo.index['cube']}")
    assert re.findall(r"(?m)^ +\S+ +(\d+) #{40}$", text) == ["6"] * 10


def test_stats_beyond_what_pytorch_can_do(zoo):
    stats = {
        name: zoo.debugger.json(f"tensor stats {zoo.analysis[name]}")
        for name in ("trillion", "tiny", "huge")
    }
    quarter = 10**12 // 4
    assert stats["trillion"] == approximately(
        {
            "count": 10**12,
            "nan": quarter,
            "inf": 0,
            "zeros": quarter,
            "first_nan": [0, 0, 1],
            "min": 0.0,
            "max": 3.0,
            "mean": 4 / 3,
            "std": math.sqrt(14 / 9),
            "covers": None,
        }
    )
    assert stats["tiny"]["std"] / 1e-200 == pytest.approx(math.sqrt(32 / 31))
    assert stats["huge"]["mean"] == pytest.approx(1.25e308)
    found = zoo.debugger.json(f"tensor find {zoo.analysis['trillion']} >= 1 --limit 3")
    assert found["count"] == 2 * quarter
    assert [match["index"] for match in found["matches"]] == [[0, 0, 0], [0, 0, 2], [0, 1, 0]]


def test_slices_and_other_kinds(zoo):
    stats = zoo.debugger.json(f"tensor stats {zoo.index['cube']}[[2, 2, 0], 1:, [0, 4, 1]]")
    assert (stats["count"], stats["min"], stats["max"], stats["mean"]) == (
        9,
        6,
        59,
        pytest.approx(115 / 3),
    )
    stats = zoo.debugger.json(f"tensor stats {zoo['coo uncoalesced']}")
    assert (stats["count"], stats["max"], stats["covers"]) == (3, 5, "the stored values")
    stats = zoo.debugger.json(f"tensor stats {zoo.analysis['ragged']}")
    assert (stats["count"], stats["max"], stats["first_nan"]) == (6, 7, [1, 0, 1])
    assert (
        zoo.debugger.run(f"tensor find {zoo.analysis['ragged']}>2")
        == "2 matches\n[0, 1, 1]  3.0\n[1, 0, 0]  7.0"
    )
    assert "meta tensor" in zoo.debugger.error(f"tensor stats {zoo['meta weight']}")
    assert "<storage too small" in zoo.debugger.error(f"tensor stats {zoo['storage shrunk']}")


def test_a_hole_is_reported_by_every_command(zoo, mode, tmp_path):
    holed, target = zoo["half left out"], tmp_path / "kept.npy"
    target.write_text("kept")
    lines = [f"stats {holed}", f"find {holed} == 0", f"diff {holed}, {holed}", f"plot {holed}"]
    for line in [*lines, f"save {holed} {target} --force"]:
        if mode == "core":
            assert zoo.debugger.error(f"tensor {line}").startswith("<not in core: ")
        else:
            assert zoo.debugger.run(f"tensor {line}")
    assert os.listdir(tmp_path) == ["kept.npy"]
    assert (target.read_bytes() == b"kept") == (mode == "core")


def test_find(zoo):
    for name, case in zoo.analysis["subjects"].items():
        for test, expected in case["find"].items():
            found = zoo.debugger.json(f"tensor find {case['expression']} {test}")
            assert [found["count"], [match["index"] for match in found["matches"]]] == expected, (
                name,
                test,
            )


def test_find_is_exact_and_strict_json(zoo):
    large = zoo.analysis["subjects"]["beyond 2^53"]["expression"]
    assert zoo.debugger.json(f"tensor find {large} > {2**62} --limit 1") == {
        "count": 11,
        "matches": [{"index": [0], "value": 2**62 + 1}],
    }
    assert zoo.debugger.json(f"tensor find {large} > {2**62 + 1}")["count"] == 0
    values = zoo.debugger.json(f"tensor find {zoo['only non-finite']} nonfinite --limit 2")[
        "matches"
    ]
    assert [match["value"] for match in values] == ["nan", "-inf"]
    constant = zoo.analysis["subjects"]["constant"]["expression"]
    assert zoo.debugger.json(f"tensor find {constant} == 0.1")["count"] == 50000
    assert "usage" in zoo.debugger.error(f"tensor find {constant}")
    assert 'plain "nan"' in zoo.debugger.error(f"tensor find {constant} == nan")


def test_diff(zoo):
    for arguments, expected in zoo.analysis["diff"].items():
        found = zoo.debugger.json(f"tensor diff {arguments}")
        assert {key: found[key] for key in expected} == approximately(expected), arguments
    nans = zoo["only non-finite"]
    assert zoo.debugger.json(f"tensor diff {nans}, {nans}")["mismatched"] == 9
    assert zoo.debugger.json(f"tensor diff {nans}, {nans} --equal-nan")["close"]
    assert "cannot be broadcast" in zoo.debugger.error(f"tensor diff {nans}, {zoo['view']}")


def test_a_bad_npy_file_is_named(zoo, tmp_path):
    good = (zoo.folder / "c.npy").read_bytes()
    contents = {
        "is cut short": good[:-1],
        "is not a .npy file": b"hello, this is text",
        "has a damaged header": good[:40],
        "does not hold plain numbers": good.replace(b"<f8", b"<U2", 1),
    }
    for message, content in contents.items():
        (tmp_path / "bad.npy").write_bytes(content)
        assert message in zoo.debugger.error(f"tensor diff {zoo['scalar']}, {tmp_path}/bad.npy")
    assert "No such file" in zoo.debugger.error(f"tensor diff {zoo['scalar']}, {tmp_path}/none.npy")


def test_saved_files_load_bit_for_bit(zoo, torch, scratch):
    folder = scratch(f"saved by {zoo.debugger.name} from {zoo.folder.name}")
    files = []
    for name, case in zoo.analysis["subjects"].items():
        for path in (folder / f"{name}.npy", folder / f"{name}.safetensors"):
            line = f'tensor save {case["expression"]} "{path}"'
            if path.suffix == ".npy" and ("bfloat16" in name or "float8" in name):
                assert "save it as .safetensors" in zoo.debugger.error(line)
            else:
                assert zoo.debugger.run(line).startswith("saved ")
                files.append(path)
    line = [torch.python, SOURCES / "check_saved.py", zoo.folder / "subjects.pickle", *files]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "build/safetensors")}
    verdicts = subprocess.run(line, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert verdicts.splitlines() == [f"{path.name} True" for path in files]


def test_a_failed_save_leaves_nothing_and_harms_nothing(zoo, tmp_path):
    debugger, path = zoo.debugger, tmp_path / "t.npy"
    path.write_text("kept")
    assert "add --force" in debugger.error(f"tensor save {zoo['scalar']} {path}")
    assert "must end in" in debugger.error(f"tensor save {zoo['scalar']} {tmp_path}/t.pt")
    assert "No such file" in debugger.error(f"tensor save {zoo['scalar']} {tmp_path}/no/t.npy")
    assert "no space" in debugger.error(f"tensor save {zoo['too much to show']} {path} --force")
    # A limit on file size fails a write as a full disk does.
    limit = "__import__('resource').setrlimit(1, ({}, -1))"
    debugger.python(
        f"bool(__import__('signal').signal({signal.SIGXFSZ:d}, __import__('signal').SIG_IGN))"
    )
    debugger.python(limit.format(1 << 20))
    try:
        assert "too large" in debugger.error(
            f"tensor save {zoo.analysis['lone nan']} {path} --force"
        )
    finally:
        debugger.python(limit.format(-1))
    assert (os.listdir(tmp_path), path.read_text()) == (["t.npy"], "kept")


def test_a_plot_in_the_terminal(zoo):
    assert zoo.debugger.run(f"tensor plot {zoo.index['cube']}[0, :2]") == (
        "float32[2, 5] cpu\n..::--==++\n**##%%@@@@\n0 ..::--==++**##%%@@ 9"
    )
    title, *rows, legend = zoo.debugger.run(f"tensor plot {zoo.analysis['lone nan']}").split("\n")
    assert title.endswith("of 94x50") and legend.endswith("NN: nan")
    assert [(y, row.index("N") // 2) for y, row in enumerate(rows) if "N" in row] == [
        (2222 // 94, 1111 // 50)
    ]
    assert "\x1b[30;48;5;" in zoo.debugger.run(f"tensor plot {zoo.analysis['image']} --color on")
    assert "NN" in zoo.debugger.run(f"tensor plot {zoo.analysis['trillion']}")


def png_pixels(path):
    data = path.read_bytes()
    width, _ = struct.unpack_from(">II", data, 16)
    lines = zlib.decompress(data[data.index(b"IDAT") + 4 :])
    size, above, rows = 3 * width, bytes(3 * width), []
    for start in range(0, len(lines), size + 1):
        kind, row = lines[start], bytearray(lines[start + 1 : start + 1 + size])
        for i in range(size if kind else 0):
            left, up, corner = row[i - 3] * (i > 2), above[i], above[i - 3] * (i > 2)
            nearest = min((left, up, corner), key=lambda guess: abs(left + up - corner - guess))
            row[i] = (row[i] + (left, up, (left + up) // 2, nearest)[kind - 1]) % 256
        rows.append([tuple(row[i : i + 3]) for i in range(0, size, 3)])
        above = row
    return rows


def test_an_image_as_a_png(zoo, tmp_path):
    said = zoo.debugger.run(f"tensor plot {zoo.analysis['image']} --out {tmp_path}/chw.png")
    assert "as an image" in said
    rows, margin, zoom = png_pixels(tmp_path / "chw.png"), 8, 5
    corners = [rows[margin + y * zoom][margin + x * zoom] for y in (0, 59) for x in (0, 89)]
    assert corners == [(0, 0, 0), (0, 255, 0), (255, 0, 0), (255, 255, 0)]
    assert "add --force" in zoo.debugger.error(
        f"tensor plot {zoo['view']} --out {tmp_path}/chw.png"
    )
