#include "adapters/torch/names.h"

#include "base/numbers.h"

#include <string.h>

/* The rest are their C++ names in lower case. */
static const char *const RENAMED[][2] = {{"Byte", "uint8"},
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
                                         {"Preserve", "preserve_format"}};

static const char *respell(struct target *target, const char *enumerator,
                           const char *between_words) {
  for (size_t i = 0; i < COUNT_OF(RENAMED); i++)
    if (string_equals(RENAMED[i][0], enumerator))
      return RENAMED[i][1];
  struct text name = text_create(&target->arena);
  for (const char *c = enumerator; *c; c++) {
    bool capital = *c >= 'A' && *c <= 'Z'; /* not tolower: a Turkish locale keeps its I */
    if (c > enumerator && (capital || (*c >= '0' && *c <= '9')))
      text_add(&name, between_words);
    text_repeat(&name, (char)(capital ? *c - 'A' + 'a' : *c), 1);
  }
  return name.data;
}

const char *torch_lower_case(struct target *target, const char *enumerator) {
  return respell(target, enumerator, "");
}

const char *torch_snake_case(struct target *target, const char *enumerator) {
  return respell(target, enumerator, "_");
}

const struct dtype *torch_dtype_named(struct target *target, const char *enumerator) {
  return dtype_named(torch_lower_case(target, enumerator));
}

const char *torch_device_name(struct target *target, uint64_t device) {
  uint64_t kind = torch_read(target, device, F_DEVICE_KIND);
  const char *name = torch_lower_case(target, torch_enum_name(target, T_DEVICE_TYPE, kind));
  struct layout_field field = torch_field(target, F_DEVICE_INDEX);
  int64_t index =
      sign_extend(layout_field_read(target, field, device), MIN(MAX(field.bit_size, 1), 64));
  if (index < -1 || kind + 1 == (uint64_t)torch_enum(target, T_DEVICE_TYPE)->enumerator_count)
    torch_invalid(target, "the device at 0x%" PRIx64 " is damaged", device);
  return index < 0 ? name : arena_format(&target->arena, "%s:%" PRId64, name, index);
}

bool torch_is_device_name(struct target *target, const char *name) {
  const struct layout_type *kinds = torch_enum(target, T_DEVICE_TYPE);
  size_t length = strcspn(name, ":");
  bool is_kind = false;
  for (int i = 0; i < kinds->enumerator_count; i++)
    is_kind |= kinds->enumerators[i] && strncasecmp(kinds->enumerators[i], name, length) == 0 &&
               !kinds->enumerators[i][length];
  const char *index = name + length + 1;
  return is_kind && (!name[length] || (*index && !index[strspn(index, "0123456789")]));
}
