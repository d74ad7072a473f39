"""Writing CUDA core dumps. tests/debugger/test_cuda_gdb.py has NVIDIA's reader check them."""

import dataclasses
import struct
from typing import NamedTuple, Optional

from cubins import SECTION, Cubin

MISALIGNED_ADDRESS, ASSERT, ILLEGAL_ADDRESS = 6, 12, 14
SKIP_GLOBAL_MEMORY, SKIP_CONSTBANK_MEMORY = 2, 32
SHT_STRTAB, SHN_LORESERVE, SHN_XINDEX = 3, 0xFF00, 0xFFFF
KINDS = {
    name: 0x80000000 + number
    for name, number in {
        **{
            "managed": 1,
            "global": 2,
            "local": 3,
            "shared": 4,
            "regs": 5,
            "relfimg": 7,
            "devtbl": 9,
            "ctxtbl": 10,
        },
        **{"smtbl": 11, "gridtbl": 12, "ctatbl": 13, "wptbl": 14, "lntbl": 15, "modtbl": 16},
        **{"pred": 17, "param": 18, "uregs": 19, "upred": 20, "meta": 22},
    }.items()
}
# Each table's bytes in a row, from each release of the driver on. No driver has the last yet.
ROW_BYTES = {
    "devtbl": {400: 80, 575: 88, 999: 104},
    "ctxtbl": {400: 40, 999: 56},
    "modtbl": {400: 8, 999: 16},
    "gridtbl": {400: 104, 525: 120, 565: 136, 999: 160},
    "smtbl": {400: 8, 555: 24, 565: 40, 580: 48, 999: 56},
    "ctatbl": {400: 24, 525: 40, 565: 56, 999: 64},
    "wptbl": {400: 32, 525: 40, 570: 48, 575: 64, 590: 80, 999: 96},
    "lntbl": {400: 48, 575: 56, 999: 72},
    "meta": {565: 32, 999: 48},
}
PARAMETERS_AT = {80: 0x160, 90: 0x210, 100: 0x380}
CONTEXT, MODULE, CODE = 0x1000, 0x2000, 0x7F5B00000000
MULTIPROCESSORS, WARP_SIZE = 8, 32


class Hole(NamedTuple):
    """Zeros that take no room on the disk."""

    size: int

    def __len__(self):
        return self.size


@dataclasses.dataclass
class Launch:
    """A kernel on the GPU. One of its warps has `thread` of `block`, and another is sound."""

    kernel: str
    parameters: Optional[bytes] = b""
    exception: int = 0
    block: tuple = (0, 0, 0)
    thread: int = 0
    inside: Optional[str] = None  # the function that it has called
    is_trapped: bool = False
    is_blocking: bool = False
    has_left: Optional[str] = None  # "warp" or "grid", if that ended before the fault was noticed
    stack: bytes = b""  # each thread's local memory, where debug code copies the parameters
    shared: bytes = b""
    line: int = 0x20  # how far into its function it has got
    device: int = 0
    grid_size: tuple = (8, 4, 2)
    block_size: tuple = (128, 1, 1)


@dataclasses.dataclass
class Dump:
    thread: int  # of the host, which made the contexts and launched the kernels
    memory: dict = dataclasses.field(default_factory=dict)  # bytes or a Hole, by address
    managed: dict = dataclasses.field(default_factory=dict)
    launches: tuple = ()
    architecture: int = 90
    has_debug_information: bool = False
    driver: int = 580
    flags: int = 0
    devices: int = 1
    has_registers: bool = True  # only cuda-gdb reads them
    unused_sections: int = 0  # of registers, which belong to no thread

    def write(self, path):
        writer = _Writer(self)
        writer.add_everything()
        writer.write(path)
        return path


class _Writer:
    def __init__(self, dump):
        self.dump, self.sections, self.strings = dump, [], bytearray(b"\0")
        self.cubin = None  # of the device that is being added

    def string(self, text):
        self.strings += text.encode() + b"\0"
        return len(self.strings) - len(text) - 1

    def add(self, kind, data, parent=(0, 0), address=0, row_bytes=0):
        """`parent` is a section and a row of it. Returns the new section's number."""
        self.sections.append((f".cudbg.{kind}", KINDS[kind], data, *parent, address, row_bytes))
        return len(self.sections)

    def add_table(self, kind, parent, layout, rows):
        sizes = [size for since, size in ROW_BYTES[kind].items() if since <= self.dump.driver]
        known = ROW_BYTES[kind][max(ROW_BYTES[kind].keys() - {999})]
        padded = (struct.pack(layout, *row).ljust(known, b"\0") + b"\xee" * 32 for row in rows)
        data = b"".join(row[: sizes[-1]] for row in padded)
        return self.add(kind, data, parent, row_bytes=sizes[-1])

    def add_everything(self):
        dump = self.dump
        if dump.driver >= 565:
            row = (self.string("libcudadebugger"), dump.driver, 1, 13, 0, dump.flags, 1_790_000_000)
            self.add_table("meta", (0, 0), "<Q6I", [row])
        for kind, memory in (("global", dump.memory), ("managed", dump.managed)):
            for address, data in memory.items():
                self.add(kind, data, address=address)
        for _ in range(dump.unused_sections):
            self.add("regs", b"")
        major, minor = divmod(dump.architecture, 10)
        names = [self.string(each) for each in ("NVIDIA H100", "GH100", f"sm_{major}{minor}")]
        sizes = (MULTIPROCESSORS, 64, WARP_SIZE, 255, 8, major, minor, 16, 0, 63, 8)
        rows = [(*names, number, 1 + number, 0, *sizes) for number in range(dump.devices)]
        table = self.add_table("devtbl", (0, 0), "<3Q14I", rows)
        for number in range(dump.devices):
            self.add_device((table, number))

    def add_device(self, device):
        dump, number = self.dump, device[1]
        context, module = CONTEXT + number, MODULE + number
        row = (context, 0x7F0001000000, 0x7F0002000000, 0, number, dump.thread)
        contexts = self.add_table("ctxtbl", device, "<4Q2I", [row])
        modules = self.add_table("modtbl", (contexts, 0), "<Q", [(module + 0x800,), (module,)])
        for row in range(2 if dump.launches else 0):  # the kernels that run are the second's
            base = CODE + ((2 * number + row) << 24)
            self.cubin = Cubin(base, dump.architecture, dump.has_debug_information)
            self.add("relfimg", self.cubin.image, (modules, row))

        launches = [launch for launch in dump.launches if launch.device == number]
        grids = {7 + i: launch for i, launch in enumerate(launches) if launch.has_left != "grid"}
        rows = [self.grid_row(grid, context, module, launch) for grid, launch in grids.items()]
        table = self.add_table("gridtbl", device, "<7Q12I", rows)
        for row, launch in enumerate(grids.values()):
            if launch.parameters is not None:
                self.add("param", launch.parameters, (table, row))

        rows = [(each, 0, 0, 0, 0) for each in range(MULTIPROCESSORS)]
        for i, launch in enumerate(launches):
            if launch.exception:
                rows[1 + i] = (1 + i, 0, launch.exception, True, self.pc(launch))
        table = self.add_table("smtbl", device, "<4IQ", rows)
        for i, launch in enumerate(launches):
            if launch.has_left != "grid":
                self.add_blocks((table, 1 + i), 7 + i, launch)

    def pc(self, launch):
        return self.cubin.address_of(launch.inside or launch.kernel) + launch.line

    def grid_row(self, grid, context, module, launch):
        entry = self.cubin.address_of(launch.kernel)
        parameters_at = PARAMETERS_AT[self.dump.architecture]
        kind, origin, status, registers = 2, 0, 2, 32
        return (
            *(grid, context, entry, entry, module, 0, parameters_at, kind, origin, status),
            *(registers, *launch.grid_size, *launch.block_size),
            *(launch.is_blocking, self.dump.thread),
        )

    def add_blocks(self, multiprocessor, grid, launch):
        sound_block = tuple(size - 1 for size in launch.grid_size)
        rows = [(grid, *sound_block), *[(grid, *launch.block)] * (not launch.has_left)]
        blocks = self.add_table("ctatbl", multiprocessor, "<Q3I", rows)
        self.add_warp((blocks, 0), Launch(launch.kernel))
        if not launch.has_left:
            self.add("shared", launch.shared, (blocks, 1))
            self.add_warp((blocks, 1), launch)

    def add_warp(self, block, launch):
        """The lanes before `thread` have taken another branch, so they share none of its fate."""
        pc, (warp, first) = self.pc(launch), divmod(launch.thread, WARP_SIZE)
        valid, has_pc = 2**WARP_SIZE - 1, bool(launch.exception)
        active = valid >> first << first
        row = (pc * has_pc, block[1], valid, active, launch.is_trapped, has_pc, 0, 32)
        warps = self.add_table("wptbl", block, "<Q7I", [row])
        self.add("uregs", bytes(4 * 63), (warps, 0), row_bytes=4)
        self.add("upred", bytes(4 * 8), (warps, 0), row_bytes=4)
        rows = [
            (pc + 16, 0x30, lane, warp * WARP_SIZE + lane, 0, 0, launch.exception * (lane >= first))
            for lane in range(WARP_SIZE)
        ]
        lanes = self.add_table("lntbl", (warps, 0), "<2Q5I", rows)
        for lane in range(WARP_SIZE if self.dump.has_registers else 0):
            self.add("regs", bytes(4 * 32), (lanes, lane), row_bytes=4)
            self.add("local", launch.stack, (lanes, lane))
            self.add("pred", bytes(4 * 8), (lanes, lane), row_bytes=4)

    def write(self, path):
        kinds = [".strtab", ".shstrtab", *(f".cudbg.{kind}" for kind in KINDS)]
        names = b"\0" + b"".join(name.encode() + b"\0" for name in kinds)
        name_at = {name: names.index(name.encode() + b"\0") for name in kinds}
        self.sections.append((".strtab", SHT_STRTAB, self.strings, 0, 0, 0, 0))
        self.sections.append((".shstrtab", SHT_STRTAB, names, 0, 0, 0, 0))
        count = len(self.sections) + 1
        is_extended = count >= SHN_LORESERVE
        first = (0, 0, 0, 0, 0, count * is_extended, (count - 1) * is_extended, 0, 0, 0)
        headers = [SECTION.pack(*first)]
        with open(path, "wb") as file:
            file.seek(64)
            for name, kind, data, link, row, address, row_bytes in self.sections:
                place = (address, file.tell(), len(data))
                headers.append(
                    SECTION.pack(name_at[name], kind, 0, *place, link, row, 1, row_bytes)
                )
                if isinstance(data, Hole):
                    file.seek(data.size, 1)
                else:
                    file.write(data)
                file.write(bytes(-len(data) % 8))
            table = file.tell()
            file.write(b"".join(headers))
            file.seek(0)
            file.write(b"\x7fELF\2\1\1\x33\7".ljust(16, b"\0"))
            counts = (0, SHN_XINDEX) if is_extended else (count, count - 1)
            file.write(struct.pack("<HHIQQQI6H", 4, 190, 1, 0, 0, table, 0, 64, 0, 0, 64, *counts))
