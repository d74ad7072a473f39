"""Names that both the debugger and Python have, and typing Python's names at GDB's prompt."""

import os
import pty
import select
import subprocess

import pytest
from debuggers import ROOT, TIMEOUT_SECONDS, Gdb
from programs import embedding

# glibc's private variables: arrays, pointers, a struct, and constants that have no address.
OF_THE_C_LIBRARY = ("result", "data", "labels", "cache", "state", "lock", "a", "one", "zero")
PROGRAM = f"""import os
globals().update(dict.fromkeys({OF_THE_C_LIBRARY}, 1))
exported = unexported = local = 'in Python'
batch = {{'input_ids': [10, 20], 'labels': None}}
os.abort()"""


@pytest.fixture(scope="module")
def embedded(request, torch, core_of):
    """Only the system's Python is sure to have a shared library."""
    command = embedding(request.config.option.other_python or torch.python)
    return command[-1], core_of("two-languages", *command, "-c", PROGRAM)


def test_the_programs_variables_hide_pythons_and_the_systems_do_not(start, embedded):
    with start() as debugger:
        debugger.open_core(*embedded)
        assert [debugger.run(f"tensor print {name}") for name in OF_THE_C_LIBRARY] == ["1"] * 9
        assert debugger.run("tensor print batch['input_ids'][one]") == "20"
        assert "of type" in debugger.error("tensor print ::labels")
        assert debugger.run("tensor print exported") == "[1, 2]"
        assert debugger.run("tensor print unexported") == "[3, 4]"
        assert "in Python" in debugger.run("tensor print __main__::exported")
        assert "in Python" in debugger.run("tensor print local")
        debugger.select("main")
        assert debugger.run("tensor print local") == "[5, 6]"
        assert debugger.run("tensor print unexported") == "[3, 4]"
        assert debugger.run("tensor print result") == "1"


def typed_into(command, keys):
    """What a terminal shows, until GDB has answered all the lines."""
    terminal, its_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
    shown = b""
    with subprocess.Popen(command, env={**os.environ, "TERM": "dumb"}, **streams) as process:
        try:
            while b"(done)" not in shown:
                assert select.select([terminal], [], [], TIMEOUT_SECONDS)[0], shown
                shown += os.read(terminal, 4096)
                if keys and shown.endswith(b"(gdb) "):
                    os.write(terminal, f"{keys}\necho \\050done)\n".encode())
                    keys = None
        finally:
            process.kill()
            os.close(terminal)
            os.close(its_end)
    return shown.decode()


def test_tab_completes_a_key_in_any_quotes(request, embedded):
    """GDB's `complete` does not show what its line editor does with quotes."""
    plugin = f"source {ROOT}/plugin/tensorloupe_gdb.py"
    command = [request.config.getoption(Gdb.name), "-nx", "-q", "-iex", "set height 0"]
    keys = ["batch['in\t]", 'batch["in\t]', "batch[in\t"]
    typed = "\n".join(f"tensor print {each}" for each in keys)
    shown = typed_into([*command, "-ex", plugin, *embedded], typed)
    assert shown.count("[10, 20]") == len(keys), shown
