"""Rearranging and damaging cores."""

import struct

PROGRAM_HEADER = struct.Struct("<IIQQQQQQ")
PT_LOAD, PT_NOTE = 1, 4


def program_headers(data):
    """Kind, flags, offset, address, 0, size in the file, size in memory, alignment."""
    (table,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    return [
        list(PROGRAM_HEADER.unpack_from(data, table + i * PROGRAM_HEADER.size))
        for i in range(count)
    ]


def rebuild(data, headers):
    """A core with those segments, laid out as the kernel does: notes first."""
    position, pieces = 64 + len(headers) * PROGRAM_HEADER.size, []
    for header in sorted(headers, key=lambda header: (header[0] != PT_NOTE, header[3])):
        pieces.append(data[header[2] : header[2] + header[5]])
        header[2], position = position, position + header[5]
    head = bytearray(data[:64])
    struct.pack_into("<QQ", head, 32, 64, 0)
    struct.pack_into("<HH", head, 60, 0, 0)
    return b"".join([head, *(PROGRAM_HEADER.pack(*header) for header in headers), *pieces])


def offset_of(data, address):
    return next(
        offset + address - start
        for kind, _, offset, start, _, size, _, _ in program_headers(data)
        if kind == PT_LOAD and 0 <= address - start < size
    )


def cut_short(core, address, output):
    """Copies the core up to the bytes of `address`."""
    data = core.read_bytes()
    data = rebuild(data, program_headers(data))
    output.write_bytes(data[: offset_of(data, address)])
    return output
