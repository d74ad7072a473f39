"""An Arm machine under QEMU, made by scripts/arm_machine.py, that runs commands for a test.

It sees that script's folder at the same path as we do, and has no network.
"""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

TIMEOUT_SECONDS = 3600
REMOTE_PORT = "/dev/vport*p3"
SHARING = "trans=virtio,version=9p2000.L,cache=loose,msize=512000"


class Machine:
    def __init__(self, folder, page_kib=4):
        self.folder = folder
        self.root = folder / "root"
        self.checkout = folder / "checkout"
        self.page_kib = page_kib
        self.work = Path(tempfile.mkdtemp(prefix="work-", dir=folder))
        self._commands, self._compiler = Port(self.work / "commands"), Port(self.work / "compiler")
        self._remote = Port(self.work / "remote")
        self.sysroot = self._make_sysroot()
        self._install_compiler()
        self.process = subprocess.Popen(self._command_line(), stdin=subprocess.DEVNULL)
        threading.Thread(target=self._compile_for_guest, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.work)

    def _make_sysroot(self):
        """A folder that has the machine's files at their whole paths."""
        sysroot = self.work / "sysroot"
        (sysroot / self.folder.relative_to("/")).parent.mkdir(parents=True)
        (sysroot / self.folder.relative_to("/")).symlink_to(self.folder)
        for name in ("bin", "lib", "usr"):
            (sysroot / name).symlink_to(self.root / name)
        return sysroot

    def _install_compiler(self):
        """The machine's g++ only asks ours, which is many times as fast."""
        agent = self.checkout / "tests/programs/arm_agent.py"
        (self.work / "bin").mkdir()
        (self.work / "bin/g++").write_text(f'#!/bin/sh\nexec python3 -S {agent} compile "$@"\n')
        (self.work / "bin/g++").chmod(0o755)
        (self.work / "bin/c++").symlink_to("g++")

    def _command_line(self):
        start = (
            f"mount -t tmpfs tmp /tmp; mkdir -p {self.folder}; "
            f"mount -t 9p -o {SHARING} folder {self.folder}; "
            f"exec python3 {self.checkout}/tests/programs/arm_agent.py serve {self.work}"
        )
        options = f"console=ttyAMA0 rw root=root rootfstype=9p rootflags={SHARING}"
        line = ["qemu-system-aarch64", "-nodefaults", "-display", "none", "-no-reboot"]
        # Arm's own algorithm for signing pointers would take most of the emulator's time.
        line += ["-machine", "virt", "-cpu", "max,pauth-impdef=on,sve-max-vq=1"]
        line += ["-smp", "2", "-m", "6G", "-serial", f"file:{self.work}/console"]
        line += ["-kernel", self.folder / f"kernel-{self.page_kib}"]
        line += ["-append", f'{options} panic=-1 init=/bin/sh -- -c "{start}"']
        for name, path in (("root", self.root), ("folder", self.folder)):
            line += ["-fsdev", f"local,id={name},path={path},security_model=none"]
            line += ["-device", f"virtio-9p-device,fsdev={name},mount_tag={name}"]
        line += ["-device", "virtio-serial-device"]
        for number, port in enumerate((self._commands, self._compiler, self._remote), 1):
            line += ["-chardev", f"pipe,id=port{number},path={port.path}"]
            line += ["-device", f"virtserialport,chardev=port{number},nr={number}"]
        return line

    def _receive(self, port):
        """None once the machine has ended."""
        for _ in range(TIMEOUT_SECONDS):
            if port.has_message(seconds=1):
                return port.receive()
            if self.process.poll() is not None:
                break
        return None

    def _compile_for_guest(self):
        while request := self._receive(self._compiler):
            with tempfile.TemporaryDirectory() as scratch:
                for name, text in request["sources"].items():
                    Path(scratch, name).write_text(text)
                words = [word.replace("-I/usr/", "-I=/usr/") for word in request["words"]]
                line = ["aarch64-linux-gnu-g++", f"--sysroot={self.root}", *words]
                done = subprocess.run(line, cwd=scratch, capture_output=True, text=True)
                made = Path(scratch, "output")
                content = base64.b64encode(made.read_bytes()).decode() if made.exists() else None
            reply = {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr}
            self._compiler.send({**reply, "output": content})

    def relay(self):
        """A line of shell whose input and output are those of REMOTE_PORT inside."""
        return f"cat {self._remote.path}.out & cat >{self._remote.path}.in"

    def run(self, script, status=0):
        """Runs a line of shell in the checkout, and returns what it has printed."""
        self._commands.send({"script": str(script), "folder": str(self.checkout)})
        reply = self._receive(self._commands)
        assert reply, (self.work / "console").read_text()[-3000:]
        assert status in (None, reply["status"]), reply["stdout"][-20000:] + reply["stderr"]
        return reply["stdout"]


class Port:
    """A serial port of the machine's, which carries a line of JSON at a time."""

    def __init__(self, path):
        self.path = path
        for suffix in (".in", ".out"):
            os.mkfifo(f"{path}{suffix}")
        self._to = open(os.open(f"{path}.in", os.O_RDWR), "w")  # noqa: SIM115
        self._from = open(os.open(f"{path}.out", os.O_RDWR))  # noqa: SIM115

    def send(self, message):
        print(json.dumps(message), file=self._to, flush=True)

    def has_message(self, seconds):
        return bool(select.select([self._from], [], [], seconds)[0])

    def receive(self):
        return json.loads(self._from.readline())
