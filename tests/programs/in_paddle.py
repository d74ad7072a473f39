"""in_paddle.py LIBRARY FILE: runs paddle.cpp as an extension, since Python sets up Paddle."""

import ctypes
import sys

import paddle

paddle.disable_signal_handler()  # it passes the signal on to any thread
library = ctypes.CDLL(sys.argv[1])
tensor = paddle.to_tensor([[1.5, 2.5]])
ctypes.c_uint64.in_dll(library, "from_python").value = id(tensor)
library.main(2, (ctypes.c_char_p * 2)(b"", sys.argv[2].encode()))
