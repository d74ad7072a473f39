"""stats, find and diff on every dtype's extreme values, against exact arithmetic and PyTorch."""

import pytest


def test_stats(zoo):
    assert len(zoo.extremes["subjects"]) >= 65
    for name, case in zoo.extremes["subjects"].items():
        stats = zoo.debugger.json(f"tensor stats {case['expression']}")
        expected = dict(case["stats"])
        scale = expected.pop("scale", 0)
        for key, value in expected.items():
            if isinstance(value, float):
                # A mean can cancel to far less than its terms, whose own precision then limits it.
                slack = 1e-13 * scale if key == "mean" else 0
                if name.startswith("complex") and key == "std":  # each magnitude is rounded
                    slack = 1e-15 * min(float(expected["max"]), 1e308)
                value = pytest.approx(
                    value, rel=1e-9 if key == "std" else 1e-14, abs=slack + 1e-323
                )
            assert stats[key] == value, (name, key)


def test_each_bin_has_a_label_of_its_own(zoo):
    for name, case in zoo.extremes["subjects"].items():
        text = zoo.debugger.run(f"tensor stats {case['expression']}")
        rows = [row.split() for row in text.partition("\n\n")[2].split("\n")[1:]]
        rows = [row for row in rows if row[0] != "note:"]
        stats = zoo.debugger.json(f"tensor stats {case['expression']}")
        assert len({row[0] for row in rows}) == len(rows), (name, text)
        assert sum(int(row[1]) for row in rows) == stats["count"] - stats["nan"] - stats["inf"], (
            name
        )


def test_find(zoo):
    count = zoo.extremes["count"]
    for name, case in zoo.extremes["subjects"].items():
        for test, expected in case["find"].items():
            line = f"tensor find {case['expression']}[:{count}] {test} --limit {count}"
            found = [match["index"][0] for match in zoo.debugger.json(line)["matches"]]
            assert found == expected, (name, test)


def test_diff(zoo):
    for arguments, expected in zoo.extremes["pairs"].items():
        found = zoo.debugger.json(f"tensor diff {arguments}")
        if isinstance(expected["max_abs"], float):
            expected = {
                **expected,
                "max_abs": pytest.approx(expected["max_abs"], rel=1e-15, abs=1e-323),
            }
        assert {key: found[key] for key in expected} == expected, arguments


def test_a_header_and_a_plot_tell_the_extremes_apart(zoo):
    plot = zoo.debugger.run(f"tensor plot {zoo.analysis['nearly constant']}")
    assert plot.endswith("\n2000000 ..::--==++**##%%@@ 2000001")
    if zoo.debugger.name == "gdb":  # LLDB gives an element of an array only one line
        header = zoo.debugger.alone(zoo.analysis["nearly constant"]).split("\n")[0]
        assert header.endswith(" min=2000000 max=2000001")


def test_find_takes_the_option_that_its_message_advises(zoo):
    line = f"tensor find {zoo.analysis['nearly constant']} > 0 --limit 100"
    assert "--max-output" in zoo.debugger.run(f"{line} --max-output 256")
    assert "truncated" not in zoo.debugger.run(f"{line} --max-output 1M")
