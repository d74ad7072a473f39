# tensorloupe for GDB: `source` this file, as often as you like.
# A GDB that has no Python takes it for its own commands, and gets as far as the `if`. \
"""
echo tensorloupe: this GDB has no Python: install one that has, such as Debian's or conda-forge's\n
if 0
"""

import importlib
import os
import sys


def _load_tensorloupe():
    # type: () -> None
    # Not __file__, which names the outer script when one script sources another.
    folder = os.path.dirname(os.path.realpath(_load_tensorloupe.__code__.co_filename))
    # A sourced file shares one namespace with every other script, so the code is in a module.
    sys.path.insert(0, folder)
    try:
        versions = importlib.import_module("tensorloupe_versions")
        refusal = versions.why_too_old("GDB", importlib.import_module("gdb").VERSION)
        if refusal:
            os.write(2, (refusal + "\n").encode())
            return
        binding = importlib.import_module("tensorloupe_binding")
        try:
            importlib.import_module("tensorloupe_gdb_commands")
        except binding.LoupeError as error:
            binding.notify("tensorloupe: " + str(error))
    finally:
        sys.path.remove(folder)


_load_tensorloupe()
