"""Starting a job of several ranks on this machine, and ending all of it."""

import contextlib
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

from debuggers import ROOT
from programs import SOURCES, wait_until
from runs import tool, tool_json, wait_until_asleep

JOB = SOURCES / "job.py"
WITH_SAFETENSORS = {"PYTHONPATH": str(ROOT / "build/safetensors"), "GLOO_SOCKET_IFNAME": "lo"}


def torchrun(torch, size):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # In Python 3.11, old releases cannot parse the defaults of -r and -t.
    line = [torch.python, "-m", "torch.distributed.run", "-r", "2", "-t", "2"]
    return [*line, f"--nproc_per_node={size}", "--master_addr=127.0.0.1", f"--master_port={port}"]


def children_of(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], stdout=subprocess.PIPE, text=True).stdout
    return [int(each) for each in listed.split()]


def family_of(pid):
    return [pid, *(each for child in children_of(pid) for each in family_of(child))]


@contextlib.contextmanager
def launched(argv, folder, **settings):
    """torchrun puts each rank in a session of its own, so they are ended one by one."""
    environment = {**os.environ, **WITH_SAFETENSORS, "TMPDIR": str(folder), **settings}
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, argv)), cwd=folder, env=environment, **options) as launcher:
        try:
            yield launcher
        finally:
            for pid in family_of(launcher.pid) if launcher.poll() is None else []:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)


def line_of(mark):
    """Where job.py has that comment, as a report gives it."""
    lines = JOB.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"# {mark}"))
    return f"job.py:{number}"


def groups_in(answer):
    return {row["name"]: row["groups"] for row in answer["differing"]}


class Job:
    def __init__(self, folder, launcher, size):
        def is_ready():
            assert launcher.poll() is None
            return len(list(folder.glob("*/ready"))) == size

        wait_until(is_ready)
        self.folder, self.launcher = folder, launcher.pid
        facts = (Path(folder, str(rank), "facts.json").read_text() for rank in range(size))
        self.pids = [json.loads(each)["pid"] for each in facts]
        for pid in self.pids:
            wait_until_asleep(pid)

    def lines(self, *command, status=0):
        return tool("pid", *self.pids, *command, status=status).stdout.splitlines()

    def json(self, *command):
        return tool_json("pid", *self.pids, *command)

    def write_reports(self, folder, *command):
        """One for each rank, as if each were on a machine of its own."""
        paths = [folder / f"{rank}.json" for rank in range(len(self.pids))]
        for pid, path in zip(self.pids, paths):
            path.write_text(tool("pid", pid, "report", *command, "--json", "--digests").stdout)
        return paths


@contextlib.contextmanager
def hung_job(launch, folder, scenario, size):
    with launched([*launch, JOB, folder, scenario], folder) as launcher:
        yield Job(folder, launcher, size)
