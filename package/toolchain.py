"""toolchain.py FOLDER: installs there what the portable wheel is built with, from conda-forge.

Its compiler and libraries are built for glibc 2.17, which the system's own are not. FOLDER/notices
gets the licence of each library that goes into the wheel.
"""

from __future__ import annotations

import asyncio
import json
import shutil
import sys
from pathlib import Path

import rattler

PLATFORM = rattler.Platform.current()
TOOLS = [f"gcc_impl_{PLATFORM}=14", f"libstdcxx-devel_{PLATFORM}=14", f"sysroot_{PLATFORM}=2.17"]
HEADERS = ["libdwarf-dev", "liblzma-devel", "zlib"]
# The packages that have code in the wheel, with the start of each one's version.
SHIPPED = {
    "bzip2": "1",
    "elfutils": "0",
    "json-c": "0",
    "libarchive": "3.8",
    "libdwarf": "2",
    "liblzma-static": "5",
    "libzlib": "1",
    "lz4-c-static": "1",
    "xxhash": "0.8",
    "yaml": "0.2",
    "zstd": "1",
}


async def install(folder: Path) -> None:
    wanted = [*TOOLS, *HEADERS, *(f"{name}={version}" for name, version in SHIPPED.items())]
    records = await rattler.solve(
        ["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, folder, cache_dir=folder / "packages", show_progress=False)


def gather_notice(folder: Path, name: str) -> str:
    """Copies the package's licence, and returns its line for the list of libraries."""
    (package,) = (each for each in folder.glob(f"packages/{name}-[0-9]*") if each.is_dir())
    shutil.copytree(package / "info/licenses", folder / "notices" / name)
    index = json.loads((package / "info/index.json").read_text())
    about = json.loads((package / "info/about.json").read_text())
    cells = (name, index["version"], index["build"], index["license"], about["home"])
    return f"| {' | '.join(cells)} |\n"


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    asyncio.run(install(folder))
    rows = [gather_notice(folder, name) for name in SHIPPED]
    introduction = Path(__file__).with_name("notices.md").read_text()
    (folder / "notices/README.md").write_text(introduction + "".join(rows))


main()
