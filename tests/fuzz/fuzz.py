"""Fuzzes everything that tensorloupe parses. Inputs in found/ once broke it, and always run."""

import argparse
import json
import os
import random
import shutil
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cores import PT_NOTE, program_headers, rebuild
from debuggers import ROOT, Gdb
from gpu_dumps import ILLEGAL_ADDRESS, Dump, Launch
from programs import SOURCES, Torch, build, dump_core
from scenes import PROGRAMS

HERE = Path(__file__).resolve().parent
WORK = ROOT / "build/fuzz/work"
# Runs in the short pass, and the largest input.
TARGETS = {
    "memory": (10000, 192),
    "commands": (20000, 400),
    "expressions": (8000, 200),
    "cores": (3000, 40000),
    "tables": (300, 20000),
    "descriptions": (1000, 2000),
    "npy": (10000, 400),
    "python": (500, 354),
    "gpu": (3000, 70000),
    "reports": (5000, 4000),
}
# Subjects that a library's program has besides those whose values it lists.
GRAPHS = {"ggml": ["graph", "layer.graph", "layer.out", "looped"]}
ON_ANY_PYTHON = [
    *("stack --json", "stack --all", "list --json", "list --group holder", "print shown"),
    *("print crowded", "print keyed[8, 'b']", "print nested[7].x", "stats listing", "info theirs"),
]
ON_A_MODEL = [
    *("stack", "list --json", "list --group holder", "list model.* --nonfinite", "print model"),
    *(
        "print wrapper",
        "graph history[0]",
        "why history[0]",
        "print optimizer.state[model[0].bias]",
        f"save [model, optimizer, __main__::cache] {WORK}/output.safetensors --partial --force",
        "diff [model, optimizer], [model, optimizer] --json",
        "report * --json --digests",
    ),
]


def record(name, argv, function, subjects=lambda: [], prelude="help"):
    with Gdb("gdb") as debugger:
        debugger.launch(argv)
        debugger.select(function)
        arguments = str(WORK / f"snapshot-{name}"), subjects(), prelude
        debugger.python(
            f"__import__('runpy').run_path('{HERE}/recorder.py')['record'](*{arguments!r})"
        )


def record_python(name, argv, commands):
    with Gdb("gdb") as debugger:
        debugger.launch(argv)
        arguments = str(WORK / f"snapshot_python-{name}"), commands
        debugger.python(
            f"__import__('runpy').run_path('{HERE}/recorder.py')['record_commands'](*{arguments!r})"
        )


def record_programs(torch, options):
    def record_library(name, place):
        expected = WORK / f"expected-{name}"

        def listed():
            names = [line.split("\t")[0] for line in expected.read_text().splitlines()]
            return names + GRAPHS.get(name, [])

        record(name, [*PROGRAMS[name]("g++", place), expected], "scene", listed)

    def record_onnxruntime(number, folder):
        """Every variable is a subject, since those on a device have no expected values."""
        name = f"onnxruntime-{number}"
        record(name, [*PROGRAMS["onnxruntime"]("g++", folder), WORK / f"expected-{name}"], "scene")

    def kinds():
        groups = json.loads((WORK / "expected.json").read_text())["groups"]
        return [case["expression"] for group in groups.values() for case in group.values()]

    deferred = [f"tensors[{i}]" for i in range(5)]
    lazy = torch.script("deferred.py", "lazy", WORK / "expected-lazy")
    described = [*PROGRAMS["described"]("g++"), WORK / "expected-described"]
    modules_program = PROGRAMS["modules"]("g++", torch)
    modules = [*modules_program, WORK / "expected-modules"]
    containers = [*modules_program, WORK / "expected-containers"]
    elements = ["crowded[0]->bias", "inserted[1]->bias", 'heads["left"]->bias', "gains[1]"]
    load_descriptions = f"types load {SOURCES}/described.yaml"
    objects = [SOURCES / "objects.py", WORK, "abort"]
    libraries = {
        "eigen": "/usr",
        "xtensor": "/usr",
        "mdspan": ROOT / "build/cccl-13",
        "stable": torch if torch.release >= (2, 10) else None,
        "dlpack": "/usr",
        "opencv": "/usr",
        "numpy": torch.python,
        "ggml": options.libraries,
        "paddle": options.paddle,
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        recordings = [
            pool.submit(record_python, "model", [torch.python, HERE / "model.py"], ON_A_MODEL),
            *(
                pool.submit(record_python, number, [python, *objects], ON_ANY_PYTHON)
                for number, python in enumerate([torch.python, *options.interpreter])
            ),
            pool.submit(record, "zoo", torch.script("zoo.py", WORK), "hold", kinds),
            pool.submit(record, "lazy", lazy, "hold", lambda: deferred),
            pool.submit(record, "modules", modules, "scene"),
            pool.submit(record, "containers", containers, "scene", lambda: elements),
            pool.submit(record, "operator", [torch.build("operator.cpp")], "kernel"),
            pool.submit(record, "described", described, "scene", prelude=load_descriptions),
            *(pool.submit(record_library, *each) for each in libraries.items() if each[1]),
            *(pool.submit(record_onnxruntime, *each) for each in enumerate(options.onnxruntime)),
        ]
    for recording in recordings:
        recording.result()  # raises what the recording raised


def small_core():
    """Of the stack, it keeps only the pages in use.

    tiny-aarch64.core was made in the same way, on that machine, with -mbranch-protection=standard.
    """
    program = build(
        HERE / "tiny.cpp", "g++", "-nostdlib", "-static", "-Wl,-z,noseparate-code,--eh-frame-hdr"
    )
    script = 'echo 0x3f > /proc/$$/coredump_filter; exec env -i "$0"'
    core = dump_core(["sh", "-c", script, shutil.copy(program, WORK / "tiny")], WORK)
    data, headers = core.read_bytes(), []
    core.unlink()
    for kind, flags, offset, start, _, size, _, _ in program_headers(data):
        skipped = max(size - 3 * 4096, 0) * (kind != PT_NOTE)
        headers.append(
            [kind, flags, offset + skipped, start + skipped, 0, size - skipped, size - skipped, 4]
        )
    return rebuild(data, headers)


def npy(header, payload):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + payload


def safetensors(header, payload):
    return struct.pack("<Q", len(header)) + header + payload


def small_minidump():
    """One thread, a mapped file, and a page of each kind of list of memory."""
    maps = b"400000-402000 r-xp 0 0:0 1 /bin/sh\n500000-503000 rw-p 0 0:0 0\n"
    start = 16 + 6 * 12
    streams = {
        7: struct.pack("<H18xI", 9, 0x8201),
        3: struct.pack("<II36xII", 1, 7, 256, 0),
        6: struct.pack("<I4xI", 7, 11),
        5: struct.pack("<IQII", 1, 0x400000, 300, 0),
        9: struct.pack("<4Q", 1, 16, 0x501000, 200),
        0x47670009: maps,
    }
    directory = b""
    for kind, stream in streams.items():
        directory += struct.pack("<3I", kind, len(stream), start)
        start += len(stream)
    return b"".join(
        [b"MDMP", struct.pack("<3I", 0, len(streams), 16), directory, *streams.values()]
    )


def small_gpu_dumps():
    base = 0x302000000
    memory = {
        "memory": {base: bytes(range(50)), base + 40: bytes(9)},
        "managed": {base + 50: b"1" * 40},
    }
    pointers = struct.pack("<12Q", *range(base, base + 96, 8))
    launches = [
        [],
        [Launch("look_up", pointers, ILLEGAL_ADDRESS, is_blocking=True)],
        [Launch("gather", pointers, is_trapped=True, inside="fetch")],
        [Launch("spin"), Launch("look_up", exception=ILLEGAL_ADDRESS, has_left="grid")],
    ]
    dumps = (Dump(0, **memory, launches=each, has_registers=False) for each in launches)
    return [dump.write(WORK / "seed.gpu").read_bytes() for dump in dumps]


def small_reports():
    def report(rank):
        line = {"file": "/a/train.py", "line": 7}
        tensor = {"dtype": "float32", "shape": [rank + 1]}
        values = {"type": "int8[2]", "digest": str(rank) * 32, "min": 0.5, "max": rank, "mean": 1.0}
        read = {
            "rank": {"role": "rank", "number": rank, "world_size": 4},
            "collective": {"name": "all_reduce", "waiting": rank < 2, "tensor": tensor},
            "exception": {"type": "E", "message": "m"} if rank else None,
            "nonfinite": {"count": 1, "tensors": [{"name": "w"}]},
            "counters": [{"name": "step", "value": rank}],
            "python": line,
            "callers": [line],
        }
        digests = [
            {"name": "w", "kind": "buffer", **values},
            {"name": "s", "sharded": True, "shard": "[0]", **values, "type": f"t{rank}"},
            {"name": f"u{rank}", "unread": "why"},
        ]
        return {"format": 1, "read": read, "digests": digests, "notes": ["n"]}

    answers = [{"pid": 1, "result": report(0)}, {"core": "c", "error": "e"}]
    lines = "\n".join(json.dumps(report(rank), separators=",:") for rank in range(3))
    return [lines.encode(), json.dumps(answers).encode()]


def seeds():
    generator = random.Random(1)
    return {
        "memory": [
            bytes(generator.randrange(256) for _ in range(4 + 11 * (i % 3))) for i in range(3000)
        ],
        "python": [generator.randbytes(2 + 11 * (1 + i % 32)) for i in range(400)],
        "commands": (HERE / "commands.txt").read_bytes().splitlines(),
        "expressions": (HERE / "expressions.txt").read_bytes().splitlines(),
        "cores": [small_core(), (HERE / "tiny-aarch64.core").read_bytes(), small_minidump()],
        "gpu": small_gpu_dumps(),
        "reports": small_reports(),
        "tables": [path.read_bytes() for path in sorted(ROOT.glob("core/layout/tables/torch-*"))],
        "descriptions": [
            (SOURCES / "described.yaml").read_bytes(),
            b"disable: &a [Eigen]\n---\n"
            b"types: {match: [Blob, x], data: 'ptr|a[1]', shape: [$1.$2], byte_offset: 3}",
        ],
        "npy": [
            npy(b"{'descr': '>f4', 'fortran_order': True, 'shape': (2, 3), }", bytes(range(24))),
            npy(b"{'descr': '|b1', 'shape': ()}", b"\1"),
            safetensors(b'{"a":{"dtype":"F4","shape":[2,4],"data_offsets":[0,4]}}', bytes(4)),
        ],
    }


def fuzz(target, inputs, seconds):
    folder = WORK / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for path in WORK.glob("snapshot*"):
        if not (folder / path.name).exists():
            (folder / path.name).symlink_to(path)
    for number, data in enumerate(
        [*inputs, *map(Path.read_bytes, sorted(HERE.glob(f"found/{target}-*")))]
    ):
        (folder / f"corpus/seed-{number}").write_bytes(data)
    runs, size = TARGETS[target]
    line = [
        WORK.parent / "fuzzer",
        "corpus",
        f"-max_len={size}",
        "-malloc_limit_mb=1100",
        "-rss_limit_mb=4000",
        f"-artifact_prefix={folder}/{target}-",
    ]
    line += (
        [f"-max_total_time={seconds}", "-timeout=10"]
        if seconds
        else [f"-runs={runs}", "-seed=1", "-timeout=120"]
    )
    env = {
        **os.environ,
        "FUZZ_TARGET": target,
        "XDG_CONFIG_HOME": str(folder),
        "XDG_CACHE_HOME": str(folder),
    }
    done = subprocess.run(
        line, cwd=folder, env=env, capture_output=True, text=True, errors="replace"
    )
    lines = done.stderr.splitlines()
    report = (
        [line for line in lines if "corp: " not in line][-60:] if done.returncode else lines[-1:]
    )
    print(f"{target}:", "\n".join(report), flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"default: all of {', '.join(TARGETS)}")
    parser.add_argument(
        "--seconds", type=int, default=0, help="for each; 0 is a short, seeded pass"
    )
    parser.add_argument("--python", required=True, help="a Python that has PyTorch")
    parser.add_argument("--libraries", help="a prefix with ggml")
    parser.add_argument(
        "--onnxruntime", action="append", default=[], help="a folder with a release of ONNX Runtime"
    )
    parser.add_argument("--paddle", help="a Python that has Paddle")
    parser.add_argument("--interpreter", action="append", default=[], help="a Python with NumPy")
    parser.add_argument("--resume", action="store_true", help="keep the snapshots and the corpus")
    options = parser.parse_args()
    if not options.resume:
        shutil.rmtree(WORK, ignore_errors=True)
        WORK.mkdir(parents=True)
        record_programs(Torch(options.python), options)
    inputs = seeds()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(
            lambda name: fuzz(name, inputs[name], options.seconds), options.targets or TARGETS
        )
        return int(not all(list(results)))


sys.exit(main())
