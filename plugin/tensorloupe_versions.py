"""Whether a debugger is new enough.

The oldest debuggers must get as far as the answer. So this file, and the two that users load, keep
to the syntax that Python 2 has, and give their types in comments.
"""

import re
import sys

OLDEST = {"GDB": 12, "LLDB": 14}


def major_version(banner):
    # type: (str) -> int
    """From text such as `lldb version 18.1.3` or `Fedora Linux 12.1-2.fc36`."""
    found = re.search(r"(\d+)\.\d", banner)
    return int(found.group(1)) if found else 0


def why_too_old(debugger, banner):
    # type: (str, str) -> str
    """One line for the user, or nothing if the debugger will do."""
    if major_version(banner) < OLDEST[debugger]:
        line = "tensorloupe: it needs {0} {1} or later, and this is {0} {2}"
        return line.format(debugger, OLDEST[debugger], major_version(banner))
    if sys.version_info < (3, 8):
        line = "tensorloupe: it needs Python 3.8 or later, and this {0} has Python {1}.{2}"
        return line.format(debugger, *sys.version_info)
    return ""
