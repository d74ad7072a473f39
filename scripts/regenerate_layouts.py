#!/usr/bin/env python3
"""Remakes core/layout/tables/ from PyPI's wheels, with the generator that users run.

Nothing is installed or imported: only each wheel's headers and main libraries are unpacked.
Python's tables come from conda-forge's builds, which takes micromamba.
OpenCV's wheels have no headers: for its tables, run the generator on an installation.
The tables of another architecture than this machine's take its cross compiler.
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
ARM_RELEASES = [each for each in RELEASES if not each.startswith("paddle")]
CONDA_PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
FIRST_TORCH_WITH_NEW_STRINGS = (2, 7)
WANTED = (
    *("torch/include/", "torch/lib/libc10.so", "torch/lib/libtorch_cpu.so"),
    *("paddle/include/", "paddle/version/", "paddle/libs/libphi_core.so"),
)


def table_path(name: str, machine: str) -> str:
    suffix = "" if machine == "x86_64" else f"-{machine}"
    return str(ROOT / f"core/layout/tables/{name}{suffix}.json")


def unpack_wheel(release: str, machine: str, folder: Path) -> None:
    python = "3.10" if release.startswith("torch==1.") else "3.11"
    for_any_host = ["--only-binary", ":all:", "--python-version", python]
    for tag in ("manylinux1", "manylinux2014", "manylinux_2_28"):
        for_any_host += ["--platform", f"{tag}_{machine}"]
    with tempfile.TemporaryDirectory() as downloads:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", downloads]
        subprocess.run([*pip, *for_any_host, release], check=True)
        with zipfile.ZipFile(next(Path(downloads).iterdir())) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if name.startswith(WANTED)])


def regenerate_python(version: str, machine: str, folder: Path) -> None:
    package = "python-freethreading" if version.endswith("t") else "python"
    if not folder.exists():
        create = ["micromamba", "create", "-q", "-y", "-c", "conda-forge", "-p", str(folder)]
        create += ["--platform", CONDA_PLATFORMS[machine], "--no-pyc"]
        subprocess.run([*create, f"{package}={version.rstrip('t')}"], check=True)
    table = table_path(f"python-{version}", machine)
    subprocess.run([*GENERATE, str(folder / "bin/python3"), "--output", table], check=True)


def regenerate_framework(release: str, machine: str, folder: Path) -> None:
    package, _, version = release.partition("==")
    name = {"paddlepaddle": "paddle"}.get(package, package)
    major, minor = map(int, version.split(".")[:2])
    suffixes = {"new": ""}
    if name == "torch" and (major, minor) < FIRST_TORCH_WITH_NEW_STRINGS:
        suffixes["old"] = "-old-abi"
    if not folder.exists():
        unpack_wheel(release, machine, folder)
    for abi, suffix in suffixes.items():
        table = table_path(f"{name}-{major}.{minor}{suffix}", machine)
        subprocess.run([*GENERATE, str(folder), "--string-abi", abi, "--output", table], check=True)


def regenerate(release: str, machine: str, keep: Path | None) -> None:
    package, _, version = release.partition("==")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)) / machine / f"{package}-{version}"
        if package == "python":
            regenerate_python(version, machine, folder)
        else:
            regenerate_framework(release, machine, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", help="as torch==2.8.0; default: all")
    parser.add_argument("--machine", choices=list(CONDA_PLATFORMS), default="x86_64")
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps unpacked wheels for next time"
    )
    arguments = parser.parse_args()
    machine, keep = arguments.machine, arguments.keep
    releases = arguments.releases or (RELEASES if machine == "x86_64" else ARM_RELEASES)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda release: regenerate(release, machine, keep), releases))


if __name__ == "__main__":
    main()
