#include "render/save.h"

#include "base/numbers.h"
#include "base/output_file.h"
#include "render/json.h"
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

static void add_safetensors_header(struct text *header, const struct tensor *tensor,
                                   const struct dtype *dtype, const char *name) {
  struct result *index = result_create(header->arena);
  struct result *entry = result_add_record(index, name);
  result_add_text(entry, "dtype", safetensors_name_of(dtype));
  int64_t sizes[RANK_LIMIT] = {1};
  memcpy(sizes, tensor->sizes, (size_t)tensor->rank * sizeof *sizes);
  int rank = tensor->rank;
  if (safetensors_elements_in_one(dtype) > 1) {
    rank = MAX(rank, 1);
    sizes[rank - 1] = saturating_product(sizes[rank - 1], safetensors_elements_in_one(dtype));
  }
  result_add_integers(entry, "shape", sizes, rank);
  int64_t offsets[] = {0, saturating_product(tensor_count(tensor), dtype->size)};
  result_add_integers(entry, "data_offsets", offsets, COUNT_OF(offsets));
  text_repeat(header, '.', sizeof(uint64_t)); /* room for the length */
  json_render(index, header);
  finish_header(header, 0, sizeof(uint64_t), sizeof(uint64_t), "");
}

struct saving {
  struct output_file file;
  int element_size;
};

static bool write_block(void *context, const struct block *block, void *bytes) {
  struct saving *saving = context;
  return output_file_write(&saving->file, bytes, (size_t)(block->count * saving->element_size));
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
                 const char *path, bool replace) {
  const struct dtype *dtype = blocks_dtype(tensor);
  bool is_npy = string_has_ending(path, ".npy");
  if (!is_npy && !string_has_ending(path, ".safetensors"))
    return request_refuse(request, "%s must end in .npy or .safetensors", path);
  if (!require_dtype_in_format(request, dtype, is_npy))
    return false;
  struct text header = text_create(request->arena);
  if (is_npy)
    add_npy_header(&header, tensor, dtype);
  else
    add_safetensors_header(&header, tensor, dtype, name);
  struct saving *saving = ARENA_NEW(&request->results, struct saving, 1);
  saving->element_size = dtype->size;
  request_on_end(request, output_file_abandon, &saving->file);
  if (!output_file_open(&saving->file, &request->results, path, replace, &request->error))
    return false;
  if (output_file_require_room(&saving->file,
                               saturating_product(tensor_count(tensor), dtype->size)) &&
      output_file_write(&saving->file, header.data, header.length))
    blocks_for_each(request, tensor, "saving", write_block, saving);
  return output_file_close(&saving->file);
}
