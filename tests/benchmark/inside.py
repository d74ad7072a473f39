"""Runs inside the debugger, beside tests/debugger/server.py, whose `execute` it times."""

import ctypes
import os
import re
import statistics
import threading
import timeit
from pathlib import Path

BLOCK = 256 << 10


def median_seconds(work, repeats):
    return statistics.median(timeit.repeat(work, number=1, repeat=repeats))


def command_seconds(execute, line, repeats):
    def work():
        assert execute(line)[1] is None

    return median_seconds(work, repeats)


def only_read(source, starts, size):
    """Only fetches the bytes, from a pid or a core file, in the same blocks on as many threads."""
    libc, count = ctypes.CDLL(None), len(os.sched_getaffinity(0))
    vector, one, flags = ctypes.c_size_t * 2, ctypes.c_ulong(1), ctypes.c_ulong(0)
    file = None if isinstance(source, int) else os.open(source, os.O_RDONLY)

    def read(first):
        buffer = ctypes.create_string_buffer(BLOCK)
        local = vector(ctypes.addressof(buffer), BLOCK)
        for start in starts:
            for at in range(start + first * BLOCK, start + size, count * BLOCK):
                if file is None:
                    done = libc.process_vm_readv(source, local, one, vector(at, BLOCK), one, flags)
                else:
                    done = os.preadv(file, [buffer], at)
                assert done == BLOCK

    threads = [threading.Thread(target=read, args=[i]) for i in range(count)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    if file is not None:
        os.close(file)


def evict(path):
    """Takes a file out of the page cache, but for the pages that the debugger has mapped."""
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def race_with_reading(execute, line, source, starts, size, repeats, is_cold):
    """The median seconds of the command and of only reading, which take turns."""
    ours, reading = [], []
    for _ in range(repeats):
        if is_cold:
            evict(source)
        ours.append(command_seconds(execute, line, 1))
        if is_cold:
            evict(source)
        reading.append(median_seconds(lambda: only_read(source, starts, size), 1))
    return statistics.median(ours), statistics.median(reading)


def extra_mebibytes(execute, line):
    def kibibytes(name):
        return int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1])

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = kibibytes("VmRSS")
    execute(line)
    return (kibibytes("VmHWM") - before) / 1024
