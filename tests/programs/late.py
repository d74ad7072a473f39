"""late.py HOLD_LIBRARY PROGRAM: stops before it has PyTorch and after, then becomes PROGRAM."""

import importlib
import os
import signal
import sys

from holding import hold

os.kill(os.getpid(), signal.SIGTRAP)
torch = importlib.import_module("torch")
hold([torch.tensor([7, 8])], signal.SIGTRAP)
os.execv(sys.argv[2], sys.argv[2:])
