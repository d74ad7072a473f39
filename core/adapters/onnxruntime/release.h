/* Which release of ONNX Runtime made an object, and where that release keeps a tensor's members.
 * No header that ships declares them, so no table can be generated: the offsets are in the code,
 * and hold only for the releases that are listed in release.c. */
#pragma once

#include "program/program.h"

/* The members of onnxruntime::Tensor that have moved between releases. */
struct onnxruntime_layout {
  uint64_t device_at;
  uint64_t byte_offset_at;
  /* The device has a vendor, and the name of its memory is a std::string. Before that, the name was
   * a pointer to text that belonged to whoever made the OrtMemoryInfo. */
  bool has_vendor;
};

struct onnxruntime_release {
  const char *number; /* such as `1.24.2` */
  const struct onnxruntime_layout *layout;
};

/* Returns the release of the library that holds `address`. It is static. A program may have loaded
 * several, so each object is judged by its own. Returns null, and sets the request's error, if that
 * library does not state its release or states one that is not known. */
const struct onnxruntime_release *onnxruntime_release_at(struct program *program, uint64_t address);
