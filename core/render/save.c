#include "render/save.h"

#include "base/json.h"
#include "base/numbers.h"
#include "base/output_file.h"
#include "tensor/blocks.h"

#include <string.h>

static const char *safetensors_name(const struct dtype *dtype) {
  static const char *const NAMES[][2] = {{"bool", "BOOL"},
                                         {"uint8", "U8"},
                                         {"int8", "I8"},
                                         {"uint16", "U16"},
                                         {"int16", "I16"},
                                         {"uint32", "U32"},
                                         {"int32", "I32"},
                                         {"uint64", "U64"},
                                         {"int64", "I64"},
                                         {"float16", "F16"},
                                         {"bfloat16", "BF16"},
                                         {"float32", "F32"},
                                         {"float64", "F64"},
                                         {"complex64", "C64"},
                                         {"float8_e5m2", "F8_E5M2"},
                                         {"float8_e4m3fn", "F8_E4M3"},
                                         {"float8_e8m0fnu", "F8_E8M0"},
                                         {"float8_e4m3fnuz", "F8_E4M3FNUZ"},
                                         {"float8_e5m2fnuz", "F8_E5M2FNUZ"}};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (string_equals(dtype->name, NAMES[i][0]))
      return NAMES[i][1];
  return NULL;
}

/* Fills in the little-endian length that comes before the header, once that is padded. */
static void finish_header(struct text *header, size_t length_at, size_t length_size,
                          size_t alignment, const char *ending) {
  text_repeat(header, ' ', -(header->length + strlen(ending)) % alignment);
  text_add(header, ending);
  uint64_t length = header->length - length_at - length_size;
  memcpy(header->data + length_at, &length, length_size);
}

static void add_npy_header(struct text *header, const struct tensor *tensor,
                           const struct dtype *dtype) {
  static const char MAGIC[] = "\x93NUMPY\x01"; /* with its terminator, version 1.0 */
  text_add_span(header, MAGIC, sizeof MAGIC);
  text_format(header, "..{'descr': '%c%c%d', 'fortran_order': False, 'shape': ",
              dtype->size > 1 ? '<' : '|', dtype_numpy_kind(dtype), dtype->size);
  text_add_tuple(header, tensor->sizes, tensor->rank);
  text_add(header, ", }");
  finish_header(header, sizeof MAGIC, sizeof(uint16_t), 64, "\n");
}

static void add_safetensors_header(struct text *header, const struct tensor *tensor,
                                   const struct dtype *dtype, const char *name) {
  AUTO_JSON json_object *index = json_object_new_object();
  json_object *entry = json_object_new_object();
  json_object_object_add(index, name, entry);
  json_object_object_add(entry, "dtype", json_string(safetensors_name(dtype)));
  json_object_object_add(entry, "shape", json_integers(tensor->sizes, tensor->rank));
  json_object_object_add(
      entry, "data_offsets",
      json_integers((int64_t[]){0, saturating_product(tensor_count(tensor), dtype->size)}, 2));
  text_repeat(header, '.', sizeof(uint64_t));
  text_add_json(header, index);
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

bool save_tensor(struct target *target, const struct tensor *tensor, const char *name,
                 const char *path, bool replace) {
  const struct dtype *dtype = blocks_dtype(tensor);
  bool is_npy = string_ends_with(path, ".npy"), in_npy = dtype_numpy_kind(dtype),
       in_safetensors = safetensors_name(dtype);
  if (!is_npy && !string_ends_with(path, ".safetensors"))
    return target_refuse(target, "%s must end in .npy or .safetensors", path);
  if (!in_npy && !in_safetensors)
    return target_refuse(
        target, "neither .npy nor .safetensors has %s: save its data pointer with --dtype uint8",
        dtype->name);
  if (is_npy ? !in_npy : !in_safetensors)
    return target_refuse(target, "%s has no %s: save it as %s", is_npy ? ".npy" : ".safetensors",
                         dtype->name, is_npy ? ".safetensors" : ".npy");
  struct text header = text_create(&target->arena);
  if (is_npy)
    add_npy_header(&header, tensor, dtype);
  else
    add_safetensors_header(&header, tensor, dtype, name);
  struct saving saving = {.element_size = dtype->size};
  if (!output_file_open(&saving.file, &target->arena, path, replace, &target->error))
    return false;
  if (output_file_reserve(&saving.file, saturating_product(tensor_count(tensor), dtype->size)) &&
      output_file_write(&saving.file, header.data, header.length))
    blocks_for_each(target, tensor, "saving", write_block, &saving);
  return output_file_close(&saving.file);
}
