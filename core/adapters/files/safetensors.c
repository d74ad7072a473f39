/* The file is the length of a header, that header in JSON, and the tensors' bytes. */
#include "adapters/files/safetensors.h"

#include "adapters/raw.h"
#include "base/attempt.h"
#include "base/json.h"
#include "base/numbers.h"
#include "memory/file_space.h"
#include "tensor/safetensors_dtypes.h"

enum { HEADER_LIMIT = 100000000 }; /* the format's own */

struct stored_file {
  struct request *request;
  struct space *space;
  uint64_t size;
  uint64_t data_at;
};

static void release_json(void *object) {
  json_object_put(object);
}

/* Returns an object that lasts until the request ends, or null if the file has none. */
static json_object *read_header(struct stored_file *file) {
  struct request *request = file->request;
  if (file->size < sizeof(uint64_t))
    return NULL;
  uint64_t length = space_read_unsigned(file->space, request, 0, sizeof length);
  if (length > HEADER_LIMIT || length > file->size - sizeof length)
    return NULL;
  char *text = arena_alloc(request->arena, length + 1, 1);
  space_read(file->space, request, READ_OBJECT, sizeof length, text, length);
  file->data_at = sizeof length + length;
  json_object *header = json_tokener_parse(text);
  request_on_end(request, release_json, header);
  return json_object_is_type(header, json_type_object) ? header : NULL;
}

static struct array list_keys(struct arena *arena, json_object *header) {
  struct array keys = array_create(arena, sizeof(const char *));
  struct json_object_iterator end = json_object_iter_end(header);
  for (struct json_object_iterator each = json_object_iter_begin(header);
       !json_object_iter_equal(&each, &end); json_object_iter_next(&each)) {
    const char *key = json_object_iter_peek_name(&each);
    if (!string_equals(key, "__metadata__"))
      array_append(&keys, (const void *)&key, 1);
  }
  return keys;
}

/* Returns how many there are, or -1 unless the entry has a list of at most `limit` counts there. */
static int read_counts(json_object *entry, const char *key, int64_t *counts, size_t limit) {
  json_object *list = json_object_object_get(entry, key);
  if (!json_object_is_type(list, json_type_array) || json_object_array_length(list) > limit)
    return -1;
  for (size_t i = 0; i < json_object_array_length(list); i++) {
    json_object *count = json_object_array_get_idx(list, i);
    counts[i] = json_object_get_int64(count);
    if (!json_object_is_type(count, json_type_int) || counts[i] < 0)
      return -1;
  }
  return (int)json_object_array_length(list);
}

/* Makes `*tensor` from its entry in the header. Returns what is wrong, or null. */
static const char *view_entry(const struct stored_file *file, json_object *entry,
                              struct tensor **tensor) {
  static const char DAMAGED[] = "has a damaged header";
  struct request *request = file->request;
  struct raw_shape shape = {.order = STRIDES_ROW_MAJOR};
  int64_t offsets[2] = {0};
  shape.rank = read_counts(entry, "shape", shape.sizes, RANK_LIMIT);
  const char *name = json_object_get_string(json_object_object_get(entry, "dtype"));
  if (!name || shape.rank < 0 || read_counts(entry, "data_offsets", offsets, 2) != 2)
    return DAMAGED;
  const struct dtype *dtype = safetensors_dtype_named(name);
  if (!dtype)
    return arena_format(request->arena, "holds %.100s, which is not a dtype that tensorloupe knows",
                        string_printable(request->arena, name));
  if (shape.rank > 0 && shape.sizes[shape.rank - 1] % safetensors_elements_in_one(dtype) != 0)
    return "has rows that end in the middle of a byte";
  if (shape.rank > 0)
    shape.sizes[shape.rank - 1] /= safetensors_elements_in_one(dtype);
  struct attempt attempt = attempt_begin(request);
  *tensor = raw_view(request, dtype, file->space, file->data_at + (uint64_t)offsets[0], &shape);
  if (!attempt_end(attempt, ERRORS_OF_MEMORY) ||
      saturating_product(tensor_count(*tensor), dtype->size) != offsets[1] - offsets[0])
    return DAMAGED;
  return (uint64_t)offsets[1] > file->size - file->data_at ? "is cut short" : NULL;
}

/* Returns the header, or null with the request's error. */
static json_object *open_file(struct request *request, const char *path, struct stored_file *file) {
  *file = (struct stored_file){.request = request};
  file->space = file_space_open(request, path, &file->size);
  json_object *header = file->space ? read_header(file) : NULL;
  if (file->space && !header)
    error_set(&request->error, ERROR_REFUSED, "%s is not a .safetensors file, or is cut short",
              file->space->name);
  return header;
}

struct state *safetensors_open_all(struct request *request, const char *path) {
  struct stored_file file;
  json_object *header = open_file(request, path, &file);
  if (!header)
    return NULL;
  struct array keys = list_keys(request->arena, header);
  struct state *state = state_create(request);
  state_open_list(state);
  for (size_t i = 0; i < keys.count && request_ok(request); i++) {
    const char *key = ((const char **)keys.items)[i];
    struct tensor *tensor = NULL;
    const char *fault = view_entry(&file, json_object_object_get(header, key), &tensor);
    if (fault)
      error_set(&request->error, ERROR_REFUSED, "%s %s, at %.200s", file.space->name, fault,
                string_printable(request->arena, key));
    else
      state_add_tensor(state, key, (struct shard){.local = tensor});
  }
  state_close_list(state);
  return request_ok(request) ? state : NULL;
}

struct tensor *safetensors_open(struct request *request, const char *path,
                                struct key_choice choice) {
  struct stored_file file;
  json_object *header = open_file(request, path, &file);
  if (!header)
    return NULL;
  const char *name = file.space->name;
  struct array keys = list_keys(request->arena, header);
  int64_t chosen = keys_choose(request, name, &keys, choice);
  if (chosen < 0)
    return NULL;
  struct tensor *tensor = NULL;
  const char *fault = view_entry(
      &file, json_object_object_get(header, ((const char **)keys.items)[chosen]), &tensor);
  if (fault)
    error_set(&request->error, ERROR_REFUSED, "%s %s", name, fault);
  return request_ok(request) ? tensor : NULL;
}
