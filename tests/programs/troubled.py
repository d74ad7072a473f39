"""troubled.py FOLDER: makes tensors that are damaged or in doubt, then reads beyond a storage."""

import ctypes
import json
import mmap
import os
import sys
import warnings
from pathlib import Path

import numpy
import torch
from case import RELEASE, keep
from damaged_cases import overwrite

warnings.simplefilter("ignore")
torch.set_num_threads(1)
folder = Path(sys.argv[1])
NNZ = 6000
CPU, META, PRIVATE_USE = 0, 14, 20  # their numbers in c10::DeviceType


def storage_of(tensor):
    return tensor.untyped_storage() if RELEASE >= (2, 0) else tensor.storage().untyped()


def sparse_with_bad_index():
    tensor = torch.sparse_coo_tensor(
        torch.stack([torch.arange(NNZ), torch.arange(NNZ) % 50]), torch.ones(NNZ), (NNZ, 50)
    )
    tensor._indices().numpy()[1, NNZ // 2] = 9_000_000_000
    return tensor


def rows_that_go_back():
    tensor = torch.eye(5).to_sparse_csr()
    tensor.crow_indices().numpy()[3] = 1
    return tensor


def resized(shape, size):
    tensor = torch.ones(shape)
    storage_of(tensor).resize_(size)
    return tensor


def overwritten(old, new):
    tensor = torch.ones(37, 41)
    overwrite(tensor._cdata, tensor.storage()._cdata if old == "storage" else old, new)
    return tensor


def with_unreadable_pages():
    path = folder / "checkpoint.bin"
    path.write_bytes(bytes(4 << 20))
    tensor = torch.from_file(str(path), shared=False, size=1 << 20).fill_(8)
    os.truncate(path, 2 << 20)
    return tensor


def unchanged_file():
    path = folder / "shard.bin"
    numpy.full(4096, numpy.nan, "float32").tofile(path)
    return torch.from_file(str(path), shared=False, size=4096)


def overrunning():
    """Its storage is cut to one page, and what follows that is forbidden."""
    pages = keep(mmap.mmap(-1, 100 * 4096, flags=mmap.MAP_PRIVATE))
    tensor = torch.frombuffer(pages, dtype=torch.float32).view(100, 1024).data
    overwrite(storage_of(tensor)._cdata, len(pages), 4096)
    ctypes.CDLL(None).mprotect(ctypes.c_void_p(tensor.data_ptr() + 4096), len(pages) - 4096, 0)
    return tensor


def on_private_device():
    """A device is stored as its type and its index, which is -1 for these two."""
    tensors = torch.ones(3), torch.ones(3, device="meta")
    on_cpu, on_meta = ((ctypes.c_char * 208).from_address(each._cdata) for each in tensors)
    both = bytes([CPU, 0xFF, META, 0xFF])
    at = next(i for i in range(len(on_cpu)) if on_cpu[i : i + 2] + on_meta[i : i + 2] == both)
    on_cpu[at : at + 2] = bytes([PRIVATE_USE, 0])
    return tensors[0]


class Dispatching(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, operator, types, arguments=(), keywords=None):
        return {"size": (5, 3), "sym_size": (5, 3), "dim": 2}[operator.__name__.split(".")[0]]


def wrapper(**options):
    return torch.Tensor._make_wrapper_subclass(Dispatching, (0,), dtype=torch.float32, **options)


named = {
    "bad index": sparse_with_bad_index(),
    "rows go back": rows_that_go_back(),
    "overrun": overrunning(),
    "released": resized((300, 100), 0),
    "size overwritten": overwritten(37, 38),
    "size negative": overwritten(37, -37),
    "storage overwritten": overwritten("storage", 0x1234560),
    "lost pages": with_unreadable_pages(),
    "unchanged file": unchanged_file(),
    "shared zeros": torch.zeros(1 << 16).share_memory_(),
    "dispatching": torch.Tensor._make_subclass(Dispatching, torch.ones(2)),
    "own sizes": wrapper(dispatch_sizes_strides_policy="sizes"),
    "own device": wrapper(dispatch_device=True),
}
if RELEASE >= (2, 0):
    torch._C._rename_privateuse1_backend("npu")
    named["on npu"] = on_private_device()
    assert str(named["on npu"].device) == "npu:0"
larger = [torch.ones(1 << 12) for _ in range(25)]
masked = numpy.ma.masked_invalid([1.0, numpy.nan])
facts = {
    "named": {name: hex(tensor._cdata) for name, tensor in named.items()},
    "masked": hex(id(masked)),
    "overrun": named["overrun"].data_ptr(),
}
(folder / "facts.json").write_text(json.dumps(facts))
copy = ctypes.create_string_buffer(4096)
ctypes.memmove(copy, facts["overrun"] + 70 * 4096, len(copy))
