/* Telling PyTorch builds apart by their exported symbols alone, which stripping leaves. */
#pragma once

#include "layout/catalog.h"
#include "target/symbols.h"

#define TORCH_SINGLETON "_ZN3c1019UndefinedTensorImpl10_singletonE"

struct torch_fingerprint {
  struct module *c10;
  uint64_t impl_size, vtable_size;
  uint32_t interface; /* a hash of the names of the core classes' methods */
  int major, minor;   /* 0 before 2.7, whose libraries do not say */
  bool new_strings;   /* _GLIBCXX_USE_CXX11_ABI */
  uint64_t build;
};

/* Fails with ERROR_UNKNOWN_LAYOUT if the target has not loaded PyTorch as a shared library. */
bool torch_fingerprint_take(struct target *target, struct torch_fingerprint *fingerprint);

struct build_identity torch_fingerprint_identity(struct arena *arena,
                                                 const struct torch_fingerprint *fingerprint);
