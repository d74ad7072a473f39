"""The variables pane, with the settings that docs/ide.md gives."""

import json
import re
import shutil
from pathlib import Path

import pytest
from debuggers import ROOT, without_address
from ides import Dap, Mi
from programs import SOURCES, footprint

SOURCE = SOURCES / "ide.cpp"
SMALL = "float32[2, 3] cpu [0., 1., 2., 3., 4., 5.]"
METADATA = ["dtype", "shape", "strides", "offset", "device", "info"]


def open_ide(protocol, options):
    page = (ROOT / "docs/ide.md").read_text().replace("/usr/local/lib/tensorloupe", str(ROOT))
    configurations = json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1])["configurations"]
    settings = {each["type"]: each for each in configurations}
    if protocol == "mi":
        return Mi(options.gdb, [each["text"] for each in settings["cppdbg"]["setupCommands"]])
    if protocol == "gdb-dap":
        return Dap(
            [options.gdb, "-nx", "-iex", f"source {ROOT}/plugin/tensorloupe_gdb.py", "-i", "dap"]
        )
    folder = Path(shutil.which(options.lldb)).resolve().parent
    adapter = next(filter(Path.exists, (folder / "lldb-dap", folder / "lldb-vscode")))
    return Dap([adapter], initCommands=settings["lldb-dap"]["initCommands"])


@pytest.fixture
def ide(protocol, request, torch):
    stops = [
        i + 1 for i, line in enumerate(SOURCE.read_text().splitlines()) if line.endswith(" stop")
    ]
    program = torch.build("ide.cpp", flags=(f"-I{torch.headers}/torch/csrc/api/include",))
    with open_ide(protocol, request.config.option) as opened:
        opened.launch(program, SOURCE, stops)
        yield opened


def texts(variables):
    return {name: without_address(variable.text) for name, variable in variables.items()}


def test_a_tensor_is_one_line_that_expands(ide):
    before, variables = footprint(ide.pid()), ide.variables()
    shown = texts(variables)
    assert shown["small"] == shown["reference"] == SMALL
    assert shown["huge"].startswith("float32[1000000000] cpu [5., 5., ")
    assert shown["undefined"] == "<undefined>" and shown["uninitialised"].startswith("<invalid: ")
    assert not variables["undefined"].handle and not variables["uninitialised"].handle

    small = ide.expand(variables["small"])
    assert list(small) == [*METADATA, "[0]", "[1]"]
    assert (small["shape"].text, small["[1]"].text) == ("[2, 3]", "float32[3] cpu [3., 4., 5.]")
    row = ide.expand(small["[1]"])
    assert texts(row) == {"[0]": "3.0", "[1]": "4.0", "[2]": "5.0"} and not ide.expand(row["[0]"])
    assert ide.expand(small["info"])["storage_bytes"].text == "24"
    assert ide.expand(variables["weight"])["grad"].text.endswith("[0., 1., 2., 0., 1., 2.]")
    assert list(ide.expand(ide.expand(variables["list"])["[0]"])) == list(small)
    assert texts(ide.expand(variables["dict"])) == {"['key']": SMALL}

    weights = texts(ide.expand(variables["layer"]))
    assert list(weights) == ["weight", "bias"] and weights["weight"] == SMALL

    node, names = variables["huge"], []
    while children := ide.expand(node):
        assert len(children) <= 100
        *_, (name, node) = children.items()
        names.append(name)
    assert names[0] == "[900000000:1000000000]" and (names[-1], node.text) == ("[999999999]", "5.0")
    assert "tensor([3., 4., 5.])" in ide.console("tensor print small[1]")

    assert footprint(ide.pid()) == before

    ide.resume()
    if isinstance(ide, Mi):
        changes = {
            each["name"]: each.get("value") for each in ide.ask("-var-update --all-values *")[1:]
        }
        assert "40." in changes[variables["small"].handle] and changes[row["[1]"].handle] == "40.0"
        assert ide.console("print small").endswith("[ 3., 40.,  5.]])\n")
    assert ide.expand(ide.expand(ide.variables()["small"])["[1]"])["[1]"].text == "40.0"
