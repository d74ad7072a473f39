/* Typed objects of the program. Most are in its memory. One from a register, or one that was worked
 * out, is in a buffer of ours, so a value's own bytes must be read from its space. Any pointer that
 * is read from them leads into the program's memory. */
#pragma once

#include "program/types.h"

struct value {
  struct type *type;
  struct space *space;
  uint64_t address;
  uint32_t bit_size; /* 0 unless it is the copy of a bit field */
};

/* The object of that type at an address of the program. */
struct value value_in_program(struct program *program, struct type *type, uint64_t address);

/* The same with no type, for a reader that knows the layout by itself. */
struct value value_untyped(struct program *program, uint64_t address);

/* The object of that type, `offset` bytes on from `value` in the same space. */
struct value value_beside(struct value value, struct type *type, uint64_t offset);

/* A value that holds a copy of `size` bytes. */
struct value value_from_bytes(struct program *program, struct type *type, const void *bytes,
                              size_t size);

/* A value as it comes through the C interface. */
struct value value_from_host(struct program *program, const struct tl_value *value);

/* Has the debugger look up a name or a `$` result. If it cannot, its message is the error. */
bool value_look_up(struct program *program, const char *name, struct value *value);

/* The little-endian integer in its first `size` bytes, and in its first 8. 0 if the read fails. */
uint64_t value_unsigned(struct program *program, struct value value, size_t size);
uint64_t value_word(struct program *program, struct value value);

/* Whether it is an integer, a bool or an enum, of a known size. */
bool value_is_integer(struct value value);

/* Reads one of those, or a pointer. 0 if the read fails. */
int64_t value_integer(struct program *program, struct value value);

/* Finds a member as type_find_member does, and follows it if it is a reference. Returns false, and
 * sets no error, if there is none. */
bool value_member(struct program *program, struct value value, const char *path,
                  struct value *member);

/* What a pointer or a reference refers to. */
struct value value_target(struct program *program, struct value pointer);

/* For an object that is known by where it lives, such as a c10::TensorImpl. Returns its address in
 * the program, or sets an error if `value` is only a copy of it. */
uint64_t value_require_address(struct program *program, struct value value);
