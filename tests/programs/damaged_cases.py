"""Real tensors, then broken. Words are found by their values, so no layout is assumed."""

import ctypes
import mmap
import sys
from pathlib import Path

import torch
from case import Case, keep, ramp

INVALID = r"<invalid: [^\n]+>"
SUBCLASS_WORDS = 28


def overwrite(address, old, new, occurrence=0):
    words = (ctypes.c_int64 * SUBCLASS_WORDS).from_address(address)
    words[[i for i, word in enumerate(words) if word == old][occurrence]] = new


def damaged():
    def broken(old, new, shape=(37, 41), occurrence=0):
        tensor = keep(ramp(*shape))
        overwrite(tensor._cdata, old, new, occurrence)
        return tensor

    def shrunk():
        tensor = ramp(10)[2:]
        storage = (
            tensor.untyped_storage()
            if hasattr(tensor, "untyped_storage")
            else tensor.storage().untyped()
        )
        storage.resize_(12)
        return tensor

    def cycle():
        inner = keep(ramp(2))
        wrapper = keep(torch._to_functional_tensor(inner))
        overwrite(wrapper._cdata, inner._cdata, wrapper._cdata)
        return wrapper

    def absurd_nnz():
        values = keep(torch.ones(1).expand(10**12))
        tensor = keep(torch.eye(3).to_sparse())
        indices = keep(torch.zeros(2, 3, dtype=torch.int64))
        words = (ctypes.c_int64 * SUBCLASS_WORDS).from_address(tensor._cdata)
        first = next(
            i for i in range(20, SUBCLASS_WORDS) if words[i : i + 2] == [2, 0]
        )  # its two ranks
        words[first + 2], words[first + 3] = indices._cdata, values._cdata
        return tensor

    def bad_index(layout):
        tensor = torch.eye(3).to_sparse() if layout == "coo" else torch.eye(3).to_sparse_csr()
        (tensor._indices() if layout == "coo" else tensor.col_indices()).numpy().flat[-1] = 99
        return tensor

    def bad_component():
        tensor = torch.nested.nested_tensor([ramp(2), ramp(3)])
        tensor._nested_tensor_size().numpy()[1] = 4000
        return tensor

    return {
        "null": Case(lambda: 0, says="<invalid: a null pointer>"),
        "wild": Case(lambda: 0x123456789000, says=INVALID),
        "text": Case(
            lambda: ctypes.addressof(keep(ctypes.create_string_buffer(b"hello" * 99))), says=INVALID
        ),
        "a storage": Case(
            lambda: keep(ramp(2).storage())._cdata,
            says=r"<invalid: .*StorageImpl, not a c10::TensorImpl>",
        ),
        "size overwritten": Case(lambda: broken(37, 38), says=INVALID),
        "size negative": Case(lambda: broken(37, -37), says=INVALID),
        "stride overwritten": Case(lambda: broken(41, 0, occurrence=1), says=INVALID),
        "rank overwritten": Case(
            lambda: broken(2, 10**9), says=r"<invalid: rank 1000000000 is over the limit of 64>"
        ),
        "storage shrunk": Case(
            shrunk, says=r"float32\[8\] cpu .*\n<storage too small: needs 40 bytes, has 12>"
        ),
        "cycle of wrappers": Case(cycle, says=r"<invalid: its wrappers form a cycle.*>"),
        "absurd nnz": Case(
            absurd_nnz, says=r"float32\[3, 3\] cpu .*\n<invalid: .*nnz of 1000000000000>"
        ),
        "coo index out of range": Case(
            lambda: bad_index("coo"), says=r".*\n<invalid: its indices hold 99, at \[1, 2\], .*>"
        ),
        "csr index out of range": Case(
            lambda: bad_index("csr"), says=r".*\n<invalid: its col_indices hold 99, at \[2\], .*>"
        ),
        "component too long": Case(
            bad_component,
            says=r"(?s).*<invalid: component 1 lies outside its buffer>",
            since=(2, 0),
        ),
    }


def undumped():
    """Sound in the process, and missing from its core."""

    def advised():
        pages = keep(mmap.mmap(-1, 4 * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE))
        tensor = torch.frombuffer(pages, dtype=torch.float32).fill_(5)
        pages.madvise(mmap.MADV_DONTDUMP, 2 * mmap.PAGESIZE, 2 * mmap.PAGESIZE)
        return tensor

    def mapped():
        path = Path(sys.argv[2], "weights.bin")
        if not path.exists():
            path.write_bytes(torch.full((4096,), 3.0).numpy().tobytes())
        return torch.from_file(str(path), shared=False, size=4096)

    return {
        "half left out": advised,
        "the half kept": lambda: advised()[:1500],
        "mapped file": mapped,
    }
