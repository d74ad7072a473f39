"""Real GPU code, from NVIDIA's compiler, which needs no GPU."""

import ctypes
import functools
import struct

from debuggers import ROOT
from programs import SOURCES

SECTION = struct.Struct("<IIQQQQIIQQ")  # as Elf64_Shdr
SYMBOL = struct.Struct("<IBBHQQ")  # as Elf64_Sym
RELOCATION = struct.Struct("<QIIq")  # as Elf64_Rela, with its type and symbol apart
SHT_SYMTAB, SHT_RELA, SHF_EXECINSTR, STT_FUNC, R_CUDA_64 = 2, 4, 4, 2, 2


@functools.cache
def compile_kernels(*options):
    (path,) = ROOT.glob("build/nvrtc/nvidia/*/lib/libnvrtc.so.[0-9]*")
    nvrtc, program, size = ctypes.CDLL(str(path)), ctypes.c_void_p(), ctypes.c_size_t()
    source = (SOURCES / "kernels.cu").read_bytes()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernels.cu", 0, 0, 0) == 0
    words = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    assert nvrtc.nvrtcCompileProgram(program, len(options), words) == 0
    assert nvrtc.nvrtcGetCUBINSize(program, ctypes.byref(size)) == 0
    image = ctypes.create_string_buffer(size.value)
    assert nvrtc.nvrtcGetCUBIN(program, image) == 0
    return image.raw


class Cubin:
    """tests/programs/kernels.cu as the driver leaves it, with its code at `base`."""

    def __init__(self, base, architecture, debug):
        self.image = bytearray(compile_kernels(f"-arch=sm_{architecture}", *["-G"] * debug))
        self.functions = {}
        table, count = struct.unpack_from("<Q12xH", self.image, 40)
        self._sections = [
            list(SECTION.unpack_from(self.image, table + i * SECTION.size)) for i in range(count)
        ]
        for i, section in enumerate(self._sections):
            if section[2] & SHF_EXECINSTR:
                section[3] = base + section[4]
                SECTION.pack_into(self.image, table + i * SECTION.size, *section)
        self._relocate_debug_information(self._place_symbols())

    def _place_symbols(self):
        symbols = next(section for section in self._sections if section[1] == SHT_SYMTAB)
        names, addresses = self._sections[symbols[6]][4], []
        for at in range(symbols[4], symbols[4] + symbols[5], SYMBOL.size):
            name, kind, other, section, value, size = SYMBOL.unpack_from(self.image, at)
            addresses.append(value + self._sections[section][3])
            SYMBOL.pack_into(self.image, at, name, kind, other, section, addresses[-1], size)
            if kind & 15 == STT_FUNC:
                end = self.image.index(0, names + name)
                self.functions[self.image[names + name : end].decode()] = addresses[-1]
        return addresses

    def _relocate_debug_information(self, addresses):
        for _, kind, _, _, start, size, _, target, _, _ in self._sections:
            for at in range(start, start + size, RELOCATION.size) if kind == SHT_RELA else ():
                offset, how, symbol, addend = RELOCATION.unpack_from(self.image, at)
                if how == R_CUDA_64:
                    place = self._sections[target][4] + offset
                    struct.pack_into("<Q", self.image, place, addresses[symbol] + addend)

    def address_of(self, name):
        """Of the one function that has this in its mangled name."""
        (address,) = {
            at for mangled, at in self.functions.items() if name in mangled.split("$")[-1]
        }
        return address
