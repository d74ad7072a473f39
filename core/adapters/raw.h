/* The steps that adapters share to turn a pointer, sizes and strides into a descriptor. An adapter
 * calls raw_view, then raw_require_within if it knows the buffer's size, and last one of
 * raw_on_host, raw_on_device and raw_anywhere.
 *
 * Numbers that make no sense set the request's error to ERROR_INVALID. Each step is safe to call
 * after an error, so one check at the end is enough. */
#pragma once

#include "program/containers.h"
#include "tensor/item.h"

/* Returns the dtype whose elements have this C or C++ type, or null if there is none. */
const struct dtype *raw_dtype_of_type(struct program *program, const struct type *type);

/* Returns the dtype for NumPy's letter and size in bytes: `f` and 4 give float32. Returns null if
 * there is none. `arena` is only for scratch. */
const struct dtype *raw_dtype_of_letter(struct arena *arena, char letter, uint64_t size);

/* Returns a one-byte stand-in called `name`, in the request's arena, for elements that cannot be
 * decoded. The caller must give the tensor a reason, so that they are never read. */
const struct dtype *raw_dtype_unknown(struct request *request, const char *name);

/* Returns `rank` if a tensor can have so many dimensions, and otherwise sets the request's error.
 * Returns 0 after any error, so the result is always safe to index a raw_shape with. */
int raw_rank(struct request *request, int64_t rank);

struct raw_shape {
  int rank;
  int64_t sizes[RANK_LIMIT];
  int64_t strides[RANK_LIMIT]; /* unused if `order` is row-major or column-major */
  enum { STRIDES_ROW_MAJOR, STRIDES_COLUMN_MAJOR, STRIDES_IN_ELEMENTS, STRIDES_IN_BYTES } order;
};

/* Returns a dense tensor over the elements at `data` in `space`, in the request's arena, never
 * null. Sets the request's error if a size is negative or the extent overflows. It does not look at
 * the memory. */
struct tensor *raw_view(struct request *request, const struct dtype *dtype, struct space *space,
                        uint64_t data, const struct raw_shape *shape);

/* The next three say where the elements are, and return `view`. They check nothing if it is empty
 * or already has a reason. */

/* The elements are in host memory. Sets the request's error if the program could not read them. */
struct tensor *raw_on_host(struct request *request, struct tensor *view);

/* The elements are on `device`, a string that the view keeps. For "cpu" this is raw_on_host. A CUDA
 * device's are read from the program's GPU, if it has one. Otherwise the view gets a reason. */
struct tensor *raw_on_device(struct program *program, struct tensor *view, const char *device);

/* Nothing says where the elements are. They are taken to be wherever the first is: in host memory,
 * or on the program's GPU. If neither has it, the view gets the device "?" and a reason. */
struct tensor *raw_anywhere(struct program *program, struct tensor *view);

/* Whether a device of this name keeps its elements in a CUDA GPU's global or managed memory. */
bool raw_is_cuda(const char *device);

/* Moves a view that is on such a device to the space of the program's GPU, and returns null; or
 * returns the reason to show if that cannot be read. `storage` is as gpu_find_doubt takes it. */
const char *raw_move_to_gpu(struct program *program, struct tensor *view,
                            struct address_range storage);

/* Checks the view against its storage, the `size` bytes at `start`. If the elements run past the
 * end, the view gets a reason. If they begin before `start`, or a CPU tensor's storage is not in
 * host memory, sets the request's error. */
void raw_require_within(struct request *request, struct tensor *view, uint64_t start,
                        uint64_t size);

/* The same for a container; does nothing if its size is unknown. Running past the end of an array
 * member, whose size cannot change, sets the request's error too. */
void raw_require_within_span(struct request *request, struct tensor *view, const struct span *span);

/* Sets the request's error to ERROR_UNKNOWN_LAYOUT, saying that the debug information lacks the
 * members of `type`. Returns an empty item for a reader to return. */
struct item raw_fail_for_members(struct program *program, const struct type *type);

/* Reads the integer or pointer member at `path` (see type_find_member). If there is no such member,
 * fails as raw_fail_for_members does and returns 0. */
uint64_t raw_member(struct program *program, struct value value, const char *path);

/* The elements from `first` up to the address `end`. If no whole number of them lies there, sets an
 * error that calls the two pointers by these names. */
struct span raw_span_between(struct request *request, struct value first, uint64_t end,
                             const char *begin_name, const char *end_name);
