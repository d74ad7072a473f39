#include "adapters/torch/names.h"

#include "base/numbers.h"

#include <string.h>

/* The names that differ by more than case and underscores. */
static const struct {
  const char *cpp;
  const char *python;
} RENAMED[] = {
    {"Byte", "uint8"},
    {"Char", "int8"},
    {"Short", "int16"},
    {"Int", "int32"},
    {"Long", "int64"},
    {"Half", "float16"},
    {"Float", "float32"},
    {"Double", "float64"},
    {"ComplexHalf", "complex32"},
    {"ComplexFloat", "complex64"},
    {"ComplexDouble", "complex128"},
    {"PrivateUse1", "privateuseone"},
    {"Sparse", "sparse_coo"},
    {"Mkldnn", "_mkldnn"},
    {"Contiguous", "contiguous_format"},
    {"Preserve", "preserve_format"},
};

static const char *respell(struct program *program, const char *enumerator,
                           const char *between_words) {
  for (size_t i = 0; i < COUNT_OF(RENAMED); i++)
    if (string_equals(RENAMED[i].cpp, enumerator))
      return RENAMED[i].python;
  struct text name = text_create(program->request->arena);
  for (const char *c = enumerator; *c; c++) {
    bool capital = *c >= 'A' && *c <= 'Z'; /* not tolower: a Turkish locale keeps its I */
    if (c > enumerator && (capital || (*c >= '0' && *c <= '9')))
      text_add(&name, between_words);
    text_repeat(&name, (char)(capital ? *c - 'A' + 'a' : *c), 1);
  }
  return name.data;
}

const char *torch_lower_case(struct program *program, const char *enumerator) {
  return respell(program, enumerator, "");
}

const char *torch_snake_case(struct program *program, const char *enumerator) {
  return respell(program, enumerator, "_");
}

const struct dtype *torch_dtype_named(struct program *program, const char *enumerator) {
  return dtype_named(torch_lower_case(program, enumerator));
}

const struct dtype *torch_dtype_of_type(struct program *program, const struct type *type) {
  static const struct {
    const char *part;
    const char *dtype;
  } COMPLEX[] = {
      {"float", "complex64"},
      {"double", "complex128"},
      {"c10::Half", "complex32"},
      {"c10::BFloat16", "bcomplex32"},
  };
  if (!string_starts_with(type->name, "c10::"))
    return NULL;
  if (!string_starts_with(type->name, "c10::complex<"))
    return torch_dtype_named(program, type->name + strlen("c10::"));
  const char *part = type_template_argument(program, type, 0);
  for (size_t i = 0; i < COUNT_OF(COMPLEX); i++)
    if (string_equals(part, COMPLEX[i].part))
      return dtype_named(COMPLEX[i].dtype);
  return NULL;
}

const char *torch_device_name(struct program *program, struct value device) {
  uint64_t kind = layout_field_read_value(program, torch_field(program, F_DEVICE_KIND), device);
  const char *name = torch_lower_case(program, torch_enum_name(program, T_DEVICE_TYPE, kind));
  struct layout_field field = torch_field(program, F_DEVICE_INDEX);
  int64_t index =
      sign_extend(layout_field_read_value(program, field, device), MIN(MAX(field.bit_size, 1), 64));
  /* An index of -1 means none. The last enumerator is the number of device types, not one of them.
   */
  if (index < -1 || kind + 1 == (uint64_t)torch_type(program, T_DEVICE_TYPE)->enumerator_count)
    torch_invalid(program, "the device at 0x%" PRIx64 " is damaged", device.address);
  return index < 0 ? name : arena_format(program->request->arena, "%s:%" PRId64, name, index);
}

const char *torch_device_in(struct program *program, uint64_t object, enum torch_field field) {
  return torch_device_name(program, value_untyped(program, torch_address(program, object, field)));
}

static bool is_device_type(struct program *program, const char *name, size_t length) {
  const struct layout_type *types = torch_type(program, T_DEVICE_TYPE);
  for (int i = 0; i < types->enumerator_count; i++) {
    const char *type = types->enumerators[i];
    if (type && strlen(type) == length && strncasecmp(type, name, length) == 0)
      return true;
  }
  return false;
}

bool torch_is_device_name(struct program *program, const char *name) {
  size_t length = strcspn(name, ":");
  if (!is_device_type(program, name, length))
    return false;
  if (name[length] == '\0')
    return true;
  const char *index = name + length + 1;
  size_t digits = strspn(index, "0123456789");
  return digits > 0 && index[digits] == '\0';
}
