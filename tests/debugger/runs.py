"""A training run in tests/programs/training.py, and what it recorded about its tensors."""

import json
import subprocess

from debuggers import ROOT, TIMEOUT_SECONDS

TOOL = ROOT / "build/tensorloupe"
FREED_SHAPE = [977]


def tool(*arguments, status=0, **options):
    line = [TOOL, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options)
    assert done.returncode == status, done.stdout[-2000:] + done.stderr
    return done


def tool_json(*arguments, status=0):
    return json.loads(tool(*arguments, "--json", status=status).stdout)


class Run:
    def __init__(self, folder, core=None):
        self.core = core
        self.facts = json.loads((folder / "facts.json").read_text())
        self.named = self.facts["named"]

    def check_listing(self, listing):
        rows = {row["address"]: row for row in listing["tensors"]}
        assert (
            listing["complete"] and listing["count"] == len(rows) and len(self.facts["known"]) > 150
        )
        for address, (dtype, shape, device) in self.facts["known"].items():
            row = rows[address]
            assert (row["dtype"], row["shape"], row["device"]) == (
                dtype,
                shape or row["shape"],
                device,
            )
        assert not [row for row in rows.values() if row["shape"] == FREED_SHAPE]

        def having(role):
            return {address for address, row in rows.items() if row[role]}

        assert having("parameter") == set(self.facts["parameters"])
        assert {rows[each]["gradient_of"] for each in having("gradient")} == having("parameter")
        assert rows[self.named["gradient"]]["gradient_of"] == self.named["weight"]
        assert {self.named["turned"], self.named["column"]} <= having("view")
        assert self.named["table"] not in having("view")

        sizes = [row["storage_bytes"] for row in rows.values()]
        storages = {row["storage"]: row["storage_bytes"] for row in rows.values()}
        assert (
            sizes == sorted(sizes, reverse=True)
            and rows[self.named["column"]]["storage_bytes"] == 64 * 6 * 8
        )
        assert (
            listing["total_bytes"] == listing["devices"]["cpu"]["bytes"] == sum(storages.values())
        )
        metas = sum(row["device"] == "meta" for row in rows.values())  # PyTorch may keep its own
        assert listing["devices"]["meta"] == {"count": metas, "bytes": 0}

    def check_stack(self, stack, operator, *names):
        assert stack["operators"][-1] == operator
        frames = [frame for frame in stack["frames"] if frame["operator"] == operator]
        assert f"at::_ops::{operator[6:]}::" in frames[0]["function"]
        inside = stack["frames"][: frames[-1]["level"] + 1]
        found = {row["address"] for frame in inside for row in frame["tensors"]}
        assert {self.named[name] for name in names} <= found
        assert "stale" in stack["note"]
