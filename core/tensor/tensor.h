/* The descriptor: what a tensor is and where its values lie, in terms of no framework. Adapters
 * make descriptors and lay out no text; renderers and analyses take them and know no framework.
 * A descriptor, and whatever is added to it, lives in the request's arena. Strings are not copied,
 * so they must last as long. Nothing here reads the program's memory. */
#pragma once

#include "base/request.h"
#include "memory/space.h"
#include "tensor/dtype.h"

enum {
  RANK_LIMIT = 64,   /* the most dimensions that a tensor can have */
  SIZE_UNKNOWN = -1, /* in `sizes`, for a dimension with no one known size */
  PART_LIMIT = 3,    /* the most tensors that a sparse one is made of */
};

/* Maps an index to a number: offset + the sum of index[d] * strides[d]. */
struct affine {
  int64_t offset;
  int64_t strides[RANK_LIMIT];
};

/* From an index to a number: `direct(index)`, plus `table[pick(index)]` once indexing by lists or
 * tensors has gathered elements. */
struct mapping {
  struct affine direct, pick;
  const int64_t *table; /* null if nothing has been gathered */
};

/* value = (stored - zero_point) * scale, rounded to float32. */
struct quantization {
  double scale, zero_point;
  const struct tensor *scales, *zero_points; /* if set, used instead: one value for each channel */
  struct mapping channel;                    /* from an element's index to its channel */
};

/* Components of different sizes in one buffer. Row N of each int64 table is component N's. */
struct ragged {
  const struct tensor *sizes, *strides, *offsets; /* strides and offsets count elements */
  const struct tensor *buffer;                    /* of rank 1 */
};

/* A tensor that prints as text around another. */
struct wrapper {
  const char *opening, *closing; /* with no closing, the usual suffixes and `)` follow */
  int indent;
  struct tensor *inner;
};

/* One of the dense tensors that a sparse one is made of, such as its indices. */
struct part {
  const char *label;
  struct tensor *tensor;
};

/* What ends a repr, such as `requires_grad=True`. A tensor, if any, follows the text. */
struct suffix {
  struct suffix *next;
  const char *text;
  const struct tensor *tensor;
  bool holds_for_slices; /* indexing keeps it */
};

/* A line of `tensor info` that only the adapter understands. */
struct attribute {
  struct attribute *next;
  const char *key;
  enum attribute_kind { ATTRIBUTE_FLAG, ATTRIBUTE_COUNT, ATTRIBUTE_ADDRESS, ATTRIBUTE_TEXT } kind;
  int64_t number;
  const char *text;
};

enum tensor_form {
  FORM_OPAQUE, /* only `reason` can be shown */
  FORM_DENSE,
  FORM_SPARSE,
  FORM_RAGGED,
  FORM_WRAPPER,
};

struct tensor {
  const char *reason; /* stands in for the values, such as `<on device>`; null if they are there */
  const char *note;   /* why values that can be read may not be the tensor's: see tensor/doubts.h */
  const char *problem;       /* what is damaged in it, in words; null if nothing is known to be */
  const struct dtype *dtype; /* null if this is no tensor at all: only `reason` is set */
  const char *device;
  int rank;
  int64_t sizes[RANK_LIMIT];
  bool shape_is_stale; /* `sizes` is a cache or a placeholder, and may not be its shape */
  bool is_borrowed;    /* nothing of its own keeps its memory alive */
  bool shape_only;     /* a meta tensor: it has no values and never had */
  enum tensor_form form;
  const char *kind; /* for the header, such as `sparse_coo`; null for a plain tensor */

  /* FORM_DENSE */
  struct space *space; /* where the elements are: `data` is an address in it */
  uint64_t data;
  struct mapping place;              /* from `data`, in bytes; in elements if the dtype is packed */
  int64_t storage_offset;            /* how many elements of its storage lie before `data` */
  bool all_zeros;                    /* every element is zero, and none is stored */
  bool conjugate;                    /* each value is the conjugate of what is stored */
  bool negative;                     /* each value is minus what is stored */
  bool byte_swapped;                 /* the stored byte order is not this machine's */
  struct quantization *quantization; /* null unless the stored integers stand for reals */
  const char *why_read_only;         /* null unless `tensor set` must refuse it */

  /* FORM_SPARSE: the values come last */
  struct part parts[PART_LIMIT];
  int part_count;
  int64_t stored_count;
  bool suffixes_on_new_line;
  /* What it is shown, indexed and saved as; see tensor/compressed.h. If this is null, only its
   * parts can be, as in PyTorch. */
  const struct tensor *as_dense;

  struct ragged ragged;
  struct wrapper wrapper;

  const struct family *family;           /* see adapters/family.h; null if it belongs to none */
  uint64_t object;                       /* the family's own object, or Python's; 0 for a slice */
  const struct computation *computation; /* see tensor/computation.h; null in most libraries */
  struct suffix *suffixes;
  struct attribute *attributes;
};

/* Returns a descriptor with every field zero. */
struct tensor *tensor_create(struct request *request);

/* Returns a descriptor of what is no tensor at all, with only this reason. */
struct tensor *tensor_with_reason(struct request *request, const char *reason);

/* Returns a copy whose sizes, mappings and quantization can be changed without affecting `tensor`.
 * The two share everything else that they point to, such as suffixes, attributes and gather tables.
 */
struct tensor *tensor_copy(struct request *request, const struct tensor *tensor);

/* Returns a dense, row-major CPU tensor whose first element is at `data` in `space`. `sizes` may
 * be null if `rank` is 0. */
struct tensor *tensor_over(struct request *request, const struct dtype *dtype, struct space *space,
                           uint64_t data, int rank, const int64_t *sizes);

/* If the request's error is about the program's memory or layout, forgives it, marks the result as
 * partial, and returns text to show in place of values, such as `<not in core: ...>`. Returns null,
 * and changes nothing, if there is no error or it is one that must end the request. */
const char *reason_from_error(struct request *request);

/* Returns how the end of a request would word a failure that has been forgiven: as such a reason,
 * or else by its own message. It is in the request's arena. */
const char *reason_of_failure(struct request *request, const struct error *failure);

/* Returns `tensor`. If the request has an error, the tensor first becomes FORM_OPAQUE, with the
 * reason that reason_from_error gives. It keeps its dtype and shape, unless the error says that the
 * memory is invalid or unmapped: then nothing that was read can be trusted. */
struct tensor *tensor_absorb_error(struct request *request, struct tensor *tensor);

/* Returns the tensor inside any wrappers, or `tensor` itself if it is not one. It stops at a
 * wrapper that has a reason. */
const struct tensor *tensor_unwrap(const struct tensor *tensor);

/* Returns the same, or its `as_dense` if it has one. */
const struct tensor *tensor_prefer_dense(const struct tensor *tensor);

/* Whether it, or what it wraps, only stands for a tensor while a compiler traces. */
bool tensor_is_fake(const struct tensor *tensor);

enum { INNER_TENSOR_LIMIT = 16 };

/* Fills `inner` with the tensors that it is made of or wraps, and returns how many. */
int tensor_list_inner(const struct tensor *tensor, const struct tensor **inner);

/* Returns the outermost `problem` of the tensor, those that it wraps and its parts; or null. */
const char *tensor_problem(const struct tensor *tensor);

/* Gives it a `problem`, in the request's arena, and the reason `<invalid: PROBLEM>`. Its shape and
 * parts stay. It does nothing if there is a problem already. */
void tensor_set_invalid(struct request *request, struct tensor *tensor, const char *problem);

/* Gives it the problem, and the reason, that its storage has fewer bytes than it needs. */
void tensor_set_overrun(struct request *request, struct tensor *tensor, uint64_t needed,
                        uint64_t available);

/* Returns whether every space that a dense tensor's values are read from is direct. */
bool tensor_is_direct(const struct tensor *tensor);

/* Returns whether a dense tensor's `data` is an address of the program, and so worth showing. */
bool tensor_has_address(const struct tensor *tensor);

/* Returns the outermost `why_read_only` of the tensor and those that it wraps, or null if none has
 * one. */
const char *tensor_why_read_only(const struct tensor *tensor);

/* Appends a suffix, and returns it so that the caller can set its other fields. */
struct suffix *tensor_add_suffix(struct request *request, struct tensor *tensor, const char *text);

/* Each appends an attribute. They do nothing while the request has an error, because the value may
 * then come from a failed read. */
void tensor_add_attribute(struct request *request, struct tensor *tensor, const char *key,
                          enum attribute_kind kind, int64_t number);
void tensor_add_text_attribute(struct request *request, struct tensor *tensor, const char *key,
                               const char *text);

/* Returns the first attribute with that key, or null if there is none. */
const struct attribute *tensor_attribute(const struct tensor *tensor, const char *key);

/* Returns that attribute's text, or `otherwise` if there is no such attribute or it has no text. */
const char *tensor_attribute_text(const struct tensor *tensor, const char *key,
                                  const char *otherwise);

/* Returns the number of elements, or INT64_MAX if that overflows. An unknown size counts as 1. */
int64_t tensor_count(const struct tensor *tensor);

/* Returns the kind of number that reading an element gives: the dtype's, or NUMBER_REAL if the
 * tensor is quantized. */
enum number_kind tensor_number_kind(const struct tensor *tensor);

/* Sets the strides of `place` from ones that count elements. The dtype and sizes must be set first.
 * Returns false, with the request's error set, if the tensor's extent in bytes overflows. */
bool tensor_set_strides(struct request *request, struct tensor *tensor, const int64_t *strides);

/* Resets `place` so that the elements follow one another from `data`, in row-major order. The dtype
 * and sizes must be set first. */
void tensor_set_row_major(struct tensor *tensor);

/* Returns whether a dense tensor's elements follow one another in row-major order, with no gaps. */
bool tensor_is_row_major(const struct tensor *tensor);

/* Fills `strides` with the strides in elements. Returns false if those do not describe the tensor:
 * it is not dense, it is gathered, or a stride is not a whole number of elements. */
bool tensor_element_strides(const struct tensor *tensor, int64_t *strides);

/* Returns the address of the element at `place`, which is what mapping_at gives for its index. For
 * a packed dtype, it is the address of the block that holds the element. */
uint64_t tensor_address_of(const struct tensor *tensor, int64_t place);

/* Returns the address of the element whose index is all zeros, ignoring any gather table. */
uint64_t tensor_first_address(const struct tensor *tensor);

/* Finds the bytes that the elements span, from `*start` up to but not including `*end`, relative to
 * `data`. Both are 0 for an empty tensor. Any gather table is ignored. Returns false on overflow.
 */
bool tensor_extent(const struct tensor *tensor, int64_t *start, int64_t *end);

/* Returns the number that `mapping` gives to `index`, which has `rank` entries, all in bounds. */
int64_t mapping_at(const struct mapping *mapping, const int64_t *index, int rank);
