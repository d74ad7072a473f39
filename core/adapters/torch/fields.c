#include "adapters/torch/fields.h"

static struct layout_field field_of_value(struct program *program, struct value value,
                                          enum torch_field field) {
  struct layout_field own;
  if (layout_field_in(program, value.type, torch_framework.schema.fields[field].path, &own))
    return own;
  return torch_field(program, field);
}

uint64_t torch_value_read(struct program *program, struct value value, enum torch_field field) {
  return layout_field_read_value(program, field_of_value(program, value, field), value);
}

struct value torch_value_member(struct program *program, struct value value,
                                enum torch_field field) {
  uint64_t offset = field_of_value(program, value, field).bit_offset / 8;
  return value_beside(value, type_from_handle(program, 0), offset);
}

struct sequence torch_vector_value(struct program *program, struct value vector,
                                   uint64_t element_size) {
  uint64_t begin = layout_field_read_value(program, torch_field(program, F_VECTOR_BEGIN), vector);
  uint64_t end = layout_field_read_value(program, torch_field(program, F_VECTOR_END), vector);
  if (end < begin || (end - begin) % element_size != 0)
    torch_invalid(program, "the vector at 0x%" PRIx64 " is damaged", vector.address);
  return (struct sequence){.space = program->memory,
                           .first = begin,
                           .step = element_size,
                           .count =
                               request_ok(program->request) ? (end - begin) / element_size : 0};
}

struct sequence torch_vector(struct program *program, uint64_t vector, uint64_t element_size) {
  return torch_vector_value(program, value_untyped(program, vector), element_size);
}

uint32_t torch_require_live(struct program *program, uint64_t object, const char *what) {
  uint64_t counts = torch_read(program, object, F_REFCOUNT);
  if (!torch_counts_are_live(counts))
    torch_invalid(program, "the %s at 0x%" PRIx64 " has been freed", what, object);
  return (uint32_t)counts;
}

bool torch_is_undefined(struct program *program, uint64_t impl) {
  return class_is_a(rtti_class_of(program, impl), "c10::UndefinedTensorImpl");
}
