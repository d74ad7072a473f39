#include "program/values.h"

#include "base/host.h"
#include "base/numbers.h"
#include "base/text.h"
#include "memory/buffer_space.h"

struct value value_in_program(struct program *program, struct type *type, uint64_t address) {
  return (struct value){.type = type, .space = program->memory, .address = address};
}

struct value value_untyped(struct program *program, uint64_t address) {
  return value_in_program(program, type_from_handle(program, 0), address);
}

struct value value_beside(struct value value, struct type *type, uint64_t offset) {
  return (struct value){.type = type, .space = value.space, .address = value.address + offset};
}

struct value value_from_bytes(struct program *program, struct type *type, const void *bytes,
                              size_t size) {
  struct arena *arena = program->request->arena;
  const char *copy = arena_copy(arena, bytes, size);
  return (struct value){.type = type, .space = buffer_space_create(arena, copy, size)};
}

struct value value_from_host(struct program *program, const struct tl_value *value) {
  struct type *type = type_from_handle(program, value->type);
  if (value->byte_count == 0)
    return value_in_program(program, type, value->address);
  return value_from_bytes(program, type, value->bytes, MIN(value->byte_count, sizeof value->bytes));
}

bool value_look_up(struct program *program, const char *name, struct value *value) {
  struct request *request = program->request;
  struct tl_call call;
  struct tl_value result = {0};
  if (!request_ok(request))
    return false;
  if (!HOST_CALL(&program->host, &request->error, &call, evaluate, name, &result))
    return request_refuse(request, "%s", string_printable(request->arena, call.message));
  *value = value_from_host(program, &result);
  return true;
}

uint64_t value_unsigned(struct program *program, struct value value, size_t size) {
  return space_read_unsigned(value.space, program->request, value.address, size);
}

uint64_t value_word(struct program *program, struct value value) {
  return value_unsigned(program, value, sizeof(uint64_t));
}

bool value_is_integer(struct value value) {
  enum tl_type_kind kind = value.type->kind;
  return value.type->size > 0 && (kind == TL_TYPE_BOOL || kind == TL_TYPE_SIGNED ||
                                  kind == TL_TYPE_UNSIGNED || kind == TL_TYPE_ENUM);
}

/* Widens the low `count` bits as the type's sign says. */
static int64_t widen(const struct type *type, uint64_t bits, unsigned count) {
  if (type->kind == TL_TYPE_SIGNED && count > 0)
    return sign_extend(bits, MIN(count, 64));
  return (int64_t)low_bits(bits, count);
}

int64_t value_integer(struct program *program, struct value value) {
  uint64_t bits = value_unsigned(program, value, value.type->size);
  return widen(value.type, bits, 8 * (unsigned)value.type->size);
}

/* `first_byte` is the one that holds the field's first bit. */
static struct value copy_bit_field(struct program *program, struct value first_byte,
                                   const struct member *field) {
  unsigned shift = (unsigned)field->position % 8;
  uint64_t bits = value_unsigned(program, first_byte, (shift + field->bit_size + 7) / 8);
  int64_t number = widen(first_byte.type, bits >> shift, field->bit_size);
  struct value copy = value_from_bytes(program, first_byte.type, &number, sizeof number);
  copy.bit_size = field->bit_size;
  return copy;
}

bool value_member(struct program *program, struct value value, const char *path,
                  struct value *member) {
  struct member found;
  if (!type_find_member(program, value.type, path, &found))
    return false;
  *member =
      value_beside(value, type_from_handle(program, found.type), (uint64_t)found.position / 8);
  if (found.bit_size)
    *member = copy_bit_field(program, *member, &found);
  if (member->type->kind == TL_TYPE_REFERENCE)
    *member = value_target(program, *member);
  return true;
}

struct value value_target(struct program *program, struct value pointer) {
  return value_in_program(program, type_target(program, pointer.type),
                          value_word(program, pointer));
}

uint64_t value_require_address(struct program *program, struct value value) {
  if (value.space->is_program_memory)
    return value.address;
  error_set(&program->request->error, ERROR_INVALID,
            "the debugger's copy of a %.200s is not a live object: give a pointer to the original",
            value.type->name);
  return 0;
}
