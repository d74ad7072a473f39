"""tensorloupe for GDB: `source` this file, as often as you like."""

import importlib
import os
import sys

import gdb


def _load_tensorloupe(folder: str) -> None:
    # A sourced file shares one namespace with every other script, so the code is in a module.
    sys.path.insert(0, folder)
    try:
        binding = importlib.import_module("tensorloupe_binding")
        try:
            importlib.import_module("tensorloupe_gdb_commands")
        except binding.LoupeError as error:
            gdb.write(f"tensorloupe: {error}\n", gdb.STDERR)
    finally:
        sys.path.remove(folder)


_load_tensorloupe(os.path.dirname(os.path.realpath(os.path.expanduser(__file__))))
