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
