"""Running the test programs on an emulated Arm machine, and reading them there and here."""

import json
import re
import shlex

from programs import build, linking
from runs import Subject, tool

PARTIAL = 3  # the status of an answer that lacks something


def without_tags(text):
    """A program's own record of an address has the tag, and tensorloupe's has none."""
    return re.sub(r'"0x\w{1,2}00(\w{12})"', lambda found: f'"{int(found[1], 16):#x}"', text)


class Installation:
    """One release of PyTorch on a machine, with a process that has imported it."""

    def __init__(self, machine, release, is_tagged):
        self.machine = machine
        self.release = tuple(int(part) for part in release.split(".")[:2])
        self.python = machine.folder / f"torch-{release}/bin/python"
        (self.package,) = self.python.parent.parent.glob("lib/*/site-packages/torch")
        self.programs = machine.checkout / "tests/programs"
        self._started = {}
        settings = ""
        if is_tagged:
            settings = f"PYTHONMALLOC=malloc LD_PRELOAD={self.library('tagging.cpp')}"
        forking = f"{settings} {self.python} {self.programs}/forking.py /tmp/programs"
        machine.run(f"mkfifo /tmp/programs; {forking} >{machine.work}/forking.log 2>&1 &")

    def library(self, name, *libraries):
        """It signs its return addresses, as Debian 13's and Fedora's packages do."""
        flags = ["-std=c++20", "-shared", "-fPIC", "-mbranch-protection=standard"]
        if name != "hold.cpp":
            flags.append("-O2")
        flags += [f"-I{self.package}/include", "-DAT_PER_OPERATOR_HEADERS"]
        flags.append(f"-D_GLIBCXX_USE_CXX11_ABI={int(self.release >= (2, 6))}")
        if libraries:
            flags += linking(self.package / "lib", *libraries)
        built = build(name, "aarch64-linux-gnu-g++", *flags)
        copy = self.machine.work / built.name
        if not copy.exists():
            copy.write_bytes(built.read_bytes())
        return copy

    def _start(self, name, script, arguments, until, **settings):
        """`FOLDER` among the arguments stands for the one that it runs in, which is returned."""
        folder = self.machine.work / name
        if name not in self._started:
            words = [folder if each == "FOLDER" else each for each in arguments]
            line = [settings, *map(str, [folder, self.programs / script, *words])]
            request = shlex.quote(json.dumps(line))
            self._started[name] = self.machine.run(
                f"mkdir {folder}; cd {folder}; echo {request} >/tmp/programs; "
                "until [ -s pid ]; do sleep 0.2; done; pid=$(cat pid); "
                f"until [ ! -d /proc/$pid ] || {until}; do sleep 0.5; done; echo $pid"
            ).strip()
        return folder

    def core_of(self, name, script, *arguments):
        folder = self._start(name, script, arguments, until="false")
        assert (folder / "core").exists(), (folder / "printed").read_text()
        return ArmCore(self.machine, folder)

    def waiting(self, name, script, *arguments):
        folder = self._start(name, script, arguments, until='[[ "$(cat printed)" = *waiting ]]')
        return ArmProcess(self.machine, folder, self._started[name])

    def hung_job(self, scenario, size):
        """Returns the ranks of tests/programs/job.py, as the words that name them."""
        folder, names = self.machine.work, [f"rank-{rank}" for rank in range(size)]
        for rank, name in enumerate(names):
            settings = {"RANK": str(rank), "WORLD_SIZE": str(size)}
            self._start(name, "job.py", [folder, scenario], until="true", **settings)
        pids = " ".join(self._started[name] for name in names)
        all_ready = f"[ $(ls {folder}/*/ready | wc -l) = {size} ]"
        self.machine.run(f"until {all_ready}; do kill -0 {pids} || exit; sleep 1; done; sleep 10")
        return pids


class ArmSubject(Subject):
    def __init__(self, machine, folder, kind, which):
        self.machine, self.folder, self.kind, self.which = machine, folder, kind, which
        facts = folder / "facts.json"
        self.facts = json.loads(without_tags(facts.read_text())) if facts.exists() else {}

    def natively(self, line):
        command = shlex.join(["build/tensorloupe", self.kind, str(self.which), line])
        return self.machine.run(f"{command} || [ $? = {PARTIAL} ]").removesuffix("\n")


class ArmProcess(ArmSubject):
    """It is read on the machine."""

    def __init__(self, machine, folder, pid):
        super().__init__(machine, folder, "pid", pid)

    def text(self, line):
        return self.natively(line)

    def json(self, line):
        return json.loads(self.natively(f"{line} --json"))


class ArmCore(ArmSubject):
    """It is read here, unless the test asks for the machine's answer."""

    def __init__(self, machine, folder):
        super().__init__(machine, folder, "core", folder / "core")

    def _arguments(self, line):
        kind, *rest = super()._arguments(line)
        return [kind, "--sysroot", self.machine.sysroot, *rest]

    def on_both(self, line):
        """Returns the JSON, which must be the same but for where the sysroot is."""
        here = tool(*self._arguments(line), "--json", status=(0, PARTIAL)).stdout
        sysroot = self.machine.sysroot
        here = json.loads(here.replace(f" --sysroot {sysroot}", "").replace(str(sysroot), ""))
        assert here == json.loads(self.natively(f"{line} --json"))
        return here
