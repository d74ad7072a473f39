#include "adapters/torch/fields.h"

#include "adapters/torch/build.h"

/* A reference count beyond this is a pointer or an allocator's key, left by freeing. */
enum { COUNT_LIMIT = 1 << 27 };

static void lack_layout(struct target *target) {
  error_set(&target->error, ERROR_UNKNOWN_LAYOUT, "run \"tensor layout generate\"");
}

static const struct layout *layout_of(struct target *target) {
  const struct torch_build *build = torch_build_of(target);
  if (!build->layout && !build->library && build->origin)
    error_set(&target->error, ERROR_UNKNOWN_LAYOUT, "%s", build->origin);
  else if (!build->layout)
    lack_layout(target);
  return build->layout;
}

bool torch_has(struct target *target, enum torch_field field) {
  const struct layout *layout = layout_of(target);
  return layout && layout->fields[field].bit_size > 0;
}

struct layout_field torch_field(struct target *target, enum torch_field field) {
  const struct layout *layout = layout_of(target);
  if (layout && layout->fields[field].bit_size > 0)
    return layout->fields[field];
  lack_layout(target);
  return (struct layout_field){0};
}

uint64_t torch_read(struct target *target, uint64_t object, enum torch_field field) {
  return layout_field_read(target, torch_field(target, field), object);
}

uint64_t torch_address(struct target *target, uint64_t object, enum torch_field field) {
  return object + torch_field(target, field).bit_offset / 8;
}

static struct layout_field field_of_value(struct target *target, struct value value,
                                          enum torch_field field) {
  struct layout_field own;
  return layout_field_in(target, value.type, torch_schema.fields[field].path, &own)
             ? own
             : torch_field(target, field);
}

uint64_t torch_value_read(struct target *target, struct value value, enum torch_field field) {
  return layout_field_read(target, field_of_value(target, value, field), value.address);
}

uint64_t torch_value_address(struct target *target, struct value value, enum torch_field field) {
  return value.address + field_of_value(target, value, field).bit_offset / 8;
}

const struct layout_type *torch_enum(struct target *target, enum torch_type type) {
  static const struct layout_type UNKNOWN = {.size = 1};
  const struct layout *layout = layout_of(target);
  if (layout && layout->types[type].size > 0)
    return &layout->types[type];
  lack_layout(target);
  return &UNKNOWN;
}

uint64_t torch_size_of(struct target *target, enum torch_type type) {
  return torch_enum(target, type)->size;
}

const char *torch_enum_name(struct target *target, enum torch_type type, uint64_t value) {
  const char *name = layout_enumerator_name(torch_enum(target, type), (int64_t)value);
  if (!name)
    torch_invalid(target, "%" PRIu64 " is not a %s", value, torch_schema.types[type].name);
  return name ? name : "";
}

struct sequence torch_vector(struct target *target, uint64_t vector, uint64_t element_size) {
  uint64_t begin = torch_read(target, vector, F_VECTOR_BEGIN),
           end = torch_read(target, vector, F_VECTOR_END);
  if (end < begin || (end - begin) % element_size != 0)
    torch_invalid(target, "the vector at 0x%" PRIx64 " is damaged", vector);
  return (struct sequence){begin, element_size,
                           .count = target_ok(target) ? (end - begin) / element_size : 0};
}

uint32_t torch_require_live(struct target *target, uint64_t object, const char *what) {
  /* From 2.10 on, the upper half holds the weak count, under a flag in the top bit. */
  uint64_t counts = torch_read(target, object, F_REFCOUNT);
  uint32_t strong = (uint32_t)counts, upper = (uint32_t)(counts << 1 >> 33);
  if (strong == 0 || strong >= COUNT_LIMIT || upper >= COUNT_LIMIT)
    torch_invalid(target, "the %s at 0x%" PRIx64 " has been freed", what, object);
  return strong;
}
