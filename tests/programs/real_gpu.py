"""A real GPU, with the same methods as tests/programs/pretended_gpu.py."""

import ctypes
import os
import signal
import sys

import torch


class RealGpu:
    def put(self, thing):
        return thing.cuda()

    def text_of(self, tensor):
        return torch._tensor_str._str(tensor)

    def address_of(self, tensor):
        return tensor.data_ptr()

    def settle(self, tensors):
        torch.cuda.synchronize()
        return {}

    def launch(self, name, *tensors):
        """A kernel of tests/programs/kernels.cu, whose cubin is the program's first argument."""
        driver, module, kernel = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
        assert driver.cuModuleLoad(ctypes.byref(module), sys.argv[1].encode()) == 0
        assert driver.cuModuleGetFunction(ctypes.byref(kernel), module, name.encode()) == 0
        pointers = [ctypes.c_uint64(tensor.data_ptr()) for tensor in tensors]
        parameters = (ctypes.c_void_p * len(pointers))(*map(ctypes.addressof, pointers))
        one_warp = (1, 1, 1, 32, 1, 1)
        driver.cuLaunchKernel(kernel, *one_warp, 0, None, parameters if tensors else None, None)

    def fail(self, ending, table, ids, out):
        if ending == "live":
            os.kill(os.getpid(), signal.SIGTRAP)
        if ending == "assert":
            torch.nn.functional.embedding(ids, table)
        elif ending == "hang":
            self.launch("spin")
            print("hanging", flush=True)
        else:
            self.launch("gather", table, ids, out)
        torch.cuda.synchronize()
