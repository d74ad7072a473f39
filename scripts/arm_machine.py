#!/usr/bin/env python3
"""Makes what tests/debugger/test_aarch64.py runs under QEMU, in a folder of its own.

That is Debian's arm64 packages, Linux for each size of page, PyTorch's Arm wheels, other Pythons,
and a copy of the checkout with tensorloupe built for Arm. Only the last is made anew each time.
Nothing here runs Arm code, and `scripts/deps.sh arm` installs what it needs.
"""

from __future__ import annotations

import argparse
import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parent.parent
JOBS = f"-j{len(os.sched_getaffinity(0))}"
PYTHON = "3.11"  # Debian 12's
PIP_INSTALL = (sys.executable, "-m", "pip", "install", "-q", "--root-user-action", "ignore")
UV = "uv==0.14.0"
PAGE_KIB = (4, 16, 64)
# One with the old strings, the last that needs no CUDA, and the newest, which BOLT has rearranged.
TORCH_RELEASES = ("2.3.1", "2.10.0", "2.16.0")
OTHER_PYTHONS = ("3.10", "3.12", "3.13", "3.13t", "3.14", "3.14t")
PACKAGES = (
    *("dash", "bash", "coreutils", "grep", "mount", "util-linux", "procps", "iproute2", "libc-bin"),
    *("python3", "python3-dev", "python3-pytest", "python3-pytest-xdist"),
    *("gdb", "gdbserver", "lldb-19", "python3-lldb-19", "check", "libasan8", "libubsan1"),
    *("libelf-dev", "libdwarf-dev", "libjson-c-dev", "libyaml-dev", "libarchive-dev"),
)
UNIMPORTED = r"/(tests?|testing/_internal|onnx|_vendor|vendored_templates|py312_intrinsics.py)"
# Debian builds no kernel for pages of 64 KiB, and these few options compile in minutes. LLDB
# needs the hardware breakpoints that come with PERF_EVENTS.
KERNEL_OPTIONS = """
    EXPERT SMP PRINTK MULTIUSER SLUB FUTEX EPOLL EVENTFD SIGNALFD TIMERFD POSIX_TIMERS RSEQ
    HIGH_RES_TIMERS NO_HZ_IDLE ADVISE_SYSCALLS FILE_LOCKING SHMEM TMPFS SYSFS
    PROC_FS PROC_SYSCTL PROC_PAGE_MONITOR CROSS_MEMORY_ATTACH PERF_EVENTS
    BINFMT_ELF BINFMT_SCRIPT COREDUMP ELF_CORE CORE_DUMP_DEFAULT_ELF_HEADERS
    TTY UNIX98_PTYS SERIAL_AMBA_PL011 SERIAL_AMBA_PL011_CONSOLE RTC_CLASS RTC_DRV_PL031 RTC_HCTOSYS
    DEVTMPFS DEVTMPFS_MOUNT VIRTIO_MENU VIRTIO_MMIO VIRTIO_CONSOLE
    NET UNIX INET NET_9P NET_9P_VIRTIO NETWORK_FILESYSTEMS 9P_FS
    ARM64_VA_BITS_48 ARM64_PAN ARM64_USE_LSE_ATOMICS ARM64_SVE
    ARM64_PTR_AUTH ARM64_BTI ARM64_TAGGED_ADDR_ABI
"""


def run(*line: object) -> None:
    subprocess.run(list(map(str, line)), check=True)


def make_once(target: Path, make: Callable[[Path], None]) -> None:
    """What an interrupted run has left is started again."""
    marker = Path(f"{target}.made")
    if marker.exists():
        return
    print(f"making {target}", file=sys.stderr, flush=True)
    shutil.rmtree(target, ignore_errors=True)
    make(target)
    marker.touch()


def make_root(root: Path) -> None:
    packages = f"--include={','.join(PACKAGES)}"
    run("mmdebstrap", "-q", "--variant=extract", "--arch=arm64", packages, "bookworm", root)
    # The cross compiler and the debuggers would follow an absolute link out of the folder.
    for link in filter(Path.is_symlink, root.rglob("*")):
        target = os.readlink(link)
        if target.startswith("/") and not target.startswith("/proc"):
            link.unlink()
            link.symlink_to(os.path.relpath(root / target[1:], link.parent))
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    (root / "etc/passwd").write_text("root:x:0:0::/tmp:/bin/sh\n")
    # The packages' scripts have not run, and compiling under emulation would be slow.
    folders = (root / f"usr/lib/python{PYTHON}", root / "usr/lib/python3/dist-packages")
    run(sys.executable, "-m", "compileall", "-q", *folders)


def make_kernel(image: Path, page_kib: int) -> None:
    source = image.parent / "linux-source-6.1"
    make_once(
        source, lambda _: run("tar", "-xf", f"/usr/src/{source.name}.tar.xz", "-C", image.parent)
    )
    objects = Path(f"{image}.objects")
    objects.mkdir(exist_ok=True)
    options = (*KERNEL_OPTIONS.split(), f"ARM64_{page_kib}K_PAGES")
    (objects / "wanted").write_text("".join(f"CONFIG_{each}=y\n" for each in options))
    make = (
        "make",
        "-s",
        "-C",
        source,
        f"O={objects}",
        "ARCH=arm64",
        "CROSS_COMPILE=aarch64-linux-gnu-",
    )
    run(*make, f"KCONFIG_ALLCONFIG={objects}/wanted", "allnoconfig")
    run(*make, JOBS, "Image")
    shutil.copy(objects / "arch/arm64/boot/Image", image)
    shutil.rmtree(objects)


def make_installer(folder: Path) -> None:
    """pip would choose a wheel's dependencies by this machine's architecture."""
    run(*PIP_INSTALL, "--target", folder, UV)


def make_environment(folder: Path, release: str) -> None:
    """A virtual environment of the emulated machine's Python."""
    make_once(folder.parent / "uv", make_installer)
    packages = folder / f"lib/python{PYTHON}/site-packages"
    run(
        *(folder.parent / "uv/bin/uv", "pip", "install", "-q", "--no-cache", "--target", packages),
        *("--python-version", PYTHON, "--python-platform", "aarch64-manylinux_2_36"),
        *(f"torch=={release}", "numpy", "setuptools"),
    )
    # The machine would take minutes over these, and seconds over whatever else it imports.
    imported = [packages / name for name in ("torch", "numpy", "sympy", "mpmath")]
    run(sys.executable, "-m", "compileall", "-q", "-j0", "-x", UNIMPORTED, *imported)
    (folder / "bin").mkdir()
    shutil.copy(folder.parent / "root/usr/bin/python3", folder / "bin/python")
    (folder / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = false\n")


def make_python(folder: Path, version: str) -> None:
    release = version.rstrip("t")
    package = "python" if version == release else "python-freethreading"
    create = ("micromamba", "create", "-q", "-y", "-c", "conda-forge", "--no-pyc", "-p", folder)
    run(*create, "--platform", "linux-aarch64", f"{package}={release}")
    run(
        *(*PIP_INSTALL, "--no-compile", "--only-binary", ":all:", "--python-version", release),
        *("--abi", f"cp{version.replace('.', '')}"),
        *("--platform", "manylinux2014_aarch64", "--platform", "manylinux_2_28_aarch64"),
        *("--target", folder / f"lib/python{version}/site-packages", "numpy"),
    )


def build_checkout(checkout: Path, root: Path) -> None:
    checkout.mkdir(exist_ok=True)
    parts = (
        "Makefile",
        "README.md",
        "pyproject.toml",
        "core",
        "docs",
        "package",
        "plugin",
        "scripts",
        "tests",
    )
    for part in parts:
        shutil.rmtree(checkout / part, ignore_errors=True)
        run("cp", "-a", ROOT / part, checkout)
    libraries = f"{root}/usr/lib/aarch64-linux-gnu:{root}/lib/aarch64-linux-gnu"
    run(
        *("make", "-s", JOBS, "-C", checkout, "all", "build/unit-tests"),
        "CC=aarch64-linux-gnu-gcc",
        "CFLAGS=-O2 -mbranch-protection=standard",  # so that the unit tests unwind signed frames
        f"LDFLAGS=--sysroot={root} -L{root}/usr/lib/aarch64-linux-gnu -Wl,-rpath-link,{libraries}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    make_once(folder / "root", make_root)
    for kib in PAGE_KIB:
        make_once(folder / f"kernel-{kib}", functools.partial(make_kernel, page_kib=kib))
    for release in TORCH_RELEASES:
        make_once(folder / f"torch-{release}", functools.partial(make_environment, release=release))
    for version in OTHER_PYTHONS:
        make_once(folder / f"python-{version}", functools.partial(make_python, version=version))
    build_checkout(folder / "checkout", folder / "root")


if __name__ == "__main__":
    main()
