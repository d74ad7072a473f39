"""Each scenario runs in both debuggers, on a live process and on a core."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from debuggers import ROOT, Gdb, Lldb, is_lldb_14
from gpu_runs import GpuRun
from programs import SOURCES, Torch, digest, dump_core_once, linking
from runs import Run
from scenes import open_scene
from scheduling import group_of, in_running_order

RUN_FOLDER = pytest.StashKey[Path]()
# The ways to train in tests/programs/settings.py, and the first release of PyTorch from which each
# runs on a CPU, in all the Pythons that the release is built for.
SETTINGS = {"ddp": (1, 13), "loader": (1, 13), "compile": (2, 6), "fsdp": (2, 7)}


def pytest_addoption(parser):
    parser.addoption("--python", default=sys.executable, help="a Python that has PyTorch")
    parser.addoption("--other-python", help="one with another release, to debug beside it")
    parser.addoption("--gdb", default="gdb")
    parser.addoption("--lldb", default="lldb")
    parser.addoption("--too-old", action="append", help="a GDB or LLDB that must be told so")
    parser.addoption("--paddle", help="a Python that has Paddle: compare with its print op too")
    parser.addoption("--libraries", help="a prefix with ggml, and newer releases of the others")
    parser.addoption("--compilers", help="a prefix whose g++ and clang++ have std::mdspan")
    parser.addoption("--onnxruntime", action="append", help="a folder with a release of it")
    parser.addoption("--onnxruntime-python", action="append", help="a Python that has its module")
    parser.addoption("--interpreter", action="append", help="a Python with NumPy, to read too")
    parser.addoption("--old-python", help="one before 3.10, that must be told so")
    parser.addoption("--transformers", action="store_true", help="that Python has transformers")
    parser.addoption("--cuda-gdb", help="one that has Python, to compare GPU dumps with")
    parser.addoption("--real-gpu", help="test on this machine's, and keep a dump in this folder")
    parser.addoption("--arm", help="the folder that scripts/arm_machine.py has made")
    parser.addoption("--xla", action="store_true", help="that Python has torch_xla: test it too")


def pytest_configure(config):
    """Makes the folder that the workers share. It goes at the end, because cores are large."""
    if hasattr(config, "workerinput"):
        config.stash[RUN_FOLDER] = Path(config.workerinput["run_folder"])
    else:
        folder = config.stash[RUN_FOLDER] = Path(tempfile.mkdtemp(prefix="tensorloupe-tests-"))
        config.add_cleanup(functools.partial(shutil.rmtree, folder))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["run_folder"] = str(node.config.stash[RUN_FOLDER])


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(items):
    """The marks must be there before xdist reads them, and the order must replace pytest's."""
    for item in items:
        if group := group_of(item):
            item.add_marker(pytest.mark.xdist_group(group))
    yield
    items[:] = in_running_order(items)


def pytest_ignore_collect(collection_path, config):
    """These need more than `make test` installs. The matrix has a row that has it for each."""
    option = config.option
    if collection_path.name == "test_shards.py":
        return Torch(option.python).release < SETTINGS["fsdp"] or None
    if collection_path.name == "test_stable_abi.py":
        return Torch(option.python).release < (2, 10) or None
    wanted = {
        "test_aarch64.py": option.arm,
        "test_paddle.py": option.paddle,
        "test_ggml.py": option.libraries,
        "test_onnxruntime.py": option.onnxruntime,
        "test_xla.py": option.xla,
        "test_transformers.py": option.transformers,
        "test_cuda_gdb.py": option.cuda_gdb,
        "test_real_gpu.py": option.real_gpu,
        "test_too_old.py": option.too_old,
    }
    return None if wanted.get(collection_path.name, True) else True


def pytest_generate_tests(metafunc):
    if "prefix" in metafunc.fixturenames:
        other = metafunc.config.option.libraries
        prefixes = {"system": "/usr", **({"newer": other} if other else {})}
        metafunc.parametrize("prefix", prefixes.values(), ids=list(prefixes), scope="module")
    if "mdspan_build" in metafunc.fixturenames:
        builds = {f"CCCL of CUDA {n}": ("g++", ROOT / f"build/cccl-{n}") for n in (12, 13)}
        if newer := metafunc.config.option.compilers:
            builds["libstdc++"] = (f"{newer}/bin/g++", "libstdc++")
            builds["libc++"] = (f"{newer}/bin/clang++", "libc++")
            builds["CCCL with clang"] = (f"{newer}/bin/clang++", ROOT / "build/cccl-13")
        metafunc.parametrize("mdspan_build", builds.values(), ids=list(builds), scope="module")
    if "runtime_folder" in metafunc.fixturenames:
        folders = metafunc.config.option.onnxruntime
        metafunc.parametrize("runtime_folder", folders, ids=[Path(each).name for each in folders])
    if "runtime_python" in metafunc.fixturenames:
        metafunc.parametrize("runtime_python", metafunc.config.option.onnxruntime_python or [])
    if "protocol" in metafunc.fixturenames:
        # GDB 13 has no DAP. The matrix has rows with GDB 18.
        banner = subprocess.check_output([metafunc.config.option.gdb, "--version"], text=True)
        has_dap = int(re.search(r"(\d+)\.\d\S*\n", banner)[1]) >= 14
        metafunc.parametrize("protocol", ["mi", "lldb-dap", *["gdb-dap"] * has_dap])
    if "interpreter" in metafunc.fixturenames:
        # The embedded one is the same release as a shared library, in a program of another name.
        others = metafunc.config.option.interpreter
        metafunc.parametrize("interpreter", others or ["own", "embedded"], scope="module")
    if "unknown_python" in metafunc.fixturenames:
        old = metafunc.config.option.old_python
        metafunc.parametrize("unknown_python", ["later", *[old] * bool(old)])
    if "setting" in metafunc.fixturenames:
        release = Torch(metafunc.config.option.python).release
        settings = [name for name, since in SETTINGS.items() if release >= since]
        metafunc.parametrize("setting", settings, scope="module")
    if "old_debugger" in metafunc.fixturenames:
        metafunc.parametrize("old_debugger", metafunc.config.option.too_old)
    if "back_end" in metafunc.fixturenames:
        metafunc.parametrize(
            "back_end", ["lazy", "xla"] if metafunc.config.option.xla else ["lazy"]
        )


def make_folder(root, name):
    (root / name).mkdir(parents=True, exist_ok=True)
    return root / name


@pytest.fixture(scope="session", autouse=True)
def scratch(pytestconfig):
    """Makes folders that are this worker's own. Hides the user's own files."""
    root = Path(tempfile.mkdtemp(prefix="worker-", dir=pytestconfig.stash[RUN_FOLDER]))
    os.environ.update(XDG_CACHE_HOME=str(root / "cache"), XDG_CONFIG_HOME=str(root / "config"))
    os.environ.update(PYTHONDONTWRITEBYTECODE="1")
    return functools.partial(make_folder, root)


@pytest.fixture(scope="session")
def shared_scratch(pytestconfig):
    """Makes folders that every worker sees, for what a program writes before it dumps core."""
    return functools.partial(make_folder, pytestconfig.stash[RUN_FOLDER] / "shared")


@pytest.fixture(scope="session")
def torch(request):
    return Torch(request.config.option.python)


@pytest.fixture(scope="session", params=[Gdb, Lldb], ids=["gdb", "lldb"])
def start(request, shared_scratch):
    """Starts a debugger."""
    debugger = request.param
    executable = request.config.getoption(debugger.name)
    # LLDB 14 misses some of the names in an index that it has read back from its cache.
    can_cache = not is_lldb_14(executable)
    settings = debugger.caching_symbols_in(shared_scratch("symbols")) if can_cache else []
    return functools.partial(debugger, executable, settings=settings)


@pytest.fixture(scope="session")
def in_lldb_14(start):
    return is_lldb_14(*start.args)


@pytest.fixture(scope="session", params=["live", "core"])
def mode(request):
    return request.param


@pytest.fixture(scope="session")
def core_of(shared_scratch):
    """The core of a command, which runs once however many workers ask for it."""

    def dump(name, *argv):
        return dump_core_once(argv, shared_scratch(f"{name}-{digest(argv)}"))

    return dump


@pytest.fixture(scope="session")
def scratch_for_mode(mode, scratch, shared_scratch):
    """A live program writes its files for each debugger, and a dead one wrote them once for all."""
    return scratch if mode == "live" else shared_scratch


@pytest.fixture(scope="session")
def scene_of(start, mode, scratch_for_mode, core_of):
    return functools.partial(open_scene, start, mode, scratch_for_mode, core_of)


@pytest.fixture(scope="session")
def dead_run(torch, shared_scratch, core_of):
    """A training run that has ended in the given way, and left a core."""

    def dump(ending):
        folder = shared_scratch(f"run-{ending}")
        core = core_of(folder.name, torch.python, SOURCES / "training.py", folder, ending)
        return Run(folder, core)

    return dump


@pytest.fixture(scope="session")
def bag(torch):
    """A library of custom operators."""
    flags = ("-O2", "-shared", "-fPIC", *linking(torch.libraries, "-ltorch_cpu", "-lc10"))
    return torch.build("bag.cpp", flags=flags)


@pytest.fixture(scope="session")
def boxed(torch):
    """The same as a program, which calls one of them."""
    return torch.build("bag.cpp", flags=("-O2", "-DBOXED"))


@pytest.fixture(scope="session")
def on_gpu(torch):
    """The start of the command that trains on a pretended GPU. A folder and `pretended` follow."""
    flags = ("-shared", "-fPIC", *linking(torch.libraries, "-ltorch_cpu", "-lc10"))
    return [torch.python, SOURCES / "on_gpu.py", torch.build("relabel.cpp", flags=flags)]


@pytest.fixture(scope="session")
def gpu_run(on_gpu, shared_scratch, core_of):
    """That run, which has left a core."""
    folder = shared_scratch("run-on-gpu")
    return GpuRun(folder, core_of(folder.name, *on_gpu, folder, "pretended"))


@pytest.fixture(scope="module", params=["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def compiler(request):
    """For other libraries' programs. `operator` keeps clang's debug information in the gate."""
    return request.param


class Zoo:
    """A debugger stopped in tests/programs/zoo.py, and what PyTorch says of each tensor there."""

    def __init__(self, debugger, folder):
        self.debugger = debugger
        self.folder = folder
        expected = json.loads((folder / "expected.json").read_text())
        self.groups, self.index, self.analysis, self.accessors, self.extremes = expected.values()
        debugger.select("hold")

    def __getitem__(self, name):
        """An expression for the tensor of that name."""
        return next(group[name]["expression"] for group in self.groups.values() if name in group)


@pytest.fixture(scope="session")
def zoo(start, mode, torch, scratch_for_mode, core_of):
    folder = scratch_for_mode(f"zoo-{mode}")
    argv = torch.script("zoo.py", folder)
    with start() as debugger:
        if mode == "live":
            debugger.launch(argv)
        else:
            debugger.open_core(torch.python, core_of(folder.name, *argv))
        yield Zoo(debugger, folder)


@pytest.fixture(scope="session", params=["g++", "clang++"])
def operator(request, start, mode, torch, core_of):
    """A debugger stopped in tests/programs/operator.cpp, which has no Python."""
    program = torch.build("operator.cpp", request.param)
    with start() as debugger:
        if mode == "live":
            debugger.launch([program])
        else:
            debugger.open_core(program, core_of(program.name, program))
        yield debugger
