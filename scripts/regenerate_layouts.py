#!/usr/bin/env python3
"""Remakes core/layout/tables/ from PyPI's wheels, with the generator that users run.

Nothing is installed or imported: only each wheel's headers and two libraries are unpacked.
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
RELEASES = (
    "1.13.1 2.0.1 2.1.2 2.2.2 2.3.1 2.4.1 2.5.1 2.6.0 2.7.1 2.8.0 2.9.1 "
    "2.10.0 2.11.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"
)
FIRST_WHEEL_WITH_NEW_STRINGS = (2, 7)
WANTED = ("torch/include/", "torch/lib/libc10.so", "torch/lib/libtorch_cpu.so")


def unpack_wheel(release: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as downloads:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", downloads]
        for_any_host = ["--only-binary", ":all:", "--python-version", "3.11"]
        subprocess.run([*pip, *for_any_host, f"torch=={release}"], check=True)
        with zipfile.ZipFile(next(Path(downloads).iterdir())) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if name.startswith(WANTED)])


def regenerate(release: str, keep: Path | None) -> None:
    major, minor = map(int, release.split(".")[:2])
    suffixes = {"new": ""}
    if (major, minor) < FIRST_WHEEL_WITH_NEW_STRINGS:
        suffixes["old"] = "-old-abi"
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)) / release
        if not folder.exists():
            unpack_wheel(release, folder)
        for abi, suffix in suffixes.items():
            table = ROOT / f"core/layout/tables/torch-{major}.{minor}{suffix}.json"
            generate = [str(ROOT / "build/tensorloupe"), "layout", "generate", str(folder)]
            subprocess.run([*generate, "--string-abi", abi, "--output", str(table)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", default=RELEASES.split(), help="default: all")
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps unpacked wheels for next time"
    )
    arguments = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda release: regenerate(release, arguments.keep), arguments.releases))


if __name__ == "__main__":
    main()
