"""Running the executable on a program, and what that program recorded about its tensors."""

import contextlib
import json
import subprocess
import time
from pathlib import Path

from debuggers import ROOT, TIMEOUT_SECONDS
from programs import footprint, wait_until

TOOL = ROOT / "build/tensorloupe"
FREED_SHAPE = [977]


def tool(*arguments, status=0, **options):
    line = [TOOL, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options)
    allowed = status if isinstance(status, tuple) else (status,)
    assert done.returncode in allowed, done.stdout[-2000:] + done.stderr
    return done


def tool_json(*arguments, status=0):
    return json.loads(tool(*arguments, "--json", status=status).stdout)


def saved_bytes(path):
    """Those of each tensor in a safetensors file."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    del header["__metadata__"]
    return {key: content[start:][slice(*each["data_offsets"])] for key, each in header.items()}


@contextlib.contextmanager
def waiting(argv, **options):
    """A process that has printed `waiting`, and has then gone to sleep. It ends with the block."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, argv)), **pipes, **options) as process:
        try:
            assert "waiting\n" in process.stdout
            wait_until_asleep(process.pid)
            yield process
        finally:
            process.kill()


def wait_until_asleep(pid):
    """It may also sleep for a moment on its way, for the GIL."""

    def is_asleep():
        before = footprint(pid)[0]
        time.sleep(0.05)
        return (
            "State:\tS" in Path(f"/proc/{pid}/status").read_text() and footprint(pid)[0] == before
        )

    wait_until(is_asleep)


class Subject:
    """A process or a core, with the `facts.json` that it has written."""

    def __init__(self, kind, which, folder):
        self.kind, self.which = kind, which
        self.facts = json.loads((folder / "facts.json").read_text())

    def _arguments(self, line):
        command, *thread = line.split(" --thread=")
        return [self.kind, self.which, *(f"--thread={each}" for each in thread), command]

    def text(self, line):
        return tool(*self._arguments(line)).stdout.removesuffix("\n")

    def json(self, line):
        return tool_json(*self._arguments(line))

    def error(self, line):
        return tool(*self._arguments(line), status=1).stderr

    def rows(self):
        return {row["address"]: row for row in self.json("list")["tensors"]}

    def check_names_lead_back(self, rows):
        named = {row["name"]: row["address"] for row in rows if row["name"]}
        assert named
        assert {name: self.json(f"info {name} --no-names")["address"] for name in named} == named

    def check_names(self, rows):
        """The program has recorded PyTorch's names for its parameters, gradients and moments."""
        expected = self.facts["names"]
        assert {address: rows[address]["name"] for address in expected} == expected
        unexplained = [row for row in rows.values() if not row["name"] and not row["holder"]]
        assert len(unexplained) <= 0.05 * len(rows), unexplained
        assert not [row for row in rows.values() if row["name"] and row["holder"]]
        self.check_names_lead_back(rows.values())


class Run:
    """A run of tests/programs/training.py."""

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
