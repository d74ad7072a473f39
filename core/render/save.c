#include "render/save.h"

#include "base/numbers.h"
#include "base/output_file.h"
#include "render/json.h"
#include "tensor/batch.h"
#include "tensor/blocks.h"
#include "tensor/safetensors_dtypes.h"

#include <string.h>

/* Fills in the little-endian length that comes before the header, once that is padded. */
static void finish_header(struct text *header, size_t length_at, size_t length_size,
                          size_t alignment, const char *ending) {
  text_repeat(header, ' ', padding_to_multiple(header->length + strlen(ending), alignment));
  text_add(header, ending);
  uint64_t length = header->length - length_at - length_size;
  memcpy(header->data + length_at, &length, length_size);
}

static void add_npy_header(struct text *header, const struct tensor *tensor,
                           const struct dtype *dtype) {
  enum { NPY_ALIGNMENT = 64 };
  static const char MAGIC[] = "\x93NUMPY\x01"; /* with its terminator, version 1.0 */
  text_add_span(header, MAGIC, sizeof MAGIC);
  text_repeat(header, '.', sizeof(uint16_t)); /* room for the length */
  char byte_order = dtype->size > 1 ? '<' : '|';
  text_format(header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': ", byte_order,
              dtype_numpy_kind(dtype), dtype->size);
  text_add_tuple(header, tensor->sizes, tensor->rank);
  text_add(header, ", }");
  finish_header(header, sizeof MAGIC, sizeof(uint16_t), NPY_ALIGNMENT, "\n");
}

static void add_entry(struct json_writer *writer, const struct tensor *tensor, int64_t offset) {
  const struct dtype *dtype = blocks_dtype(tensor);
  struct result *entry = result_create(writer->text->arena);
  result_add_text(entry, "dtype", safetensors_name_of(dtype));
  int64_t sizes[RANK_LIMIT] = {1};
  memcpy(sizes, tensor->sizes, (size_t)tensor->rank * sizeof *sizes);
  int rank = tensor->rank;
  if (safetensors_elements_in_one(dtype) > 1) {
    rank = MAX(rank, 1);
    sizes[rank - 1] = saturating_product(sizes[rank - 1], safetensors_elements_in_one(dtype));
  }
  result_add_integers(entry, "shape", sizes, rank);
  int64_t offsets[] = {offset, offset + batch_bytes_of(tensor)};
  result_add_integers(entry, "data_offsets", offsets, COUNT_OF(offsets));
  json_render_with(entry, writer);
}

static void add_safetensors_header(struct text *header, const struct keyed_tensors *keyed,
                                   const int64_t *offsets) {
  text_repeat(header, '.', sizeof(uint64_t)); /* room for the length */
  struct json_writer writer = {.text = header};
  json_open_object(&writer);
  if (keyed->metadata) {
    json_write_key(&writer, "__metadata__");
    json_render_with(keyed->metadata, &writer);
  }
  for (size_t i = 0; i < keyed->count; i++) {
    json_write_key(&writer, keyed->keys[i]);
    add_entry(&writer, keyed->tensors[i], offsets[i]);
  }
  json_close_object(&writer);
  finish_header(header, 0, sizeof(uint64_t), sizeof(uint64_t), "");
}

struct saving {
  struct output_file file;
  struct text header;
  int64_t *offsets; /* of each tensor, from the end of the header */
  int64_t data_size;
};

/* The format allows no gaps, so the widest elements go first, which leaves all of them aligned. */
static struct saving *plan(struct request *request, const struct keyed_tensors *keyed) {
  enum { WIDEST_ELEMENT = 16 };
  const int64_t size_limit = INT64_MAX / 2;
  struct saving *saving = ARENA_NEW(&request->results, struct saving, 1);
  saving->header = text_create(request->arena);
  saving->offsets = ARENA_NEW(request->arena, int64_t, keyed->count);
  for (int width = WIDEST_ELEMENT; width > 0; width--) {
    for (size_t i = 0; i < keyed->count; i++) {
      if (blocks_dtype(keyed->tensors[i])->size != width)
        continue;
      int64_t bytes = batch_bytes_of(keyed->tensors[i]);
      if (bytes > size_limit - saving->data_size) {
        error_set(&request->error, ERROR_REFUSED, "no disk has space for so many bytes");
        return NULL;
      }
      saving->offsets[i] = saving->data_size;
      saving->data_size += bytes;
    }
  }
  return saving;
}

static void write_piece(struct request *request, void *context, const struct piece *piece) {
  const struct saving *saving = context;
  uint64_t offset =
      saving->header.length + (uint64_t)(saving->offsets[piece->tensor] + piece->offset);
  output_file_write_at(&saving->file, offset, piece->bytes, piece->size, &request->error);
}

static bool write_file(struct request *request, struct saving *saving,
                       const struct keyed_tensors *keyed, struct destination destination,
                       const char *const **failures) {
  struct output_file *file = &saving->file;
  request_on_end(request, output_file_abandon, file);
  if (!output_file_open(file, &request->results, destination.path, destination.may_replace,
                        &request->error) ||
      !output_file_set_size(file, (int64_t)saving->header.length + saving->data_size) ||
      !output_file_write_at(file, 0, saving->header.data, saving->header.length, &request->error))
    return false;
  *failures = batch_read(request, &(struct batch){.work = "saving",
                                                  .tensors = keyed->tensors,
                                                  .count = keyed->count,
                                                  .threads = destination.threads,
                                                  .take = write_piece,
                                                  .context = saving});
  for (size_t i = 0; i < keyed->count; i++) {
    if ((*failures)[i]) {
      output_file_abandon(file);
      return false;
    }
  }
  return output_file_close(file);
}

bool save_tensors(struct request *request, const struct keyed_tensors *keyed,
                  struct destination destination, const char *const **failures) {
  enum { HEADER_LIMIT = 100000000 }; /* the format's own */
  struct saving *saving = plan(request, keyed);
  if (!saving)
    return false;
  add_safetensors_header(&saving->header, keyed, saving->offsets);
  if (saving->header.length > HEADER_LIMIT)
    return request_refuse(request, "its keys and plain values take over the 100 MB that "
                                   "safetensors allows for them");
  return write_file(request, saving, keyed, destination, failures);
}

static bool require_dtype_in_format(struct request *request, const struct dtype *dtype,
                                    bool is_npy) {
  bool npy_has_it = dtype_numpy_kind(dtype) != 0;
  bool safetensors_has_it = safetensors_name_of(dtype) != NULL;
  if (!npy_has_it && !safetensors_has_it)
    return request_refuse(
        request, "neither .npy nor .safetensors has %s: save its data pointer with --dtype uint8",
        dtype->name);
  if (is_npy && !npy_has_it)
    return request_refuse(request, ".npy has no %s: save it as .safetensors", dtype->name);
  if (!is_npy && !safetensors_has_it)
    return request_refuse(request, ".safetensors has no %s: save it as .npy", dtype->name);
  return true;
}

bool save_tensor(struct request *request, const struct tensor *tensor, const char *name,
                 struct destination destination) {
  const struct dtype *dtype = blocks_dtype(tensor);
  bool is_npy = string_has_ending(destination.path, ".npy");
  if (!is_npy && !string_has_ending(destination.path, ".safetensors"))
    return request_refuse(request, "%s must end in .npy or .safetensors", destination.path);
  struct keyed_tensors keyed = {.tensors = &tensor, .keys = &name, .count = 1};
  struct saving *saving =
      require_dtype_in_format(request, dtype, is_npy) ? plan(request, &keyed) : NULL;
  if (!saving)
    return false;
  if (is_npy)
    add_npy_header(&saving->header, tensor, dtype);
  else
    add_safetensors_header(&saving->header, &keyed, saving->offsets);
  const char *const *failures = NULL;
  if (write_file(request, saving, &keyed, destination, &failures))
    return true;
  return failures && *failures && request_refuse(request, "%s", *failures);
}
