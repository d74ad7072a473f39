"""A run of tests/programs/on_gpu.py, and what any way of reading it must find."""

import json
import struct

import pytest
from gpu_dumps import ILLEGAL_ADDRESS, Dump, Launch
from runs import saved_bytes, tool

BAD_INDEX = 1 << 40
LOOK_UP = "void shop::look_up<float>(int, Rows<float, 2>, long const*, Operands, float)"


def without_notes(text):
    return text.partition("\nnote: ")[0]


def look_up_parameters(rows, ids, first=0, second=0, count=-3):
    """As shop::look_up in tests/programs/kernels.cu takes them."""
    return struct.pack("<i4xQ4qQi4x2Qf", count, rows, 1000, 16, 16, 1, ids, 2, first, second, 0.5)


class Standalone:
    """The executable, asked as a debugger is."""

    def __init__(self, *arguments):
        self.arguments = arguments

    def run(self, line, status=0):
        return tool(*self.arguments, line, status=status).stdout.removesuffix("\n")

    def json(self, line, status=0):
        return json.loads(self.run(f"{line} --json", status))

    def error(self, line):
        return tool(*self.arguments, line, status=1).stderr.strip().removeprefix("tensorloupe: ")


class GpuRun:
    def __init__(self, folder, core=None):
        self.folder, self.core = folder, core
        self.facts = json.loads((folder / "facts.json").read_text())
        self.pointers = self.facts["pointers"]

    def memory(self):
        """What a pretended GPU held, cut at odd places so that tensors span sections."""
        held, step = (self.folder / "memory").read_bytes(), 300_002
        return {self.facts["base"] + at: held[at : at + step] for at in range(0, len(held), step)}

    def dump(self, path, **changes):
        return Dump(**{"thread": self.facts["pid"], "memory": self.memory(), **changes}).write(path)

    def fault(self, **changes):
        pointers = [self.pointers[name] for name in ("weight", "ids", "row")]
        parameters = look_up_parameters(*pointers, self.facts["on_host"])
        settings = {"parameters": parameters, "exception": ILLEGAL_ADDRESS, "block": (3, 1, 0)}
        return Launch("look_up", **{**settings, "thread": 61, **changes})

    def standalone(self, dump):
        return Standalone("core", self.core, "--gpu-core", dump)

    def check_printing(self, reader):
        texts = {f"cases[{name!r}]": text for name, text in self.facts["texts"].items()}
        texts["model.0.weight"] = self.facts["weight"]
        assert all("device='cuda:0'" in text for text in texts.values())
        assert {name: without_notes(reader.run(f"tensor print {name}")) for name in texts} == texts

    def check_analyses(self, reader, folder):
        for twin in self.folder.glob("*.npy"):
            exactly = "--rtol 0 --atol 0 --equal-nan"
            assert reader.json(f"tensor diff cases[{twin.stem!r}], {twin} {exactly}")["close"], twin
        stats = reader.json("tensor stats cases['noise']")
        assert stats["max"] == self.facts["noise"]["max"]
        assert stats["mean"] == pytest.approx(self.facts["noise"]["mean"], rel=1e-9)
        found = reader.json("tensor find ids >= model.0.weight.size(0)")
        assert [(each["index"], each["value"]) for each in found["matches"]] == [([29], BAD_INDEX)]
        assert reader.json("tensor diff model.0.weight[ids[:2]][1], model.0.weight[3]")["close"]
        reader.run(f"tensor save cases['large'] {folder}/large.npy --force")
        payload = 4 << 20
        saved, twin = ((each / "large.npy").read_bytes() for each in (folder, self.folder))
        assert saved[-payload:] == twin[-payload:]
        assert "saved to" in reader.run(
            f"tensor plot cases['noise'] --out {folder}/plot.png --force"
        )

    def check_raw_pointers(self, reader):
        pointer = f"{self.pointers['ids']:#x}"
        shown = reader.run(f"tensor print {pointer} --dtype int64 --shape 2,2")
        assert without_notes(shown) == "[[0, 3],\n [6, 9]]"
        assert without_notes(reader.run(f"tensor print ((long *){pointer})[29]")) == str(BAD_INDEX)
        assert without_notes(reader.run(f"tensor print *(long *){pointer}@3")) == "[0, 3, 6]"

    def check_listing(self, reader):
        rows = {row["address"]: row for row in reader.json("tensor list --device cuda")["tensors"]}
        names = self.facts["names"]
        assert {address: rows[address]["name"] for address in names} == names
        nonfinite = reader.json("tensor list cases --nonfinite")
        assert [(row["name"], row["nan"], row["inf"]) for row in nonfinite["tensors"]] == [
            ("cases['marked']", 1, 1)
        ]
        assert nonfinite["unchecked"] == 0

    def check_rescue(self, reader, folder):
        path = folder / "rescued.safetensors"
        reader.run(f"tensor save [model, optimizer] {path} --force")
        saved = saved_bytes(path)
        twins = {each.stem: each.read_bytes() for each in self.folder.glob("state/*.npy")}
        assert len(saved) == len(twins) == 6
        for key, content in saved.items():
            twin = twins[key[2:].removeprefix("state.").removesuffix(".momentum_buffer")]
            assert twin.partition(b"\n")[2] == content, key
        assert reader.json(f"tensor diff [model, optimizer], {path}")["close"]

    def check_everything(self, reader, folder):
        self.check_rescue(reader, folder)
        self.check_printing(reader)
        self.check_analyses(reader, folder)
        self.check_raw_pointers(reader)
        self.check_listing(reader)


def targets_of(kernel):
    """The likeliest tensor and index for each pointer, by its parameter and its offset in that."""
    return {
        (parameter["position"], pointer["offset"]): (row["name"], row["index"])
        for parameter in kernel["parameters"]
        for pointer in parameter["pointers"]
        for row in pointer["tensors"][:1]
    }


# What targets_of gives for GpuRun.fault.
TARGETS = {
    (1, 0): ("model.0.weight", [0, 0]),
    (2, 0): ("ids", [0]),
    (3, 8): ("row", [0]),
    (3, 16): ("on_host", [0]),
}
