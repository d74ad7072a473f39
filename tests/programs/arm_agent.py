"""The other end of tests/debugger/emulator.py, inside the emulated machine.

`serve WORK` is its first process, and runs what it is sent. `compile WORDS...` stands in for g++.
"""

import base64
import fcntl
import glob
import json
import os
import resource
import subprocess
import sys
import tempfile

COMMANDS, COMPILER = 1, 2
SETTING_UP = """
mount -t proc proc /proc; mount -t sysfs sysfs /sys
mkdir -p /dev/shm /dev/pts; mount -t tmpfs shm /dev/shm; mount -t devpts pts /dev/pts
ip link set lo up; echo localhost > /proc/sys/kernel/hostname
"""


def open_port(number):
    (path,) = glob.glob(f"/dev/vport*p{number}")
    descriptor = os.open(path, os.O_RDWR)
    return open(descriptor), open(descriptor, "w", closefd=False)


def run_script(script, folder):
    """Not with pipes, which a process that it leaves running would keep open."""
    with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile("w+") as err:
        line = ["bash", "-c", script]
        status = subprocess.call(line, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        os.sync()
        out.seek(0)
        err.seek(0)
        return {"status": status, "stdout": out.read(), "stderr": err.read()}


def serve(work):
    path = f"{work}/bin:/usr/bin:/bin:/usr/sbin:/sbin"
    os.environ.update(PATH=path, HOME="/tmp", SHELL="/bin/sh", LANG="C.UTF-8")
    subprocess.run(["sh", "-ec", SETTING_UP], check=True)
    resource.setrlimit(resource.RLIMIT_CORE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    requests, replies = open_port(COMMANDS)
    for line in requests:
        print(json.dumps(run_script(**json.loads(line))), file=replies, flush=True)


def compile_outside(words):
    """The outside cannot see what is in /tmp, so those files go through the port."""
    sources, output = {}, None
    for place, word in enumerate(words):
        if place > 0 and words[place - 1] == "-o":
            output, words[place] = word, "output"
        elif word.startswith("/tmp/") and word.endswith(".cpp"):
            words[place] = os.path.basename(word)
            with open(word) as source:
                sources[words[place]] = source.read()
    with open("/tmp/compiler.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        replies, requests = open_port(COMPILER)
        print(json.dumps({"words": words, "sources": sources}), file=requests, flush=True)
        reply = json.loads(replies.readline())
        replies.close()
    if reply["output"]:
        with open(output, "wb") as file:
            file.write(base64.b64decode(reply["output"]))
        os.chmod(output, 0o755)
    sys.stdout.write(reply["stdout"])
    sys.stderr.write(reply["stderr"])
    return reply["status"]


if sys.argv[1] == "serve":
    serve(sys.argv[2])
else:
    sys.exit(compile_outside(sys.argv[2:]))
