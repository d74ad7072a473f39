#include "program/gpu_host.h"

#include "base/host.h"
#include "base/text.h"

bool gpu_host_describe(struct program *program, struct tl_gpu *gpu) {
  struct tl_call call;
  return HOST_CALL(&program->host, &program->request->error, &call, describe_gpu, gpu);
}

bool gpu_host_describe_kernel(struct program *program, struct tl_kernel *kernel) {
  struct request *request = program->request;
  struct tl_call call;
  if (!HOST_CALL(&program->host, &request->error, &call, describe_kernel, kernel))
    return request_refuse(request, "%s", string_printable(request->arena, call.message));
  kernel->cubin[sizeof kernel->cubin - 1] = '\0';
  return true;
}

bool gpu_host_read_parameters(struct program *program, uint64_t address, void *buffer,
                              size_t size) {
  struct tl_call call;
  return HOST_CALL(&program->host, &program->request->error, &call, read_parameters, address,
                   buffer, size);
}
