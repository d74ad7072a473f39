/* The adapters that are written in C, and the types that each reads. */
#pragma once

#include "base/text.h"
#include "tensor/item.h"

enum printer_scope {
  SCOPE_COMMANDS, /* `print` stays the debugger's own */
  SCOPE_VALUES,
  SCOPE_POINTERS, /* values, and pointers to them */
};

struct printer {
  const char *match; /* a glob on the type's name, without typedefs and qualifiers */
  const char *library;
  item_reader *read;
  enum printer_scope scope;
  uint64_t size; /* for when the debugger does not know it; 0 if there are no arrays of it */
  bool (*accepts)(const char *name); /* narrows `match`; may be null */
};

/* Null past the last. */
const struct printer *printers_built_in(size_t index);

/* The tensor that a bare address stands for, whatever holds it. An error if there is none. */
struct tensor *printers_tensor_at(struct target *target, uint64_t address);

/* `tensor.grad`. */
struct item printers_gradient(struct target *target, const struct tensor *tensor);
