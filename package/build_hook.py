"""Fills the wheel with what `make wheel-tree` installs.

TENSORLOUPE_WHEEL_TREE names such a tree that is ready, as portable_wheel.sh makes one. Otherwise it
is built here, with this system's compiler and libraries, and the wheel is for this system.
"""

from __future__ import annotations

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def build_tree(source: str, tree: Path) -> None:
    """Each command says for itself what went wrong, so a traceback would only bury that."""
    if subprocess.call(["sh", "scripts/deps.sh", "--check", "build"], cwd=source):
        sys.exit("tensorloupe cannot be built without them. Its manylinux wheel needs none.")
    jobs = len(os.sched_getaffinity(0))
    # An active conda environment may have a variable BUILD of its own.
    make = ["make", "-s", f"-j{jobs}", "wheel-tree", "BUILD=build", f"DESTDIR={tree}"]
    if subprocess.call(make, cwd=source):
        sys.exit("tensorloupe did not build: the reason is above.")


class TreeHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux":
            sys.exit("tensorloupe runs only on Linux.")
        self._scratch = tempfile.TemporaryDirectory(prefix="tensorloupe-wheel-")
        ready_tree = os.environ.get("TENSORLOUPE_WHEEL_TREE")
        tree = Path(ready_tree or self._scratch.name)
        if not ready_tree:
            build_tree(self.root, tree)

        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["shared_scripts"][str(tree / "bin/tensorloupe")] = "tensorloupe"
        # One by one, since hatchling would leave files of some names out of a folder.
        for path in sorted(tree.rglob("*")):
            if path.is_file() and path.parent != tree / "bin":
                build_data["shared_data"][str(path)] = str(path.relative_to(tree))

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
