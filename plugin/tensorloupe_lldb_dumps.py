"""Which file a dead process was loaded from. LLDB says so only from release 19 on."""

from __future__ import annotations

import re
from pathlib import Path

import lldb

ELF_CORE = re.compile(rb"\x7fELF.{12}\x04\x00", re.S)
MINIDUMP = re.compile(rb"MDMP")
# The list of all modules has one reference to each, and printing it takes another.
REFERENCES_TO_AN_UNUSED_MODULE = 2

_paths: dict[int, str] = {}  # by the process's unique id


def _starts_with(path: str, magic: re.Pattern[bytes]) -> bool:
    try:
        if not Path(path).is_file():
            return False
        with open(path, "rb") as file:
            return bool(magic.match(file.read(18)))
    except OSError:
        return False


def _open_cores(debugger: lldb.SBDebugger) -> set[str]:
    """LLDB keeps each as a module that belongs to no target."""
    listing = lldb.SBCommandReturnObject()
    debugger.GetCommandInterpreter().HandleCommand(
        "target modules list --global --ref-count --fullpath", listing
    )
    modules = re.findall(r"^\[ *\d+\] \{ *(\d+)\} (.*?) ?$", listing.GetOutput() or "", re.M)
    return {
        path
        for references, path in modules
        if int(references) > REFERENCES_TO_AN_UNUSED_MODULE and _starts_with(path, ELF_CORE)
    }


def _open_minidumps() -> set[str]:
    """LLDB maps each into its own memory."""
    mappings = Path("/proc/self/maps").read_text(errors="surrogateescape")
    return {path for path in set(re.findall(r" (/.*)", mappings)) if _starts_with(path, MINIDUMP)}


def _infer_path(process: lldb.SBProcess) -> str:
    debugger, plugin = process.GetTarget().GetDebugger(), process.GetPluginName()
    files = _open_cores(debugger) if plugin == "elf-core" else _open_minidumps()
    processes = [target.GetProcess() for target in debugger]
    ids = [each.GetUniqueID() for each in processes if each and each.GetPluginName() == plugin]
    if len(files) == len(ids):  # each has a file of its own, so the known ones can be set aside
        files -= {_paths[each] for each in ids if each in _paths}
    elif plugin == "minidump":  # one that is small, or on a network disk, is not mapped
        return ""
    return files.pop() if len(files) == 1 else ""


def dump_path(process: lldb.SBProcess) -> str:
    """Empty if it cannot be told for certain."""
    if hasattr(process, "GetCoreFile"):
        return str(process.GetCoreFile().fullpath or "")
    if process.GetUniqueID() not in _paths and (path := _infer_path(process)):
        _paths[process.GetUniqueID()] = path
    return _paths.get(process.GetUniqueID(), "")
