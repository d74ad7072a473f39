#!/usr/bin/env python3
"""Remakes core/layout/tables/ from PyPI's wheels, with the generator that users run.

Nothing is installed or imported: only each wheel's headers and main libraries are unpacked.
Python's tables come from conda-forge's builds, which takes micromamba.
OpenCV's wheels have no headers: for its tables, run the generator on an installation.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GENERATE = (str(ROOT / "build/tensorloupe"), "layout", "generate")
TORCH = (
    "1.13.1 2.0.1 2.1.2 2.2.2 2.3.1 2.4.1 2.5.1 2.6.0 2.7.1 2.8.0 2.9.1 "
    "2.10.0 2.11.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"
)
PADDLE = "3.0.0 3.1.1 3.3.1"  # 3.2 has the fingerprint and the layout of 3.1
PYTHON = "3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15"
RELEASES = [
    *(f"python=={r}" for r in PYTHON.split()),
    *(f"torch=={r}" for r in TORCH.split()),
    *(f"paddlepaddle=={r}" for r in PADDLE.split()),
]
FIRST_TORCH_WITH_NEW_STRINGS = (2, 7)
WANTED = (
    *("torch/include/", "torch/lib/libc10.so", "torch/lib/libtorch_cpu.so"),
    *("paddle/include/", "paddle/version/", "paddle/libs/libphi_core.so"),
)


def unpack_wheel(release: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as downloads:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", downloads]
        for_any_host = ["--only-binary", ":all:", "--python-version", "3.11"]
        subprocess.run([*pip, *for_any_host, release], check=True)
        with zipfile.ZipFile(next(Path(downloads).iterdir())) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if name.startswith(WANTED)])


def regenerate_python(version: str, keep: Path | None) -> None:
    package = "python-freethreading" if version.endswith("t") else "python"
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)) / f"python-{version}"
        if not folder.exists():
            create = ["micromamba", "create", "-q", "-y", "-c", "conda-forge", "-p", str(folder)]
            subprocess.run([*create, f"{package}={version.rstrip('t')}"], check=True)
        table = ROOT / f"core/layout/tables/python-{version}.json"
        subprocess.run([*GENERATE, str(folder / "bin/python3"), "--output", str(table)], check=True)


def regenerate(release: str, keep: Path | None) -> None:
    package, _, version = release.partition("==")
    if package == "python":
        regenerate_python(version, keep)
        return
    name = {"paddlepaddle": "paddle"}.get(package, package)
    major, minor = map(int, version.split(".")[:2])
    suffixes = {"new": ""}
    if name == "torch" and (major, minor) < FIRST_TORCH_WITH_NEW_STRINGS:
        suffixes["old"] = "-old-abi"
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)) / f"{name}-{version}"
        if not folder.exists():
            unpack_wheel(release, folder)
        for abi, suffix in suffixes.items():
            table = ROOT / f"core/layout/tables/{name}-{major}.{minor}{suffix}.json"
            options = ["--string-abi", abi, "--output", str(table)]
            subprocess.run([*GENERATE, str(folder), *options], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "releases", nargs="*", default=RELEASES, help="as torch==2.8.0; default: all"
    )
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps unpacked wheels for next time"
    )
    arguments = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda release: regenerate(release, arguments.keep), arguments.releases))


if __name__ == "__main__":
    main()
