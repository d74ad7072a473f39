"""A debugger stopped among variables whose own library has said what they hold."""

import contextlib
import re
import shutil
import struct
import subprocess
from pathlib import Path

from debuggers import without_address
from gpu_dumps import Dump
from programs import CACHE, SOURCES, ask, build, digest, linking, locked


def described(compiler):
    return [build("described.cpp", compiler, "-std=c++17")]


def eigen(compiler, prefix, *flags):
    return [build("eigen.cpp", compiler, "-std=c++17", f"-I{prefix}/include/eigen3", *flags)]


def xtensor(compiler, prefix):
    standard = "-std=c++17" if prefix == "/usr" else "-std=c++20"
    return [build("xtensor.cpp", compiler, standard, f"-I{prefix}/include")]


def mdspan(compiler, library):
    """`library` is a folder with CCCL's wheel, or the name of a standard library."""
    if library in ("libstdc++", "libc++"):
        flags = ["-std=c++26", f"-Wl,-rpath,{Path(compiler).parent.parent}/lib"]
        return [build("mdspan.cpp", compiler, *flags, *["-stdlib=libc++"] * (library == "libc++"))]
    header = next(Path(library).glob("**/cuda/std/mdspan"))
    return [build("mdspan.cpp", compiler, "-std=c++17", "-DWITH_CUDA", f"-I{header.parents[2]}")]


def named_tensors(file):
    """What modules.cpp writes beside that file: each tensor's model, name and address."""
    return [line.split("\t") for line in Path(f"{file}.names").read_text().splitlines()]


def stable(compiler, torch):
    return [torch.build("stable.cpp", compiler)]


def dlpack(compiler, prefix):
    return [build("dlpack.cpp", compiler, "-std=c++17", f"-I{prefix}/include")]


def opencv(compiler, prefix):
    headers = max(Path(prefix, "include").glob("opencv[0-9]"))
    flags = ["-std=c++17", f"-I{headers}", *linking(f"{prefix}/lib", "-lopencv_core")]
    return [build("opencv.cpp", compiler, *flags)]


def ggml(compiler, prefix):
    flags = ["-std=c++17", f"-I{prefix}/include", f'-DBACK_ENDS="{prefix}/bin"']
    library = build("ggml_cuda.cpp", compiler, "-shared", "-fPIC")
    named_as_cuda = Path(f"{library}.named/libggml-cuda.so")
    with locked(named_as_cuda):
        if not named_as_cuda.exists():
            shutil.copy(library, named_as_cuda)
    flags.append(f'-DNAMED_AS_CUDA="{named_as_cuda}"')
    return [build("ggml.cpp", compiler, *flags, *linking(f"{prefix}/lib", "-lggml", "-lggml-base"))]


class OnnxRuntime:
    """A conda prefix, or a folder with a wheel in it. A wheel has no headers, so it takes those of
    the oldest release in a folder onnxruntime-RELEASE beside it."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        (self.library,) = self.folder.glob("**/libonnxruntime.so.*.*.*")
        self.release = self.library.name.partition(".so.")[2]
        self.minor_release = tuple(int(part) for part in self.release.split(".")[:2])
        header = "include/onnxruntime/core/session/onnxruntime_c_api.h"
        own = self.folder / header
        beside = self.folder.parent.glob(f"onnxruntime-*/{header}")
        self.headers = (own if own.exists() else min(beside)).parent

    def build(self, compiler, library):
        """The scene, linked with `library`. A wheel lacks the name that the loader asks for."""
        names = CACHE / f"onnxruntime-names-{digest(library)}"
        with locked(names):
            names.mkdir(exist_ok=True)
            for name in ("libonnxruntime.so", "libonnxruntime.so.1", self.library.name):
                if not (names / name).is_symlink():
                    (names / name).symlink_to(library)
        # The objects are the same for every wheel, and linking them takes little time.
        scene = build("onnxruntime.cpp", compiler, "-std=c++17", "-c", f"-I{self.headers}")
        flags = [scene, *linking(names, "-lonnxruntime", "-lstdc++", "-lm")]
        flags += [f"-Wl,-rpath,{self.library.parent}", "-Wl,--disable-new-dtags"]
        return build("onnxruntime_caller.c", {"g++": "gcc", "clang++": "clang"}[compiler], *flags)


def onnxruntime(compiler, folder):
    runtime = OnnxRuntime(folder)
    return [runtime.build(compiler, runtime.library)]


def numpy(compiler, python):
    folders = ask(
        python, "[sysconfig.get_path('include'), numpy.get_include()]", "sysconfig, numpy"
    )
    extension = build(
        "arrays.cpp", compiler, "-shared", "-fPIC", *(f"-I{each}" for each in folders)
    )
    return [python, SOURCES / "arrays.py", extension]


def paddle(compiler, python):
    where = "importlib.util.find_spec('paddle').submodule_search_locations[0]"
    package = ask(python, where, "importlib.util")
    compatible = f"{package}/include/paddle/phi/api/include/compat"
    flags = ["-std=c++17", "-shared", "-fPIC", f"-I{package}/include", f"-I{compatible}"]
    flags += linking(f"{package}/libs", "-lphi_core", "-lcommon", "-Wl,--disable-new-dtags")
    return [python, SOURCES / "in_paddle.py", build("paddle.cpp", compiler, *flags)]


def modules(compiler, torch):
    scripted = CACHE / f"scripted-{digest((torch.python, (SOURCES / 'scripted.py').read_text()))}"
    with locked(scripted):
        if not scripted.exists():
            subprocess.run([torch.python, SOURCES / "scripted.py", scripted], check=True)
    flags = (f"-I{torch.headers}/torch/csrc/api/include", f'-DSCRIPTED="{scripted}"')
    return [torch.build("modules.cpp", compiler, flags)]


# Each builds a scene's program, and gives its command line.
PROGRAMS = {
    each.__name__: each
    for each in (
        *(described, eigen, xtensor, mdspan, dlpack, opencv, ggml, onnxruntime),
        *(modules, stable, numpy, paddle),
    )
}


class Scene:
    def __init__(self, debugger, file):
        self.debugger = debugger
        self.file = file
        lines = [line.split("\t") for line in file.read_text().splitlines()]
        self.expected = {name: rest for name, *rest in lines}
        debugger.select("scene")

    def check_values(self):
        def read(name):
            flat = f"tensor print {name} --max-elem 0 --max-len 0"
            return [self.debugger.run(f"tensor shape {name}"), self.debugger.run(flat)]

        assert self.expected
        for name, expected in self.expected.items():
            assert read(name) == expected, (name, read(name))

    def check_printing(self):
        """The debugger's own print, of each that is a variable."""
        for name in filter(str.isidentifier, self.expected):
            start = rf"\w+{re.escape(self.expected[name][0].replace(',', ', '))} cpu"
            header, _, values = self.alone(name).partition("\n")
            assert re.match(start, header), (name, header)
            assert values == self.debugger.run(f"tensor print {name}"), name
            line = without_address(self.debugger.inline(self._printable(name)))
            assert re.fullmatch(rf"{start} .*", line), name

    def check_commands(self, name, folder):
        run, json = self.debugger.run, self.debugger.json
        values = [float(value) for value in self.expected[name][1][1:-1].split(",")]
        assert f"{json(f'tensor stats {name}')['max']:g}" == f"{max(values):g}"
        assert json(f"tensor find {name} > 1.25")["count"] == sum(value > 1.25 for value in values)
        assert run(f"tensor print {name}[-1, -1] --style flat") == f"[{values[-1]:g}]"
        run(f"tensor save {name} {folder}/{name}.npy")
        assert json(f"tensor diff {name}, {folder}/{name}.npy --rtol 0 --atol 0")["close"]
        assert "saved to" in run(f"tensor plot {name} --out {folder}/{name}.png")

    def text_from_gpu(self, name, values, folder):
        """Its values, once a GPU dump has those floats where its data starts."""
        debugger = self.debugger
        start = int(debugger.json(f"tensor info {name}")["data"], 16)
        dump = Dump(debugger.pid(), {start: struct.pack(f"<{len(values)}f", *values)})
        debugger.run(f"tensor config gpu-core {dump.write(folder / 'gpu')}")
        return debugger.run(f"tensor print {name} --style flat").partition("\nnote: ")[0]

    def check_invalid(self, *names):
        for name in names:
            assert re.fullmatch("<invalid: .*>", self.alone(name)), (name, self.alone(name))

    def alone(self, name):
        return without_address(self.debugger.alone(self._printable(name)))

    def _printable(self, name):
        """LLDB asks no printer about a value whose type clang left incomplete."""
        return f"&{name}" if self.debugger.alone(name) == "<incomplete type>" else name


@contextlib.contextmanager
def open_scene(start, mode, scratch, core_of, *argv):
    """The program gets one more argument: the file to write."""
    folder = scratch(f"{argv[-1].name}-{mode}")
    argv = [*argv, folder / "expected"]
    with start() as debugger:
        if mode == "live":
            debugger.launch(argv)
        else:
            debugger.open_core(argv[0], core_of(folder.name, *argv))
        yield Scene(debugger, argv[-1])
