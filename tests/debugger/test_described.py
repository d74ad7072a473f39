"""Types that users describe in YAML."""

import codecs
import re
import shutil
import subprocess

import pytest
from debuggers import ROOT
from programs import SOURCES
from scenes import described

DESCRIPTIONS = SOURCES / "described.yaml"
IMAGE = "types:\n  - match: Image<*>\n    data: pixels\n    shape: [height, width]\n"
VALUES = "[[0., 1., 2.],\n [3., 4., 5.]]"


def test_each_feature(scene_of, compiler, mode, tmp_path):
    with scene_of(*described(compiler)) as scene:
        debugger = scene.debugger
        assert "height = 2" in scene.alone("image")
        assert debugger.run(f"tensor types load {DESCRIPTIONS}").startswith("added 12 types from")
        scene.check_values()
        scene.check_printing()
        scene.check_commands("view", tmp_path)
        scene.check_invalid("unconstructed", "unconstructed_blob", "unconstructed_view", "odd_kind")
        scene.check_invalid("unconstructed_range")
        assert "is not a tensor" in debugger.error("tensor print named_beyond_the_limit")
        assert scene.alone("stale") == "<invalid: its shape has not been computed>"
        assert scene.alone("closed").startswith("<invalid: state == State::Open && ")
        assert scene.alone("no_width") == "<invalid: (last - first) / width divides by zero>"
        assert scene.alone("overrun").endswith("<storage too small: needs 48 bytes, has 24>")
        assert "image = float32[2, 3] cpu [0., 1., 2., 3., 4., 5.]" in scene.alone("holder")
        assert scene.alone("&image").endswith(VALUES)
        assert scene.alone("shrunk").endswith("<storage too small: needs 24 bytes, has 4>")
        assert re.fullmatch(r"float32\[3, 2\] cuda:1 .*\n<on device>", scene.alone("on_gpu"))
        assert scene.text_from_gpu("on_gpu", [7] * 16, tmp_path) == "[7,7,7,7,7,7]"
        if mode == "live":
            debugger.run("tensor set tile[:, 0] = 9")
            assert debugger.run("tensor print tile --style flat") == "[9,3,5,9,4,6]"


@pytest.fixture(scope="module")
def argv(scratch):
    return [*described("g++"), scratch("described") / "expected"]


@pytest.fixture(scope="module")
def stopped(start, argv):
    with start() as debugger:
        debugger.launch(argv)
        debugger.select("scene")
        yield debugger


@pytest.fixture
def load(stopped, scratch):
    """Gives the command that loads these bytes in place of the last."""

    def write(content):
        path = scratch("described") / "my types.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return f'tensor types load "{path}"'

    stopped.run(write(""))
    return write


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + IMAGE.replace("\n", "\r\n").encode(),
        IMAGE.encode("utf-16"),
        "# größe\n---\n" + IMAGE.replace("\n", "  # note\n\n") + "...\n",
        '{"types": [{"match": "Image<*>", "data": "pixels", "shape": ["height", "width"]}]}',
        "types:\n- match: 'const Image< * >'\n  data: pixels\n  shape:\n  - height\n  - width",
        f"```yaml\n{IMAGE}```\n",
        IMAGE.replace(" ", "\N{NO-BREAK SPACE}"),
    ],
    ids=["BOM and CRLF", "UTF-16", "comments", "flow", "block", "fenced", "no-break spaces"],
)
def test_files_as_editors_save_them(stopped, load, content):
    assert stopped.run(load(content)).startswith("added 1 type from")
    assert stopped.alone("image").endswith(VALUES)


MISTAKES = {
    "- match: Blob\n    data: ptr\n    shap: dims": ':7: "shap" is not a key here; the keys are',
    "- match: Blob\n    shape: dims": ":5: data is missing",
    "- {match: Blob, data: ptr, shape: dims, dtype: flaot}": ':5: "flaot" is not a dtype',
    "- {match: Blob, data: ptr, shape: dims}": ":5: elements of type void give no dtype",
    "- {match: Blob, data: get(), shape: dims}": "nothing is called or calculated",
    "- {match: Blob, data: ptr, shape: rank()}": ':5: shape is "rank()": ',
    "- {match: Blob, data: ptr, shape: rank * 1.5}": "1.5 is not an integer, a path or arithmetic",
    "- {match: Blob, data: ptr, shape: (rank | 1) * 2}": "| separates whole alternatives",
    "- {match: Blob, data: ptr, shape: rank *}": ':5: shape is "rank *": ',
    "- {match: Blob, data: ptr, shape: ptr + 1}": ":5: ptr is a pointer, which can only be",
    "- {match: Blob, data: ptr, shape: rank - rnak}": ':5: Blob has no member "rnak"',
    "- {match: Blob, data: ptr, shape: dims, valid: rank || knd}": 'Blob has no member "knd"',
    "- {match: Blob, data: ptr, shape: dims, valid: {else: x}}": ":5: if is missing",
    "- {match: Blob, data: {begin: ptr}, shape: dims}": ":5: end is missing",
    "- {match: Blob, data: {begin: ptr, end: rank}, shape: dims}": "rank is int, not a pointer",
    "- {match: Blob, data: {one_of: []}, shape: dims}": ":5: one_of needs a list of 1 to 16",
    "- {match: Blob, data: Base::ptr, shape: dims}": ":5: Blob has no base Base",
    "- {match: Blob, data: ptr, shape: {arguments: $}}": "of Blob has no template argument 1",
    "- {match: Blob, data: ptr, shape: dims, device: {by: x}}": ':5: by is address, not "x"',
    "- match: Blob\n    data: pointer\n    shape: dims": (
        ':6: Blob has no member "pointer"; it has ptr, dims, rank, kind'
    ),
}


@pytest.mark.parametrize("entry", MISTAKES)
def test_a_mistake_names_its_line_and_spares_the_other_entries(stopped, load, entry):
    message = stopped.error(load(f"{IMAGE}  {entry}\n"))
    assert "my types.yaml:" in message and MISTAKES[entry] in message
    assert stopped.alone("image").endswith(VALUES)
    assert MISTAKES[entry] in stopped.json("tensor types")["problems"][0]


@pytest.mark.parametrize("path", ["dims-1", "dims>1", "dims.1", "dims 1", "lost | dims[1]"])
def test_a_path_is_not_taken_for_arithmetic(stopped, load, path):
    stopped.run(load(f"types: {{match: Blob, data: ptr, dtype: f32, shape: ['{path}']}}"))
    assert stopped.run("tensor shape blob") == "[2]"


def test_a_member_that_two_bases_have_is_the_first_ones(stopped, load):
    stopped.run(load("types: {match: Sided, data: cells, shape: [length]}"))
    assert stopped.run("tensor shape sided") == "[2]"


def test_a_templates_mistake_shows_where_it_is_used(stopped, load):
    stopped.run(load(IMAGE.replace("height", "hieght")))
    expected = 'yaml:4: Image<float> has no member "hieght"; it has height, width, pixels'
    assert expected in stopped.alone("image") and expected in stopped.error("tensor print image")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# padding\n" * 30000, "over the limit of 256 KiB"),
        ("types: " + "[" * 100000, ":1: it nests more than 16 deep"),
        ("types:\n" + "- {}\n" * 1001, "over 1000 entries"),
        ("types:\n\t- match: Blob\n", ":2: found character that cannot start any token; indent"),
        ("types:\n  - match: `Blob`\n", "cannot start any token; quote text that starts with `"),
        ("types: &a [*a]", "there is no anchor a"),
        (b"types:\n  - match: \xff\n", ":2: invalid leading UTF-8 octet"),
    ],
    ids=["large", "deep", "long", "tab", "backtick", "cycle", "not text"],
)
def test_files_that_are_refused(stopped, load, content, cause):
    assert cause in stopped.error(load(content))


def test_switching_a_type_off_and_on(stopped, load):
    stopped.run(load(IMAGE))
    stopped.run("tensor types disable Image")
    assert "height = 2" in stopped.alone("image") and stopped.run("tensor print image") == VALUES
    stopped.run("tensor types enable Image")
    assert stopped.alone("image").endswith(VALUES)
    stopped.run(load("disable: [Eigen, cv::Mat]"))
    types = stopped.json("tensor types")["types"]
    assert {entry["library"] for entry in types if not entry["enabled"]} == {"Eigen", "OpenCV"}
    libraries = {"PyTorch", "Paddle", "DLPack", "Eigen", "ggml", "OpenCV", "NumPy"}
    libraries |= {"mdspan", "xtensor", "ONNX Runtime"}
    assert {entry["library"] for entry in types} == libraries


def test_the_standing_files(start, argv, tmp_path, monkeypatch):
    for folder in ("config/tensorloupe", "project/build/debug"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(DESCRIPTIONS, tmp_path / "config/tensorloupe/types.yaml")
    (tmp_path / "project/.tensorloupe.yaml").write_text(IMAGE.replace("height, width", "6"))
    monkeypatch.chdir(tmp_path / "project/build/debug")
    with start(env={"XDG_CONFIG_HOME": str(tmp_path / "config")}) as debugger:
        debugger.launch(argv)
        debugger.select("scene")
        assert debugger.alone("image").startswith("float32[6] cpu")
        assert debugger.alone("bytes").startswith("int8[4] cpu")


def test_the_walk_through(start, tmp_path, monkeypatch):
    page = (ROOT / "docs/types.md").read_text()
    source, description, session = re.findall(r"```\w*\n(.*?)```", page, re.S)[:3]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "image.cpp").write_text(source)
    (tmp_path / ".tensorloupe.yaml").write_text(description)
    subprocess.run(["g++", "-g", "image.cpp"], check=True)
    with start() as debugger:
        debugger.launch([tmp_path / "a.out"])
        debugger.replay(session)
