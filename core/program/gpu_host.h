/* What a debugger that has a GPU, such as cuda-gdb, says about it. */
#pragma once

#include "program/program.h"

/* Returns whether it has one. Not having any is no error. */
bool gpu_host_describe(struct program *program, struct tl_gpu *gpu);

/* Fills in the GPU's thread that is selected, or fails with the debugger's own message. */
bool gpu_host_describe_kernel(struct program *program, struct tl_kernel *kernel);

/* Reads that kernel's parameters from `address` of its constant bank. Failing is no error. */
bool gpu_host_read_parameters(struct program *program, uint64_t address, void *buffer, size_t size);
