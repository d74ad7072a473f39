"""A debugger that is older than the oldest supported one."""

import re
import subprocess

from debuggers import ROOT


def test_it_gets_one_line_that_names_the_minimum(old_debugger):
    if old_debugger.endswith("gdb"):
        words, needed = ["-nx", "-batch", "-x", ROOT / "plugin/tensorloupe_gdb.py"], "GDB 12"
    else:
        load = f"command script import {ROOT}/plugin/tensorloupe_lldb.py"
        words, needed = ["-x", "-b", "-Q", "-o", load], "LLDB 14"
    done = subprocess.run([old_debugger, *words], capture_output=True, text=True, check=True)
    assert re.fullmatch(
        rf"tensorloupe: it needs {needed} or later, and this is \w+ \d+\n", done.stderr
    )
