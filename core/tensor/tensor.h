/* The descriptor. Adapters end here and know no output; renderers and analyses start here and
 * know no framework. Descriptors live in the request's arena. */
#pragma once

#include "target/target.h"
#include "tensor/dtype.h"

enum { RANK_LIMIT = 64, SIZE_UNKNOWN = -1, PART_LIMIT = 3 };

/* offset + the sum of index[d] * strides[d]. */
struct affine {
  int64_t offset, strides[RANK_LIMIT];
};

/* From an index to a number: `direct(index)`, plus `table[pick(index)]` once indexing by lists or
 * tensors has gathered elements. */
struct mapping {
  struct affine direct, pick;
  const int64_t *table;
};

/* value = (stored - zero_point) * scale, rounded to float32. */
struct quantization {
  double scale, zero_point;
  const struct tensor *scales, *zero_points; /* instead, one for each channel */
  struct mapping channel;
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

struct part {
  const char *label;
  struct tensor *tensor;
};

/* What ends a repr, such as `requires_grad=True`. A tensor, if any, follows the text. */
struct suffix {
  struct suffix *next;
  const char *text;
  const struct tensor *tensor;
  bool holds_for_slices;
};

/* A line of `tensor info` that only the adapter understands. */
struct fact {
  struct fact *next;
  const char *key;
  enum fact_kind { FACT_FLAG, FACT_COUNT, FACT_ADDRESS, FACT_TEXT } kind;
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
  const struct dtype *dtype; /* null if this is no tensor at all: only `reason` is set */
  const char *device;
  int rank;
  int64_t sizes[RANK_LIMIT];
  bool shape_is_stale; /* `sizes` is a cache that may be out of date */
  bool shape_only;     /* a meta tensor: it has no values and never had */
  enum tensor_form form;
  const char *kind; /* for the header, such as `sparse_coo`; null for a plain tensor */

  /* FORM_DENSE */
  uint64_t data;
  struct mapping place;   /* from `data`, in bytes; in elements if the dtype is packed */
  int64_t storage_offset; /* how many elements of its storage lie before `data` */
  bool all_zeros, conjugate, negative, byte_swapped;
  struct quantization *quantization;
  const char *why_read_only;

  /* FORM_SPARSE: the values come last */
  struct part parts[PART_LIMIT];
  int part_count;
  int64_t stored_count;
  bool suffixes_on_new_line;

  struct ragged ragged;
  struct wrapper wrapper;

  const char *framework; /* set only where PyTorch's repr is the natural style */
  uint64_t object;       /* the framework's own object; 0 for a slice */
  struct suffix *suffixes;
  struct fact *facts;
};

struct tensor *tensor_create(struct target *target);
/* The copy's sizes and mappings can be changed freely. */
struct tensor *tensor_copy(struct target *target, const struct tensor *tensor);

/* A row-major tensor over host memory. */
struct tensor *tensor_over(struct target *target, const struct dtype *dtype, uint64_t data,
                           int rank, const int64_t *sizes);

/* Turns an error that is about the target's memory into a reason, and clears it. Null if there
 * is no error, or one that must end the request. */
const char *reason_from_error(struct target *target);

/* Gives `tensor` the pending error as its reason. An invalid one keeps nothing else. */
struct tensor *tensor_absorb_error(struct target *target, struct tensor *tensor);

/* The innermost tensor of any wrappers. */
const struct tensor *tensor_unwrap(const struct tensor *tensor);

/* Null unless it, or a tensor inside it, has a `why_read_only`. */
const char *tensor_why_read_only(const struct tensor *tensor);

struct suffix *tensor_add_suffix(struct target *target, struct tensor *tensor, const char *text);
void tensor_add_fact(struct target *target, struct tensor *tensor, const char *key,
                     enum fact_kind kind, int64_t number);
void tensor_add_text_fact(struct target *target, struct tensor *tensor, const char *key,
                          const char *text);

/* Null if it has no such fact. */
const struct fact *tensor_fact(const struct tensor *tensor, const char *key);
const char *tensor_fact_text(const struct tensor *tensor, const char *key, const char *otherwise);

/* Saturates at INT64_MAX. Unknown sizes count as 1. */
int64_t tensor_count(const struct tensor *tensor);

/* What its elements are once decoded: quantized ones become real. */
enum number_kind tensor_number_kind(const struct tensor *tensor);

/* Sets `place` from strides that count elements, and fails if they overflow. */
bool tensor_set_strides(struct target *target, struct tensor *tensor, const int64_t *strides);
void tensor_set_row_major(struct tensor *tensor);
bool tensor_is_row_major(const struct tensor *tensor);

/* Whether it has strides, and they are whole numbers of elements. */
bool tensor_element_strides(const struct tensor *tensor, int64_t *strides);
/* Of the element, or its block, that `place` maps an index to. */
uint64_t tensor_address_of(const struct tensor *tensor, int64_t place);
uint64_t tensor_first_address(const struct tensor *tensor);

/* The bytes that its elements span, relative to `data`; 0 and 0 if it is empty. Gathered
 * elements are not counted. False on overflow. */
bool tensor_extent(const struct tensor *tensor, int64_t *start, int64_t *end);

int64_t mapping_at(const struct mapping *mapping, const int64_t *index, int rank);
