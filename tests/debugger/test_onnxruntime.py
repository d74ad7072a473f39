"""ONNX Runtime, against what its own interface and its Cast operator say."""

import re

from programs import CACHE, SOURCES, build, digest, locked
from scenes import OnnxRuntime, onnxruntime

IN_EVERY_RELEASE = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64"),
)
# The first of the known releases that has each.
DECODED_SINCE = {
    **dict.fromkeys(IN_EVERY_RELEASE, (1, 15)),
    **dict.fromkeys(("float8_e4m3fn", "float8_e4m3fnuz"), (1, 16)),
    **dict.fromkeys(("float8_e5m2", "float8_e5m2fnuz"), (1, 16)),
    "float8_e8m0fnu": (1, 27),
}
OPAQUE_SINCE = {
    "string": (1, 15),
    "int4": (1, 19),
    "uint4": (1, 19),
    "float4_e2m1fn": (1, 24),
    "int2": (1, 24),
    "uint2": (1, 24),
}
ROCM_SINCE = (1, 16)
NULL_HANDLE = "<null: the handle is empty, or was moved from>"


def check_element_types(scene, runtime):
    for dtype, since in DECODED_SINCE.items():
        assert (f"of_{dtype}" in scene.expected) == (runtime.minor_release >= since), dtype
        if runtime.minor_release >= since:
            assert scene.debugger.json(f"tensor info of_{dtype}")["dtype"] == dtype
    for dtype, since in OPAQUE_SINCE.items():
        opaque = f"{dtype}[3] cpu\n<opaque: {dtype} elements>"
        expected = opaque if runtime.minor_release >= since else NULL_HANDLE
        assert scene.alone(f"of_{dtype}") == expected


def check_other_kinds(scene):
    run = scene.debugger.run
    assert scene.alone("map") == "<opaque: a map>"
    assert scene.alone("maps") == "<opaque: a sequence of maps>"
    assert scene.alone("sparse") == "<opaque: a sparse tensor>"
    assert scene.debugger.inline("sequence") == "[float32[2] cpu, float32[1, 3] cpu]"
    assert run("tensor print outputs[2]") == "<no data: the value is not allocated>"
    assert run("tensor print outputs[3]") == "[]"
    assert "<no data: the value is not allocated>" in run("tensor print outputs")


def check_what_is_no_value(scene):
    assert scene.alone("null") == NULL_HANDLE
    assert scene.alone("moved_from") == NULL_HANDLE
    assert scene.debugger.run("tensor print null_pointer") == "<null>"
    scene.check_invalid("unconstructed", "stray", "other_object")
    scene.check_invalid("bad_buffer", "bad_rank", "bad_sizes", "bad_size", "bad_element_type")
    for number in range(12):
        shown = scene.debugger.run(f"tensor print released[{number}]")
        assert re.fullmatch("<invalid: the OrtValue at .* has been released .*>", shown)


def check_places(scene, runtime, folder):
    def info(name):
        return scene.debugger.json(f"tensor info {name}")

    assert info("given")["release"] == runtime.release
    assert info("given")["borrowed"]
    assert not info("allocated")["borrowed"]
    assert info("pinned")["pinned"]
    assert not info("given")["pinned"]
    assert info("shifted")["offset"] == 2
    assert scene.debugger.inline("on_gpu") == "float32[2, 3] cuda:1 borrowed <on device>"
    assert scene.text_from_gpu("on_gpu", range(50, 56), folder) == "[50,51,52,53,54,55]"
    assert scene.debugger.inline("on_other_gpu") == "float32[2, 3] gpu:0 borrowed <on device>"
    on_rocm = "float32[2, 3] rocm:2 borrowed <on device>"
    has_rocm = runtime.minor_release >= ROCM_SINCE
    assert scene.debugger.inline("on_rocm") == (on_rocm if has_rocm else NULL_HANDLE)


def check_kernel_frames(scene):
    """The kernel's input is computed as `outputs[0]` was, and it has copied that to its output."""
    _, values = scene.expected["outputs[0]"]
    frames = {"Compute": ("input", "output"), "in_c": ("input", "output", "inputs[0]")}
    for function, names in frames.items():
        scene.debugger.select(rf"(?:Kernel::)?{function}")
        for name in names:
            assert scene.debugger.run(f"tensor print {name} --style flat") == values
            assert scene.alone(name).startswith("float32[2, 3] cpu")


def test_values(scene_of, compiler, runtime_folder, mode, tmp_path):
    runtime = OnnxRuntime(runtime_folder)
    with scene_of(*onnxruntime(compiler, runtime_folder)) as scene:
        scene.check_values()
        scene.check_printing()
        scene.check_commands("allocated", tmp_path)
        check_element_types(scene, runtime)
        check_other_kinds(scene)
        check_what_is_no_value(scene)
        check_places(scene, runtime, tmp_path)
        if mode == "live":
            scene.debugger.run("tensor set shifted[0, 1] = -7")
            assert scene.debugger.run("tensor print buffer[3:4] --style flat") == "[-7]"
        check_kernel_frames(scene)


def test_an_unknown_release_is_refused(scene_of, pytestconfig):
    """The copy differs only in what it says of itself. Its file's name is still a known one."""
    runtime = OnnxRuntime(pytestconfig.option.onnxruntime[0])
    later = "9" + runtime.release[1:]
    stated = rb"(?<!VERS_)(?<!\.so\.)" + re.escape(runtime.release.encode()) + rb"\0"
    copy = CACHE / f"onnxruntime-later-{digest(runtime.library)}" / runtime.library.name
    with locked(copy):
        if not copy.exists():
            copy.write_bytes(re.sub(stated, f"{later}\0".encode(), runtime.library.read_bytes()))
    with scene_of(runtime.build("g++", copy)) as scene:
        for name in ("given", "pointer", "sequence"):
            refusal, _, known = scene.alone(name).partition("; those are ")
            assert refusal == f"<unknown layout: ONNX Runtime {later} is not a known release"
            assert runtime.release in known.rstrip(">").split(", ")
        assert later in scene.debugger.error("tensor stats given")


def test_a_runtime_that_is_linked_statically_is_refused(start, runtime_python):
    caller = build("onnxruntime_caller.c", "gcc", "-shared", "-fPIC")
    with start() as debugger:
        debugger.launch([runtime_python, SOURCES / "onnxruntime_in_python.py", caller])
        debugger.select("in_c")
        assert re.fullmatch(
            r"<unknown layout: the ONNX Runtime that is linked into onnxruntime_pybind11_state\S+ "
            r"does not state its release>",
            debugger.run("tensor print input"),
        )
