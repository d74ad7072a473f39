#include "adapters/onnxruntime/device.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"

enum { MEMORY_NAME_AT = 96, MEMORY_NAME_LIMIT = 16, VENDOR_IN_DEVICE_AT = 4 };

/* How an OrtDevice starts. */
struct stored_device {
  uint8_t type;
  uint8_t memory_type;
  int16_t index;
};

enum { TYPE_CPU, TYPE_GPU, TYPE_FPGA, TYPE_NPU, TYPE_DIRECT_ML };
static const char *const TYPE_NAMES[] = {[TYPE_CPU] = "cpu",
                                         [TYPE_GPU] = "gpu",
                                         [TYPE_FPGA] = "fpga",
                                         [TYPE_NPU] = "npu",
                                         [TYPE_DIRECT_ML] = "dml"};

/* The numbers between these two were each one vendor's pinned memory, on a device of type CPU. */
enum { MEMORY_DEFAULT = 0, MEMORY_HOST_ACCESSIBLE = 5 };

static const struct {
  const char *name;
  uint32_t pci_vendor;
  const char *memory_name;
} GPUS[] = {
    {.name = "cuda", .pci_vendor = 0x10de, .memory_name = "Cuda"},
    {.name = "rocm", .pci_vendor = 0x1002, .memory_name = "Hip"},
};

static const char *name_gpu_by_vendor(struct program *program, uint64_t device) {
  uint64_t vendor = memory_unsigned(program, device + VENDOR_IN_DEVICE_AT, sizeof(uint32_t));
  for (size_t i = 0; i < COUNT_OF(GPUS); i++)
    if (vendor == GPUS[i].pci_vendor)
      return GPUS[i].name;
  return TYPE_NAMES[TYPE_GPU];
}

/* The text is not the tensor's own and may have been freed, so it is compared and never shown. */
static const char *name_gpu_by_memory(struct program *program, uint64_t tensor) {
  uint64_t text = memory_word(program, tensor + MEMORY_NAME_AT);
  struct attempt attempt = attempt_begin(program->request);
  const char *memory_name = memory_string(program, text, MEMORY_NAME_LIMIT);
  attempt_end(attempt, ERRORS_OF_MEMORY);
  for (size_t i = 0; i < COUNT_OF(GPUS); i++)
    if (string_equals(memory_name, GPUS[i].memory_name))
      return GPUS[i].name;
  return TYPE_NAMES[TYPE_GPU];
}

static bool makes_sense(const struct onnxruntime_layout *layout, struct stored_device device) {
  if (device.type >= COUNT_OF(TYPE_NAMES))
    return false;
  if (device.memory_type == MEMORY_DEFAULT)
    return true;
  if (layout->has_vendor)
    return device.memory_type == MEMORY_HOST_ACCESSIBLE;
  return device.type == TYPE_CPU && device.memory_type < MEMORY_HOST_ACCESSIBLE;
}

struct onnxruntime_device onnxruntime_read_device(struct program *program,
                                                  const struct onnxruntime_layout *layout,
                                                  uint64_t tensor) {
  struct request *request = program->request;
  struct stored_device device;
  memory_read(program, tensor + layout->device_at, &device, sizeof device);
  if (!makes_sense(layout, device)) {
    error_set(&request->error, ERROR_INVALID, "a device of type %d with memory of type %d",
              device.type, device.memory_type);
    return (struct onnxruntime_device){.name = "?"};
  }
  bool is_pinned = device.memory_type != MEMORY_DEFAULT;
  if (device.type == TYPE_CPU || is_pinned)
    return (struct onnxruntime_device){.name = "cpu", .is_pinned = is_pinned};

  const char *kind = TYPE_NAMES[device.type];
  if (device.type == TYPE_GPU)
    kind = layout->has_vendor ? name_gpu_by_vendor(program, tensor + layout->device_at)
                              : name_gpu_by_memory(program, tensor);
  return (struct onnxruntime_device){.name =
                                         arena_format(request->arena, "%s:%d", kind, device.index)};
}
