#include "adapters/torch/plain.h"

#include "adapters/torch/autograd.h"
#include "adapters/torch/impl.h"
#include "adapters/torch/keys.h"
#include "base/attempt.h"
#include "python/object.h"

#include <string.h>

enum { SORT_LIMIT = 64, OBJECT_BYTES_LIMIT = 512 };

/* What the full reader's verdict depends on, apart from numbers and autograd. */
struct traits {
  uint64_t impl_class, storage_class, counter_class;
  uint64_t keys, dtype, device, storage_device;
};

struct sort {
  struct traits traits;
  const struct dtype *dtype; /* null if its tensors are not plain */
  const char *device;
};

/* The fields that are read of each object. */
static const enum torch_field OF_IMPL[] = {
    F_REFCOUNT,      F_IMPL_STORAGE,      F_IMPL_VERSION,       F_IMPL_AUTOGRAD, F_IMPL_EXTRA,
    F_IMPL_RANK,     F_IMPL_INLINE_DIMS,  F_IMPL_DIMS,          F_IMPL_OFFSET,   F_IMPL_NUMEL,
    F_IMPL_DTYPE,    F_IMPL_KEYS,         F_IMPL_HAS_DEVICE,    F_IMPL_DEVICE,   F_IMPL_CONTIGUOUS,
    F_IMPL_SYMBOLIC, F_IMPL_SHAPE_POLICY, F_IMPL_CUSTOM_DEVICE, F_IMPL_PYTHON};
static const enum torch_field OF_STORAGE[] = {F_REFCOUNT, F_STORAGE_DATA, F_STORAGE_BYTES,
                                              F_STORAGE_DEVICE};
static const enum torch_field OF_COUNTER[] = {F_REFCOUNT, F_VERSION_NUMBER};

struct plain_reader {
  struct space *memory;
  const struct layout_field *fields; /* null if the layout lacks any */
  size_t impl_bytes, storage_bytes, counter_bytes;
  size_t inline_rank;
  struct sort sorts[SORT_LIMIT];
  size_t sort_count;
  uint64_t python_class;
};

/* Returns how much of an object holds them all, or 0 if the layout lacks any. */
static size_t bytes_holding(const struct layout_field *fields, const enum torch_field *wanted,
                            size_t count) {
  size_t bytes = 0;
  for (size_t i = 0; i < count; i++) {
    struct layout_field field = fields[wanted[i]];
    if (field.bit_size == 0)
      return 0;
    bytes = MAX(bytes, ((size_t)field.bit_offset + field.bit_size + 7) / 8);
  }
  return bytes + sizeof(uint64_t) <= OBJECT_BYTES_LIMIT ? bytes : 0;
}

static struct plain_reader *reader_of(struct program *program) {
  static const char MEMO_KEY;
  void **memo = program_request_memo(program, &MEMO_KEY);
  if (*memo)
    return *memo;
  struct plain_reader *reader = *memo =
      ARENA_NEW(&program->request->results, struct plain_reader, 1);
  const struct layout *layout = build_of(program, &torch_framework)->layout;
  if (!layout)
    return reader;
  reader->memory = program->memory;
  reader->impl_bytes = bytes_holding(layout->fields, OF_IMPL, COUNT_OF(OF_IMPL));
  reader->storage_bytes = bytes_holding(layout->fields, OF_STORAGE, COUNT_OF(OF_STORAGE));
  reader->counter_bytes = bytes_holding(layout->fields, OF_COUNTER, COUNT_OF(OF_COUNTER));
  if (reader->impl_bytes == 0 || reader->storage_bytes == 0 || reader->counter_bytes == 0)
    return reader;
  reader->inline_rank = torch_inline_dims_bytes(program) / sizeof(int64_t);
  if (reader->inline_rank <= RANK_LIMIT)
    reader->fields = layout->fields;
  return reader;
}

/* Copies of one tensor's objects. */
struct copies {
  const struct layout_field *fields;
  unsigned char impl[OBJECT_BYTES_LIMIT], storage[OBJECT_BYTES_LIMIT];
  unsigned char counter[OBJECT_BYTES_LIMIT];
  struct traits traits;
};

static uint64_t of_impl(const struct copies *copies, enum torch_field field) {
  return layout_field_extract(copies->fields[field], copies->impl);
}

static uint64_t of_storage(const struct copies *copies, enum torch_field field) {
  return layout_field_extract(copies->fields[field], copies->storage);
}

static uint64_t class_of(const unsigned char *object) {
  uint64_t vtable;
  memcpy(&vtable, object, sizeof vtable);
  return vtable;
}

static bool has_usual_fields(const struct plain_reader *reader, const struct copies *copies) {
  return torch_counts_are_live(of_impl(copies, F_REFCOUNT)) &&
         of_impl(copies, F_IMPL_HAS_DEVICE) == 1 && of_impl(copies, F_IMPL_STORAGE) &&
         of_impl(copies, F_IMPL_RANK) <= reader->inline_rank && !of_impl(copies, F_IMPL_EXTRA) &&
         !of_impl(copies, F_IMPL_SYMBOLIC) && !of_impl(copies, F_IMPL_SHAPE_POLICY) &&
         !of_impl(copies, F_IMPL_CUSTOM_DEVICE);
}

static bool copy_object(const struct plain_reader *reader, struct request *request,
                        uint64_t address, unsigned char *copy, size_t bytes) {
  memset(copy + bytes, 0, sizeof(uint64_t));
  return space_read(reader->memory, request, READ_OBJECT, address, copy, bytes);
}

/* Each of these two returns false unless what it copies is live and usual. */
static bool copy_impl(const struct plain_reader *reader, struct request *request, uint64_t impl,
                      struct copies *copies) {
  copies->fields = reader->fields;
  return reader->fields && copy_object(reader, request, impl, copies->impl, reader->impl_bytes) &&
         has_usual_fields(reader, copies);
}

static bool copy_parts(const struct plain_reader *reader, struct request *request,
                       struct copies *copies) {
  uint64_t counter = of_impl(copies, F_IMPL_VERSION);
  if (!copy_object(reader, request, of_impl(copies, F_IMPL_STORAGE), copies->storage,
                   reader->storage_bytes) ||
      (counter && !copy_object(reader, request, counter, copies->counter, reader->counter_bytes)))
    return false;
  copies->traits = (struct traits){.impl_class = class_of(copies->impl),
                                   .storage_class = class_of(copies->storage),
                                   .counter_class = counter ? class_of(copies->counter) : 0,
                                   .keys = of_impl(copies, F_IMPL_KEYS),
                                   .dtype = of_impl(copies, F_IMPL_DTYPE),
                                   .device = of_impl(copies, F_IMPL_DEVICE),
                                   .storage_device = of_storage(copies, F_STORAGE_DEVICE)};
  if (counter &&
      (!copies->traits.counter_class ||
       !torch_counts_are_live(layout_field_extract(reader->fields[F_REFCOUNT], copies->counter))))
    return false;
  return torch_counts_are_live(of_storage(copies, F_REFCOUNT)) &&
         of_storage(copies, F_STORAGE_DATA);
}

/* A tensor that fails here says nothing about the others of its sort, so none is made. */
static const struct sort *add_sort(struct program *program, struct plain_reader *reader,
                                   uint64_t impl, const struct traits *traits) {
  struct storage_facts storage = {0};
  const struct tensor *tensor = torch_family.read(program, impl);
  torch_family.read_storage(program, impl, &storage);
  if (!request_ok(program->request) || tensor_problem(tensor) || tensor_count(tensor) == 0)
    return NULL;
  struct sort *sort = &reader->sorts[reader->sort_count++];
  sort->traits = *traits;
  if (tensor->form == FORM_DENSE && !tensor->kind &&
      string_equals(class_name(rtti_class_of(program, impl)), "c10::TensorImpl") &&
      !torch_keys_have(program, traits->keys, "Python")) {
    sort->dtype = tensor->dtype;
    sort->device = arena_format(&program->request->results, "%s", tensor->device);
  }
  return sort;
}

static const struct sort *find_sort(const struct plain_reader *reader,
                                    const struct traits *traits) {
  for (const struct sort *sort = reader->sorts; sort < reader->sorts + reader->sort_count; sort++)
    if (sort->traits.keys == traits->keys && memcmp(&sort->traits, traits, sizeof *traits) == 0)
      return sort;
  return NULL;
}

static bool has_sound_numbers(const struct plain_reader *reader, struct request *request,
                              const struct copies *copies, const struct dtype *dtype) {
  /* Clearing all of a descriptor would take longer than the rest. */
  struct tensor room;
  struct tensor *shape = &room;
  shape->place.direct.offset = 0;
  shape->place.table = NULL;
  const unsigned char *dims = copies->impl + reader->fields[F_IMPL_INLINE_DIMS].bit_offset / 8;
  int64_t strides[RANK_LIMIT];
  shape->dtype = dtype;
  shape->rank = (int)of_impl(copies, F_IMPL_RANK);
  for (size_t d = 0; d < (size_t)shape->rank; d++) {
    memcpy(&shape->sizes[d], dims + d * sizeof(int64_t), sizeof(int64_t));
    memcpy(&strides[d], dims + (reader->inline_rank + d) * sizeof(int64_t), sizeof(int64_t));
    if (shape->sizes[d] < 0 || strides[d] < 0)
      return false;
  }
  int64_t offset = (int64_t)of_impl(copies, F_IMPL_OFFSET);
  int64_t start;
  int64_t end;
  return offset >= 0 && tensor_set_strides(request, shape, strides) &&
         tensor_count(shape) == (int64_t)of_impl(copies, F_IMPL_NUMEL) &&
         (!of_impl(copies, F_IMPL_CONTIGUOUS) || tensor_is_row_major(shape)) &&
         tensor_extent(shape, &start, &end) && checked_add_product(&end, offset, dtype->size) &&
         end <= (int64_t)of_storage(copies, F_STORAGE_BYTES);
}

/* Damage here sets the request's error, as it would for the full reader. */
static bool has_sound_autograd(struct program *program, uint64_t impl) {
  struct torch_history history = torch_history_of(program, impl);
  if (history.node)
    torch_node_name(program, history.node);
  return !torch_tangent_of(program, impl).impl;
}

static bool finish(const struct plain_reader *reader, struct request *request,
                   const struct copies *copies, const struct sort *sort,
                   struct plain_tensor *plain) {
  if (!sort || !sort->dtype || !has_sound_numbers(reader, request, copies, sort->dtype))
    return false;
  *plain = (struct plain_tensor){
      .dtype = sort->dtype,
      .device = sort->device,
      .count = (int64_t)of_impl(copies, F_IMPL_NUMEL),
      .storage = {.object = of_impl(copies, F_IMPL_STORAGE),
                  .start = space_untag(reader->memory, of_storage(copies, F_STORAGE_DATA)),
                  .bytes = of_storage(copies, F_STORAGE_BYTES)}};
  return true;
}

static bool try_plain(struct program *program, uint64_t impl, struct plain_tensor *plain) {
  struct request *request = program->request;
  struct plain_reader *reader = reader_of(program);
  struct copies copies;
  if (!copy_impl(reader, request, impl, &copies) || !copy_parts(reader, request, &copies))
    return false;
  const struct sort *sort = find_sort(reader, &copies.traits);
  if (!sort && reader->sort_count < SORT_LIMIT)
    sort = add_sort(program, reader, impl, &copies.traits);
  return finish(reader, request, &copies, sort, plain) &&
         (!of_impl(&copies, F_IMPL_AUTOGRAD) || has_sound_autograd(program, impl));
}

bool torch_read_plain(struct program *program, uint64_t impl, struct plain_tensor *plain) {
  struct attempt attempt = attempt_begin(program->request);
  bool is_plain = try_plain(program, impl, plain);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_plain;
}

static bool try_bare(const struct plain_reader *reader, struct request *request, uint64_t impl,
                     struct plain_tensor *plain, uint64_t *python_object) {
  struct copies copies;
  if (!copy_impl(reader, request, impl, &copies) || of_impl(&copies, F_IMPL_AUTOGRAD))
    return false;
  *python_object = of_impl(&copies, F_IMPL_PYTHON) & ~TORCH_TAG_BITS;
  if (*python_object &&
      !python_object_has_type(reader->memory, request, *python_object, reader->python_class))
    return false;
  return copy_parts(reader, request, &copies) &&
         finish(reader, request, &copies, find_sort(reader, &copies.traits), plain);
}

static bool read_bare(const void *reader, struct request *request, uint64_t impl,
                      struct plain_tensor *plain, uint64_t *python_object) {
  struct attempt attempt = attempt_begin(request);
  bool is_bare = try_bare(reader, request, impl, plain, python_object);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_bare;
}

struct bare_reader torch_bare_reader_of(struct program *program, uint64_t python_class) {
  struct plain_reader *reader = reader_of(program);
  reader->python_class = python_class;
  return (struct bare_reader){.read = read_bare, .context = reader};
}
