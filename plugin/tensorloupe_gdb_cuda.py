"""What cuda-gdb adds to GDB's answers: a GPU, and frames that are a kernel's."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator

import gdb
from tensorloupe_abi import Kernel
from tensorloupe_gdb_host import CUDA, GdbHost, text_as_bytes
from tensorloupe_host import GpuHost, LoupeError


@contextlib.contextmanager
def _on_host_thread() -> Iterator[None]:
    """In a kernel's frame, GDB knows neither the host's registers nor its mappings."""
    focus = CUDA.get_focus_physical()
    if focus is None:
        yield
        return
    level = gdb.selected_frame().level()
    gdb.selected_thread().switch()
    try:
        yield
    finally:
        CUDA.set_focus_physical(focus)
        gdb.execute(f"select-frame {level}", to_string=True)


def _triple(index: Any) -> tuple[int, int, int]:
    return index.x, index.y, index.z


def _outermost_frame() -> gdb.Frame:
    frame = gdb.newest_frame()
    while (older := frame.older()) is not None:
        frame = older
    return frame


class CudaGdbHost(GdbHost, GpuHost):
    def __init__(self) -> None:
        super().__init__()
        self._host_registers: dict[str, int] | None = None

    def _mappings(self) -> list[tuple[str, ...]]:
        with _on_host_thread():
            return super()._mappings()

    def frame(self, level: int) -> tuple[int, int, str]:
        """With a kernel selected, it gives the host's innermost frame. The core finds the rest."""
        self._host_registers = None
        if CUDA.get_focus_physical() is None:
            return super().frame(level)
        if level > 0:
            raise LoupeError("a kernel is selected")
        with _on_host_thread():
            found = super().frame(0)
            names = (each.name for each in self._frame.architecture().registers("general"))
            self._host_registers = {name: GdbHost.register(self, 0, name) for name in names}
        return found

    def register(self, level: int, name: str) -> int:
        if self._host_registers is None:
            return super().register(level, name)
        return self._host_registers[name]

    def gpu(self) -> tuple[bool, int]:
        # Until CUDA has started there is no device, and a read would give GDB's own heap.
        devices = CUDA.devices()
        connection = gdb.selected_inferior().connection
        if not devices or connection is None:
            raise LoupeError("CUDA has not started")
        is_dump = connection.type in ("core", "cudacore")
        return is_dump, sum(device.num_kernels for device in devices)

    def read_gpu(self, address: int, size: int) -> bytes:
        return bytes(CUDA.read_global_memory(address, size))

    def kernel(self) -> Kernel:
        focus = CUDA.get_focus_physical()
        if focus is None:
            raise LoupeError('no kernel is selected: see "info cuda kernels", then "cuda kernel N"')
        warp, lane = focus.warp, focus.lane
        in_kernel = _outermost_frame().pc()
        cubin = gdb.selected_inferior().progspace.objfile_for_address(in_kernel)
        return Kernel(
            device=focus.device_id,
            exception=lane.exception,
            block=_triple(warp.block_idx),
            thread=_triple(lane.thread_idx),
            active_count=len(warp.active_lanes()),
            pc=warp.errorpc or lane.pc,
            kernel_pc=in_kernel,
            cubin=(cubin.filename or "").encode() if cubin else b"",
        )

    def read_parameters(self, address: int, size: int) -> bytes:
        value = gdb.parse_and_eval(f"*(@parameter unsigned char *){address:#x}@{size}")
        return text_as_bytes(value)
