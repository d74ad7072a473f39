"""Debuggers driven as IDEs drive them. Each shows variables as {name: Variable}."""

import json
import re
import subprocess
import threading
from typing import NamedTuple

from debuggers import TIMEOUT_SECONDS


class Variable(NamedTuple):
    text: str
    handle: object  # false if it does not expand


class Ide:
    def __init__(self, *line):
        self.process = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._watchdog = threading.Timer(TIMEOUT_SECONDS, self.process.kill)
        self._watchdog.start()
        self.log = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._watchdog.cancel()
        self.process.kill()  # the kernel or lldb-server then ends the program
        self.process.communicate()
        assert not re.search("Traceback|Python Exception", self.log), self.log

    def pid(self):
        return int(re.search(r'(?:pid="|"systemProcessId": ?)(\d+)', self.log)[1])

    def send(self, data):
        self.process.stdin.write(data.encode())
        self.process.stdin.flush()

    def read_line(self):
        line = self.process.stdout.readline().decode(errors="replace")
        assert line, self.log[-3000:]
        self.log += line
        return line


class Mi(Ide):
    """GDB/MI, as VS Code's C++ extension and CLion use it."""

    def __init__(self, gdb, setup_commands):
        super().__init__(gdb, "-nx", "-i=mi")
        for command in setup_commands:
            self.ask(command)

    def ask(self, command, until="^"):
        """The fields of each record in the reply."""
        self.send(f"{command}\n")
        while not (line := self.read_line()).startswith((until, "^error")):
            pass
        assert not line.startswith("^error"), line
        records = re.split(r'\{(?=name=")', line)
        return [dict(re.findall(r'([\w-]+)="((?:[^"\\]|\\.)*)"', record)) for record in records]

    def launch(self, program, source, lines):
        self.ask(f"-file-exec-and-symbols {program}")
        for line in lines:
            self.ask(f"-break-insert {source}:{line}")
        self.ask("-exec-run", "*stopped")

    def resume(self):
        self.ask("-exec-continue", "*stopped")

    @staticmethod
    def _variable(record):
        return Variable(
            record["value"], record["name"] if record.get("has_more", "1") == "1" else None
        )

    def variables(self):
        names = [record["name"] for record in self.ask("-stack-list-variables --all-values")[1:]]
        return {name: self._variable(self.ask(f"-var-create - * {name}")[0]) for name in names}

    def expand(self, variable):
        records = self.ask(f'-var-list-children --all-values "{variable.handle}"')[1:]
        return {record["exp"]: Variable(record["value"], record["name"]) for record in records}

    def console(self, line):
        start = len(self.log)
        self.ask(f'-interpreter-exec console "{line}"')
        return "".join(map(json.loads, re.findall(r'^~(".*")', self.log[start:], re.M)))


class Dap(Ide):
    """The Debug Adapter Protocol, of `gdb -i dap` and `lldb-dap`."""

    def __init__(self, line, **launch_settings):
        super().__init__(*line)
        self._settings, self._count, self._events = launch_settings, 0, []

    def _receive(self):
        length = int(self.read_line().split(":")[1])
        self.read_line()
        body = self.process.stdout.read(length).decode()
        self.log += body
        message = json.loads(body)
        assert message.get("success", True), message
        self._events += [message] * (message["type"] == "event")
        return message

    def _post(self, command, **arguments):
        self._count += 1
        body = json.dumps(
            {"seq": self._count, "type": "request", "command": command, "arguments": arguments}
        )
        self.send(f"Content-Length: {len(body)}\r\n\r\n{body}")

    def ask(self, command, **arguments):
        self._post(command, **arguments)
        while (message := self._receive()).get("request_seq") != self._count:
            pass
        return message.get("body")

    def _await(self, event):
        while not (found := [each for each in self._events if each["event"] == event]):
            self._receive()
        self._events.remove(found[0])
        return found[0].get("body")

    def _await_stop(self):
        self._thread = self._await("stopped")["threadId"]
        self._frame = self.ask("stackTrace", threadId=self._thread)["stackFrames"][0]["id"]

    def launch(self, program, source, lines):
        self.ask("initialize", adapterID="test", linesStartAt1=True, pathFormat="path")
        self._post("launch", program=str(program), **self._settings)
        self._await("initialized")
        self.ask(
            "setBreakpoints",
            source={"path": str(source)},
            breakpoints=[{"line": line} for line in lines],
        )
        self.ask("configurationDone")
        self._await_stop()

    def resume(self):
        self.ask("continue", threadId=self._thread)
        self._await_stop()

    def variables(self):
        scopes = self.ask("scopes", frameId=self._frame)["scopes"]
        return self.expand(
            Variable(
                "", next(each["variablesReference"] for each in scopes if each["name"] == "Locals")
            )
        )

    def expand(self, variable):
        if not variable.handle:
            return {}
        found = self.ask("variables", variablesReference=variable.handle)["variables"]
        # LLDB 14 puts a space before a summary.
        return {
            each["name"]: Variable(each["value"].lstrip(" "), each["variablesReference"])
            for each in found
        }

    def console(self, line):
        line = "`" * ("initCommands" in self._settings) + line
        return self.ask("evaluate", expression=line, frameId=self._frame, context="repl")["result"]
