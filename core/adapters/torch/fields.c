#include "adapters/torch/fields.h"

static struct layout_field field_of_value(struct target *target, struct value value,
                                          enum torch_field field) {
  struct layout_field own;
  if (layout_field_in(target, value.type, torch_framework.schema.fields[field].path, &own))
    return own;
  return torch_field(target, field);
}

uint64_t torch_value_read(struct target *target, struct value value, enum torch_field field) {
  return layout_field_read(target, field_of_value(target, value, field), value.address);
}

uint64_t torch_value_address(struct target *target, struct value value, enum torch_field field) {
  return value.address + field_of_value(target, value, field).bit_offset / 8;
}

struct sequence torch_vector(struct target *target, uint64_t vector, uint64_t element_size) {
  uint64_t begin = torch_read(target, vector, F_VECTOR_BEGIN);
  uint64_t end = torch_read(target, vector, F_VECTOR_END);
  if (end < begin || (end - begin) % element_size != 0)
    torch_invalid(target, "the vector at 0x%" PRIx64 " is damaged", vector);
  return (struct sequence){.first = begin,
                           .step = element_size,
                           .count = target_ok(target) ? (end - begin) / element_size : 0};
}

uint32_t torch_require_live(struct target *target, uint64_t object, const char *what) {
  /* From 2.10 on, the upper half holds the weak count, under a flag in the top bit. */
  uint64_t counts = torch_read(target, object, F_REFCOUNT);
  uint32_t strong = (uint32_t)counts;
  uint32_t weak = (uint32_t)(counts >> 32) & INT32_MAX;
  if (strong == 0 || strong >= REFERENCE_LIMIT || weak >= REFERENCE_LIMIT)
    torch_invalid(target, "the %s at 0x%" PRIx64 " has been freed", what, object);
  return strong;
}

bool torch_is_undefined(struct target *target, uint64_t impl) {
  return class_is_a(rtti_class_of(target, impl), "c10::UndefinedTensorImpl");
}
