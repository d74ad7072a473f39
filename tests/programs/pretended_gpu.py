"""Stands in for a GPU. Tensors are made on the CPU, and at the end PyTorch is told that they are on
cuda:0, at addresses that the host cannot read. What the GPU would hold goes into a file."""

import ctypes
import mmap
import os
import sys
from unittest import mock

import torch

RESERVED_BYTES, ALIGNMENT, PROT_NONE = 16 << 20, 512, 0


def parts_of(tensor):
    if tensor.layout == torch.sparse_csr:
        return [tensor.crow_indices(), tensor.col_indices(), tensor.values()]
    if tensor.is_sparse:
        return [tensor._indices(), tensor._values()]
    return [tensor]


def storage_of(tensor):
    is_new = hasattr(tensor, "untyped_storage")
    return tensor.untyped_storage() if is_new else tensor.storage().untyped()


class PretendedGpu:
    def __init__(self, folder):
        self.folder, self.library = folder, ctypes.CDLL(sys.argv[1])
        reserve = ctypes.CDLL(None).mmap
        reserve.restype = ctypes.c_uint64
        private = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
        self.base = reserve(None, RESERVED_BYTES, PROT_NONE, private, -1, 0)
        self.memory, self.addresses = bytearray(), {}

    def put(self, thing):
        return thing

    def text_of(self, tensor):
        """PyTorch names any device but the default one, and wraps its lines by that name."""
        add_suffixes = torch._tensor_str._add_suffixes

        def renaming(text, suffixes, *rest, **options):
            renamed = [each.replace("device='cpu'", "device='cuda:0'") for each in suffixes]
            return add_suffixes(text, renamed, *rest, **options)

        as_default = mock.patch.object(torch._C, "_get_default_device", lambda: "cuda")
        with as_default, mock.patch.object(torch._tensor_str, "_add_suffixes", renaming):
            return torch._tensor_str._str(tensor)

    def address_of(self, tensor):
        """Where its first element will be. Each storage is copied once."""
        storage = storage_of(tensor)
        if storage._cdata not in self.addresses:
            self.addresses[storage._cdata] = self.base + len(self.memory)
            self.memory += ctypes.string_at(storage.data_ptr(), storage.nbytes())
            self.memory += b"\xaa" * (ALIGNMENT - len(self.memory) % ALIGNMENT)
        return self.addresses[storage._cdata] + tensor.storage_offset() * tensor.element_size()

    def settle(self, tensors):
        """After this, no operator can be run on them."""
        tensors = [*tensors, *(each._base for each in tensors if each._base is not None)]
        moves = []
        for tensor in tensors:
            for part in parts_of(tensor):
                self.address_of(part)
            is_dense = tensor.layout == torch.strided
            start = self.addresses[storage_of(tensor)._cdata] if is_dense else 0
            moves.append((tensor._cdata, start))
            if not is_dense:
                moves += self.moves_of_members(tensor)
        for impl, start in moves:
            self.library.relabel(ctypes.c_uint64(impl), ctypes.c_uint64(start))
        (self.folder / "memory").write_bytes(self.memory)
        return {"base": self.base}

    def moves_of_members(self, tensor):
        """Python is given aliases of a sparse tensor's parts, and not the parts themselves."""
        members = (ctypes.c_uint64 * 3)()
        count = self.library.list_members(ctypes.c_uint64(tensor._cdata), members)
        starts = [self.addresses[storage_of(part)._cdata] for part in parts_of(tensor)]
        return list(zip(members[:count], starts))

    def fail(self, ending, table, ids, out):
        os.abort()
