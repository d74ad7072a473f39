"""late.py HOLD_LIBRARY PROGRAM: stops before it has PyTorch and after, then becomes PROGRAM."""

import importlib
import os
import signal
import sys

from holding import hold

# GDB can lose track of a program that has several threads when it execs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.kill(os.getpid(), signal.SIGTRAP)
torch = importlib.import_module("torch")
hold([torch.tensor([7, 8])], signal.SIGTRAP)
os.execv(sys.argv[2], sys.argv[2:])
