#include "adapters/torch/small.h"

#include "adapters/torch/devices.h"
#include "adapters/torch/keys.h"
#include "adapters/torch/names.h"
#include "base/numbers.h"

struct item torch_number_at(struct program *program, const char *dtype, struct value value) {
  const struct dtype *type = dtype_named(dtype);
  char bytes[sizeof(union number)];
  space_read(value.space, program->request, READ_CONSTANT, value.address, bytes,
             (size_t)type->size);
  struct typed_number number = {.kind = type->kind, .number = dtype_decode(type, bytes)};
  return item_from_number(program->request->arena, number);
}

struct item torch_item_number(struct program *program, struct value value) {
  const struct dtype *dtype = torch_dtype_of_type(program, value.type);
  if (!dtype)
    return item_from_text("<a number format that tensorloupe does not know>");
  return torch_number_at(program, dtype->name, value);
}

struct item torch_item_int64(struct program *program, struct value value) {
  return torch_number_at(program, "int64", value);
}

struct item torch_item_sym_int(struct program *program, struct value value) {
  uint64_t word;
  space_read(value.space, program->request, READ_CONSTANT, value.address, &word, sizeof word);
  return torch_is_symbolic(word) ? item_from_text("<symbolic>") : torch_item_int64(program, value);
}

struct item torch_item_scalar(struct program *program, struct value value) {
  static const struct {
    const char *tag;
    const char *dtype;
  } KINDS[] = {
      {"HAS_d", "float64"},    {"HAS_i", "int64"}, {"HAS_u", "uint64"},
      {"HAS_z", "complex128"}, {"HAS_b", "bool"},
  };
  const char *tag =
      torch_enum_name(program, T_SCALAR_TAG, torch_value_read(program, value, F_SCALAR_KIND));
  for (size_t i = 0; i < COUNT_OF(KINDS); i++)
    if (string_equals(tag, KINDS[i].tag))
      return torch_number_at(program, KINDS[i].dtype,
                             torch_value_member(program, value, F_SCALAR_VALUE));
  return item_from_text("<symbolic>");
}

static const char *dtype_text(struct program *program, const char *enumerator) {
  const struct dtype *dtype = torch_dtype_named(program, enumerator);
  return dtype ? arena_format(program->request->arena, "torch.%s", dtype->name) : enumerator;
}

/* Its own enumerators serve where the debugger has them, so this needs no layout. */
struct item torch_item_scalar_type(struct program *program, struct value value) {
  uint64_t number = value_unsigned(program, value, value.type->size ? value.type->size : 1);
  const char *name = type_enumerator_name(program, value.type, (int64_t)number);
  if (!name)
    name = torch_enum_name(program, T_SCALAR_TYPE, number);
  return item_from_text(dtype_text(program, name));
}

struct item torch_item_type_meta(struct program *program, struct value value) {
  uint64_t index = torch_value_read(program, value, F_TYPE_META_INDEX);
  return item_from_text(dtype_text(program, torch_enum_name(program, T_SCALAR_TYPE, index)));
}

struct item torch_item_device(struct program *program, struct value value) {
  return item_from_text(torch_device_name(program, value));
}

struct item torch_item_key_set(struct program *program, struct value value) {
  const char *names = torch_keys_names(program, torch_value_read(program, value, F_KEY_SET_BITS));
  return item_from_text(arena_format(program->request->arena, "DispatchKeySet(%s)", names));
}

static const char *option_text(struct program *program, struct value options,
                               enum torch_field field) {
  uint64_t number = torch_value_read(program, options, field);
  if (field == F_OPTIONS_DTYPE)
    return dtype_text(program, torch_enum_name(program, T_SCALAR_TYPE, number));
  if (field == F_OPTIONS_DEVICE)
    return torch_device_name(program, torch_value_member(program, options, field));
  if (field == F_OPTIONS_REQUIRES_GRAD || field == F_OPTIONS_PINNED)
    return number ? "True" : "False";
  const char *name =
      torch_enum_name(program, field == F_OPTIONS_LAYOUT ? T_LAYOUT : T_MEMORY_FORMAT, number);
  return arena_format(program->request->arena, "torch.%s", torch_snake_case(program, name));
}

/* Only what has been set: the rest follows the program's defaults, which are not read. */
struct item torch_item_options(struct program *program, struct value value) {
  static const struct {
    const char *name;
    enum torch_field is_set;
    enum torch_field setting;
  } OPTIONS[] = {
      {.name = "dtype", .is_set = F_OPTIONS_HAS_DTYPE, .setting = F_OPTIONS_DTYPE},
      {.name = "device", .is_set = F_OPTIONS_HAS_DEVICE, .setting = F_OPTIONS_DEVICE},
      {.name = "layout", .is_set = F_OPTIONS_HAS_LAYOUT, .setting = F_OPTIONS_LAYOUT},
      {.name = "requires_grad",
       .is_set = F_OPTIONS_HAS_REQUIRES_GRAD,
       .setting = F_OPTIONS_REQUIRES_GRAD},
      {.name = "pin_memory", .is_set = F_OPTIONS_HAS_PINNED, .setting = F_OPTIONS_PINNED},
      {.name = "memory_format",
       .is_set = F_OPTIONS_HAS_MEMORY_FORMAT,
       .setting = F_OPTIONS_MEMORY_FORMAT},
  };
  struct text text = text_create(program->request->arena);
  for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
    if (torch_value_read(program, value, OPTIONS[i].is_set))
      text_format(&text, "%s%s=%s", text.length ? ", " : "", OPTIONS[i].name,
                  option_text(program, value, OPTIONS[i].setting));
  return item_from_text(arena_format(program->request->arena, "TensorOptions(%s)", text.data));
}
