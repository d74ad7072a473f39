"""Stops in hold.cpp, where tensor N is `tensors[N]`. The library's path is the first argument."""

import ctypes
import sys


def hold(tensors, signal):
    """An integer among the tensors is taken as the handle itself."""
    handles = [getattr(tensor, "_cdata", tensor) for tensor in tensors]
    ctypes.CDLL(sys.argv[1]).enter((ctypes.c_uint64 * len(handles))(*handles), signal)
