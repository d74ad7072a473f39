"""forking.py PIPE: imports PyTorch once, which takes an emulator a minute, for many programs.

Each line of PIPE is a JSON list: variables for the environment, a folder to run in, a script, and
its arguments. The process's id goes into the file `pid` there, and its output into `printed`.
"""

import json
import os
import signal
import sys
import types

import torch

torch.optim.SGD([torch.ones(1)], lr=1).step()  # which imports PyTorch's compiler
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
endless_input, _ = os.pipe()
with open(os.open(sys.argv[1], os.O_RDWR)) as requests:
    request = requests.readline()
    while os.fork() != 0:
        request = requests.readline()

signal.signal(signal.SIGCHLD, signal.SIG_DFL)
settings, folder, *sys.argv = json.loads(request)
os.environ.update(settings)
os.chdir(folder)
os.dup2(endless_input, 0)
os.dup2(os.open("printed", os.O_WRONLY | os.O_CREAT), 1)
os.dup2(1, 2)
with open("pid", "w") as file:
    print(os.getpid(), file=file)
sys.modules["forking"], sys.modules["__main__"] = (
    sys.modules["__main__"],
    types.ModuleType("__main__"),
)
with open(sys.argv[0]) as file:
    exec(compile(file.read(), sys.argv[0], "exec"), vars(sys.modules["__main__"]))
