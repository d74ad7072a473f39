"""A real GDB or LLDB with the plugin loaded, driven one command at a time."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TIMEOUT_SECONDS = int(os.environ.get("TENSORLOUPE_TEST_TIMEOUT", "180"))


class CommandError(Exception):
    """The debugger reported an error."""


def is_lldb_14(executable):
    return "lldb version 14." in subprocess.check_output([executable, "--version"], text=True)


class Debugger:
    def __init__(self, executable, root=ROOT, env=None, settings=()):
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in __exit__)
        self.process = subprocess.Popen(
            self.command_line(executable),
            env={**os.environ, **(env or {}), "TEST_PIPES": f"{requests} {replies}"},
            pass_fds=(requests, replies),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )
        os.close(requests)
        os.close(replies)
        for setting in settings:
            self.run(setting)
        if root:
            self.load_plugin(root)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._requests)  # the server returns, and the debugger ends what it started
        try:
            self.process.wait(TIMEOUT_SECONDS / 6)
        finally:
            self.process.kill()
            os.close(self._replies)
            log = self.log()
            self._log.close()
        assert not re.search("Traceback|Python Exception", log), log

    def log(self):
        """What the debugger and the program have written apart from replies."""
        return os.pread(self._log.fileno(), 1 << 24, 0).decode(errors="replace")

    def _ask(self, request):
        os.write(self._requests, json.dumps(request).encode() + b"\n")
        reply = b""
        while not reply.endswith(b"\n"):
            ready = select.select([self._replies], [], [], TIMEOUT_SECONDS)[0]
            block = os.read(self._replies, 1 << 20) if ready else b""
            assert block, f"no reply to {request}: {self.log()[-3000:]}"
            reply += block
        return json.loads(reply)

    def python(self, expression):
        return self._ask({"python": expression})[0]

    def run(self, line):
        output, error = self._ask({"line": line})
        if error is not None:
            raise CommandError(error.strip().removeprefix("error: "))
        return output.rstrip("\n")

    def json(self, line):
        def reject(constant):
            raise AssertionError(f"{constant} is not JSON")

        return json.loads(self.run(f"{line} --json"), parse_constant=reject)

    def error(self, line):
        """The message of a command that must fail."""
        try:
            output = self.run(line)
        except CommandError as error:
            assert "\n" not in str(error)
            return str(error)
        raise AssertionError(f"{line} succeeded: {output}")

    def replay(self, session):
        """Runs a session from the docs. Addresses may differ."""
        for command, *lines in (step.splitlines() for step in session.split("(gdb) ")[1:]):
            verb, _, rest = command.partition(" ")
            shown = self.alone(rest) if verb == "print" else self.run(command)
            expected = "\n".join(lines).removeprefix("$1 = ")
            assert re.sub("0x\\w+", "", shown) == re.sub("0x\\w+", "", expected)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)

    def select(self, function):
        frames = re.findall(rf"#(\d+):? .*?[ `](?:::)?{function}\b", self.run("bt"))
        self.run(f"{self.select_frame} {frames[0]}")


class Gdb(Debugger):
    name = "gdb"
    select_frame = "frame"

    @staticmethod
    def caching_symbols_in(folder):
        """GDB's cache holds only DWARF, and its time goes into demangling exported names."""
        return []

    @staticmethod
    def output_of(executable, *commands):
        """Of a debugger that runs just those, without the plugin, and may crash."""
        line = [executable, "-nx", "-batch", *(f"--ex={command}" for command in commands)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            ["sh", "-c", 'ulimit -c 0; "$@"', "sh", *line], text=True, **pipes
        ).stdout

    def command_line(self, executable):
        return [executable, "-nx", "-batch", "-ex", f"source {HERE}/server.py"]

    def load_plugin(self, root=ROOT):
        return self.run(f"source {root}/plugin/tensorloupe_gdb.py")

    def load_program(self, argv):
        self.run(f"file {argv[0]}")
        self.run(f"set args {' '.join(map(str, argv[1:]))}")

    def launch(self, argv):
        self.load_program(argv)
        self.run("run")

    def open_core(self, program, core):
        self.run(f"file {program}")
        self.run(f"core-file {core}")

    def attach(self, pid):
        self.run(f"attach {pid}")

    def connect(self, program, port):
        self.run("set sysroot /")
        self.run(f"file {program}")
        self.run(f"target remote 127.0.0.1:{port}")

    def poke(self, address, word):
        self.run(f"set *(unsigned long *){address:#x} = {word:#x}")

    def resume(self):
        self.run("continue")

    def alone(self, expression):
        """What the debugger's own print shows."""
        return re.sub(r"^\$\d+ = ", "", self.run(f"print {expression}"))

    def inline(self, expression):
        """What it shows of the value as part of something else."""
        return self.run(f"output {expression}")

    def complete(self, line):
        return [found.split()[-1] for found in self.run(f"complete {line}").splitlines()]

    def pid(self):
        return self.python("gdb.selected_inferior().pid")


class Lldb(Debugger):
    name = "lldb"
    select_frame = "frame select"

    @staticmethod
    def caching_symbols_in(folder):
        """Settings that spare all but the first LLDB from indexing PyTorch's symbols."""
        return [
            f"settings set symbols.lldb-index-cache-path {folder}",
            "settings set symbols.enable-lldb-index-cache true",
        ]

    def command_line(self, executable):
        script = f"script exec(open({str(HERE / 'server.py')!r}).read())"
        return [executable, "-x", "-b", "-o", script]

    def version(self):
        return int(re.search(r"version (\d+)", self.run("version"))[1])

    def load_plugin(self, root=ROOT):
        return self.run(f"command script import '{root}/plugin/tensorloupe_lldb.py'")

    def load_program(self, argv):
        self.run(f"target create {argv[0]}")
        if argv[1:]:
            self.run(f"settings set -- target.run-args {' '.join(map(str, argv[1:]))}")

    def launch(self, argv):
        self.load_program(argv)
        self.run("process launch")

    def open_core(self, program, core):
        # LLDB 21 can deadlock while it loads a core's libraries in parallel. LLDB 19 never does so.
        with contextlib.suppress(CommandError):
            self.run("settings set target.parallel-module-load false")
        self.run(f"target create {program} --core {core}")

    def attach(self, pid):
        self.run(f"process attach --pid {pid}")

    def connect(self, program, port):
        self.run(f"target create {program}")
        self.run(f"gdb-remote 127.0.0.1:{port}")

    def poke(self, address, word):
        self.run(f"memory write --size 8 {address:#x} {word:#x}")

    def resume(self):
        self.run("process continue")

    def alone(self, expression):
        shown = self.run(f"frame variable {expression}")
        return re.sub(r"^\(.*?\) \S+ = ", "", shown)

    def inline(self, expression):
        self.run("tensor config full off")
        try:
            return self.alone(expression)
        finally:
            self.run("tensor config full on")

    def complete(self, line):
        matches = "(found := lldb.SBStringList())"
        interpreter = "lldb.debugger.GetCommandInterpreter()"
        call = f"{interpreter}.HandleCompletion({line!r}, {len(line)}, 0, -1, {matches})"
        return sorted(self.python(f"({call}, list(found)[1:])[1]"))

    def pid(self):
        return self.python("lldb.debugger.GetSelectedTarget().GetProcess().GetProcessID()")


def without_address(text):
    """Drops what a debugger puts before a reference or pointer."""
    return re.sub(r"^(\(.*?\) )?(@?0x\w+:? )?", "", text)
