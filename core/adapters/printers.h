/* The adapters that are written in C, and the types that each reads. */
#pragma once

#include "base/text.h"
#include "tensor/item.h"

/* When a printer is used. Each scope includes the ones before it. */
enum printer_scope {
  SCOPE_COMMANDS, /* only by the `tensor` commands: `print` stays the debugger's own */
  SCOPE_VALUES,   /* when the debugger prints a value of the type */
  SCOPE_POINTERS, /* when it prints a pointer to one */
};

struct printer {
  const char *match;   /* a glob on the type's name, without typedefs and qualifiers */
  const char *library; /* the name that switches it on and off; null for a user's description */
  /* Just one of these three is set. */
  item_reader *read;
  view_reader *read_view;
  const struct description *description;
  enum printer_scope scope;
  bool is_inherited;   /* it reads the classes that derive from the type too */
  bool is_for_modules; /* so names are sought in the variables of its type */
  /* The type's size, for stepping through an array when the debugger does not know it; or 0. */
  uint64_t size;
  bool (*accepts)(const char *name); /* narrows `match`; may be null */
  const char *pointer;               /* the member that the type's `->` follows; may be null */
};

/* Returns the built-in printer at `index`, which is static, or null past the last one. */
const struct printer *printers_built_in(size_t index);

/* Whether a pointer to `type` is as good as a bare address: the type says nothing of what is there,
 * or is one that printers_tensor_at recognises by itself. */
bool printers_is_opaque_pointee(const struct type *type);

/* Whether printers_tensor_at would find a tensor. A read that fails sets the request's error. */
bool printers_is_tensor_at(struct program *program, uint64_t address);

/* Reads the tensor at an address whose type is unknown: a PyTorch or Paddle tensor, its handle or
 * its Python object, or a NumPy array. The result is in the request's arena and is never null. If
 * there is no tensor there, it has only a `reason`: errors go through tensor_absorb_error. */
struct tensor *printers_tensor_at(struct program *program, uint64_t address);

/* Returns the module at an address whose type is unknown, or null. It sets no error. */
const struct keyed *printers_module_at(struct program *program, uint64_t address);
