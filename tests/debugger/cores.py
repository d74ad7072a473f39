"""Damaging cores."""

import struct

PROGRAM_HEADER = struct.Struct("<IIQQQQQQ")
PT_LOAD, PT_NOTE = 1, 4


def cut_short(core, address, output):
    """Copies the core as the kernel lays it out, notes first, up to the bytes of `address`."""
    data = core.read_bytes()
    (table,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    headers = [
        list(PROGRAM_HEADER.unpack_from(data, table + i * PROGRAM_HEADER.size))
        for i in range(count)
    ]
    position, pieces, end = 64 + count * PROGRAM_HEADER.size, [], None
    for header in sorted(headers, key=lambda header: (header[0] != PT_NOTE, header[3])):
        kind, _, offset, start, _, size, _, _ = header
        if kind == PT_LOAD and start <= address < start + size:
            end = position + address - start
        pieces.append(data[offset : offset + size])
        header[2], position = position, position + size
    head = bytearray(data[:64])
    struct.pack_into("<QQ", head, 32, 64, 0)
    struct.pack_into("<HH", head, 60, 0, 0)
    whole = b"".join([head, *(PROGRAM_HEADER.pack(*header) for header in headers), *pieces])
    output.write_bytes(whole[:end])
    return output
