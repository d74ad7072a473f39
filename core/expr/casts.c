#include "expr/casts.h"

#include "adapters/raw.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "expr/names.h"
#include "expr/pointers.h"

#include <string.h>

enum { LINEAGE_DEPTH_LIMIT = 16 };

#define BUILT_IN(spelling, type_kind, bytes)                                                       \
  { .name = (spelling), .kind = TL_TYPE_##type_kind, .size = (bytes) }

static const struct {
  const char *name;
  enum tl_type_kind kind;
  uint64_t size;
} BUILT_IN_TYPES[] = {
    BUILT_IN("void", OTHER, 0),
    BUILT_IN("bool", BOOL, 1),
    BUILT_IN("signed char", SIGNED, 1),
    BUILT_IN("short", SIGNED, 2),
    BUILT_IN("int", SIGNED, 4),
    BUILT_IN("long", SIGNED, 8),
    BUILT_IN("unsigned char", UNSIGNED, 1),
    BUILT_IN("unsigned short", UNSIGNED, 2),
    BUILT_IN("unsigned int", UNSIGNED, 4),
    BUILT_IN("unsigned long", UNSIGNED, 8),
    BUILT_IN("float", FLOAT, 4),
    BUILT_IN("double", FLOAT, 8),
    BUILT_IN("int8_t", SIGNED, 1),
    BUILT_IN("int16_t", SIGNED, 2),
    BUILT_IN("int32_t", SIGNED, 4),
    BUILT_IN("int64_t", SIGNED, 8),
    BUILT_IN("uint8_t", UNSIGNED, 1),
    BUILT_IN("uint16_t", UNSIGNED, 2),
    BUILT_IN("uint32_t", UNSIGNED, 4),
    BUILT_IN("uint64_t", UNSIGNED, 8),
    BUILT_IN("ssize_t", SIGNED, 8),
    BUILT_IN("ptrdiff_t", SIGNED, 8),
    BUILT_IN("intptr_t", SIGNED, 8),
    BUILT_IN("size_t", UNSIGNED, 8),
    BUILT_IN("uintptr_t", UNSIGNED, 8),
};

static struct type *find_built_in(struct program *program, const char *name) {
  if (string_starts_with(name, "std::"))
    name += strlen("std::");
  if (string_equals(name, "char"))
    return type_create(program,
                       program->architecture->char_is_signed ? TL_TYPE_SIGNED : TL_TYPE_UNSIGNED, 1,
                       name);
  for (size_t i = 0; i < COUNT_OF(BUILT_IN_TYPES); i++)
    if (string_equals(BUILT_IN_TYPES[i].name, name))
      return type_create(program, BUILT_IN_TYPES[i].kind, BUILT_IN_TYPES[i].size, name);
  return NULL;
}

/* GDB knows the names that are in scope at the selected frame, and how it spells each template,
 * only inside an expression. LLDB declines to evaluate this one. */
static struct type *find_through_null_pointer(struct program *program, const char *name) {
  struct value pointer;
  struct attempt attempt = attempt_begin(program->request);
  value_look_up(program, arena_format(program->request->arena, "(%s *)0", name), &pointer);
  if (!attempt_end(attempt, ERROR_REFUSED) || pointer.type->kind != TL_TYPE_POINTER)
    return NULL;
  return type_target(program, pointer.type);
}

/* Null, with no error, if it is not known. */
static struct type *find_base(struct program *program, const struct type_spelling *spelling) {
  struct type *type = find_built_in(program, spelling->base);
  if (type)
    return type;
  const char *name = spelling->base;
  if (spelling->keyword)
    name = arena_format(program->request->arena, "%s %s", spelling->keyword, name);
  /* A name with these could hide an assignment or a call from the parser. */
  bool is_plain_name = !strpbrk(name, "=;'\"$") && !strstr(name, "++") && !strstr(name, "--");
  type = is_plain_name ? find_through_null_pointer(program, name) : NULL;
  if (!type)
    type = type_find(program, name);
  if (!*type->name && spelling->keyword)
    type = type_find(program, spelling->base);
  return *type->name ? type : NULL;
}

bool cast_names_type(const struct scope *scope, const struct type_spelling *spelling) {
  struct operand variable;
  return !name_try_variable(scope, spelling->base, &variable) &&
         find_base(scope->program, spelling) != NULL;
}

static bool is_reference(const struct type_spelling *spelling) {
  int count = spelling->derivation_count;
  return count > 0 && spelling->derivations[count - 1].kind == DERIVE_REFERENCE;
}

/* A reference gives the type that it refers to. */
struct type *cast_find_type(const struct scope *scope, const struct type_spelling *spelling) {
  struct program *program = scope->program;
  struct error *error = &program->request->error;
  struct type *type = find_base(program, spelling);
  if (!type) {
    error_set(error, ERROR_REFUSED,
              "no type here is called %s: give its whole name, with its namespace. A tensor's "
              "address needs no cast",
              spelling->base);
    return NULL;
  }
  for (int i = 0; i < spelling->derivation_count; i++) {
    const struct derivation *derivation = &spelling->derivations[i];
    if (derivation->kind == DERIVE_POINTER)
      type = type_pointer_to(program, type);
    if (derivation->kind != DERIVE_ARRAY)
      continue;
    if (type->size == 0 || derivation->count > INT64_MAX / type->size) {
      error_set(error, ERROR_REFUSED, "there can be no such array of %.200s", type->name);
      return NULL;
    }
    type = type_array_of(program, type, derivation->count);
  }
  return type;
}

enum kinship { UNRELATED, IS_BASE, IS_VIRTUAL_BASE };

/* Whether `base` is among the bases of `derived`. For IS_BASE, adds its place to `offset`. */
static enum kinship find_base_class(struct program *program, struct type *derived,
                                    const struct type *base, int depth, uint64_t *offset) {
  if (string_equals(derived->name, base->name))
    return IS_BASE;
  if (derived->kind != TL_TYPE_STRUCT || depth > LINEAGE_DEPTH_LIMIT)
    return UNRELATED;
  const struct member *members = type_members(program, derived);
  for (uint32_t i = 0; i < derived->member_count; i++) {
    if (!members[i].type && string_equals(members[i].name, base->name))
      return IS_VIRTUAL_BASE;
    if (!members[i].is_base)
      continue;
    struct type *inner = type_from_handle(program, members[i].type);
    enum kinship kinship = find_base_class(program, inner, base, depth + 1, offset);
    if (kinship == IS_BASE)
      *offset += (uint64_t)members[i].position / 8;
    if (kinship != UNRELATED)
      return kinship;
  }
  return UNRELATED;
}

/* How far a cast from one class to another moves an address. Returns whether they are related. */
static bool find_shift(struct program *program, struct type *from, struct type *to,
                       uint64_t *shift) {
  uint64_t offset = 0;
  *shift = 0;
  if (from->kind != TL_TYPE_STRUCT || to->kind != TL_TYPE_STRUCT)
    return false;
  enum kinship kinship = find_base_class(program, from, to, 0, &offset);
  *shift = offset;
  if (kinship == UNRELATED) {
    kinship = find_base_class(program, to, from, 0, &offset);
    *shift = 0 - offset;
  }
  if (kinship == IS_VIRTUAL_BASE)
    error_set(
        &program->request->error, ERROR_REFUSED,
        "a cast between %.200s and %.200s goes through a virtual base: let the debugger's own "
        "print or expr do it, and then use the $ result",
        from->name, to->name);
  return kinship == IS_BASE;
}

static bool cast_to_pointer(const struct scope *scope, struct type *pointer, bool keeps_the_bits,
                            struct operand *operand) {
  struct program *program = scope->program;
  struct type *pointee = type_target(program, pointer);
  if (operand->is_element && value_is_integer(operand->value) &&
      operand->value.type->size < sizeof(uint64_t))
    return request_refuse(program->request,
                          "%s is too narrow to be an address; brackets bind before a cast, so "
                          "write ((T *)p)[i]",
                          operand_describe(scope, operand));
  uint64_t shift = 0;
  if (operand_is_pointer(operand) && !keeps_the_bits)
    find_shift(program, type_target(program, operand->value.type), pointee, &shift);
  uint64_t address;
  if (!operand_to_address(scope, operand, &address))
    return false;
  pointer_become(scope, operand, pointee, address ? address + shift : 0);
  return true;
}

static bool cast_to_number(const struct scope *scope, struct type *type, const struct dtype *dtype,
                           struct operand *operand) {
  struct program *program = scope->program;
  struct span span;
  struct scalar number;
  if (operand_as_span(scope, operand, &span)) {
    uint64_t address;
    if (!operand_to_address(scope, operand, &address))
      return false;
    number = scalar_integer(SCALAR_UNSIGNED_LONG, (int64_t)address);
  } else if (!operand_to_number(scope, operand, &number)) {
    return false;
  }
  char bytes[sizeof(union number)] = {0};
  if (!dtype_encode(dtype, scalar_to_typed(number), bytes))
    return request_refuse(program->request, "%s has no defined conversion to %s", operand->text,
                          type->name);
  operand_become_value(operand, value_from_bytes(program, type, bytes, sizeof bytes));
  return true;
}

/* The same object, seen as another type. */
static bool cast_object(const struct scope *scope, struct type *type, bool as_reference,
                        bool keeps_the_bits, struct operand *operand) {
  struct program *program = scope->program;
  uint64_t shift = 0;
  if (operand->kind == OPERAND_NUMBER && scalar_is_integer(operand->number) && !as_reference &&
      type->size == sizeof(int64_t)) { /* a handle, such as an at::Tensor, from its one word */
    int64_t word = operand->number.value.integer;
    operand_become_value(operand, value_from_bytes(program, type, &word, sizeof word));
    return true;
  }
  if (operand->kind == OPERAND_VALUE) {
    bool is_related = !keeps_the_bits && find_shift(program, operand->value.type, type, &shift);
    if (as_reference || is_related || type->size == operand->value.type->size) {
      operand_become_value(operand, value_beside(operand->value, type, shift));
      return request_ok(program->request);
    }
  }
  return request_refuse(program->request, "%s cannot be cast to %.200s: cast its address instead",
                        operand_describe(scope, operand), type->name);
}

bool cast_apply(const struct scope *scope, const struct type_spelling *spelling,
                bool keeps_the_bits, struct operand *operand) {
  struct program *program = scope->program;
  struct type *type = cast_find_type(scope, spelling);
  if (!type)
    return false;
  if (is_reference(spelling))
    return cast_object(scope, type, true, keeps_the_bits, operand);
  if (type->kind == TL_TYPE_POINTER)
    return cast_to_pointer(scope, type, keeps_the_bits, operand);
  const struct dtype *dtype = type->kind == TL_TYPE_ENUM
                                  ? raw_dtype_of_letter(program->request->arena, 'i', type->size)
                                  : raw_dtype_of_type(program, type);
  if (dtype)
    return cast_to_number(scope, type, dtype, operand);
  return cast_object(scope, type, false, keeps_the_bits, operand);
}
