/* From a pointer, sizes and strides to a descriptor. What is wrong is left as the target's error.
 */
#pragma once

#include "target/containers.h"
#include "tensor/item.h"

/* The dtype whose elements have this C++ type, or null. */
const struct dtype *raw_dtype_of_type(struct target *target, const struct type *type);
/* The same for the types that a name alone gives away. */
const struct dtype *raw_dtype_of_name(const char *name);

/* NumPy's spelling without its byte order: `f` and 4 give float32. Null if there is none. */
const struct dtype *raw_dtype_of_letter(struct arena *arena, char letter, uint64_t size);

/* Stands for elements that cannot be decoded, in a tensor that has a reason in their place. */
const struct dtype *raw_dtype_unknown(struct target *target, const char *name);

/* 0, with an error, if a tensor cannot have so many dimensions. */
int raw_rank(struct target *target, int64_t rank);

struct raw_shape {
  int rank;
  int64_t sizes[RANK_LIMIT], strides[RANK_LIMIT];
  enum { STRIDES_ROW_MAJOR, STRIDES_COLUMN_MAJOR, STRIDES_IN_ELEMENTS, STRIDES_IN_BYTES } order;
};

/* Checks the numbers, but not the memory. */
struct tensor *raw_view(struct target *target, const struct dtype *dtype, uint64_t data,
                        const struct raw_shape *shape);

/* For a view that is said to be on the host: it is invalid unless the program could read it. */
struct tensor *raw_on_host(struct target *target, struct tensor *view);

/* For one that is said to be on `device`, which may be `cpu`. */
struct tensor *raw_on_device(struct target *target, struct tensor *view, const char *device);

/* For one whose device nothing says: it is read only if the program could read it too. */
struct tensor *raw_anywhere(struct target *target, struct tensor *view);

/* Gives the view a reason if its elements are not all among the `size` bytes at `start`. */
void raw_require_within(struct target *target, struct tensor *view, uint64_t start, uint64_t size);

/* The same for a container, if its size is known. An object that outgrows its own is invalid. */
void raw_require_within_span(struct target *target, struct tensor *view, const struct span *span);

/* The reason for a type whose members the debug information lacks. */
struct item raw_lacks_members(struct target *target, const struct type *type);

/* An integer or pointer member. It is that error if there is none. */
uint64_t raw_member(struct target *target, struct value value, const char *path);
