#include "adapters/torch/devices.h"

#include "adapters/torch/names.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "program/symbols.h"

#include <string.h>

static const char PRIVATE_USE[] = "PrivateUse1";
enum { CODE_LIMIT = 1024, PLACE_LIMIT = 48, NAME_LIMIT = 64, WORD = 8 };

/* A vendor's extension may rename this type of device once, as Ascend's does to `npu`. */
struct private_name {
  uint64_t places[PLACE_LIMIT]; /* the variables that the function which returns the name uses */
  size_t place_count;
  bool has_old_strings;
  const char *name; /* null until it has been found */
};

static void add_places(const struct program *program, struct machine_code code,
                       struct private_name *known) {
  known->place_count += program->architecture->find_data_addresses(
      code, known->places + known->place_count, PLACE_LIMIT - known->place_count);
}

/* The name is in a static std::string, which stripping leaves unnamed. */
static void find_places(struct program *program, struct private_name *known) {
  enum { BRANCH_LIMIT = 2, PART_BYTES = 64 };
  struct module *c10 = framework_library(program, &torch_framework);
  if (!c10)
    return;
  struct machine_code code =
      symbols_function_code(program, c10, "_ZN3c1023get_privateuse1_backendB5cxx11Eb", CODE_LIMIT);
  known->has_old_strings = code.size == 0;
  if (known->has_old_strings)
    code = symbols_function_code(program, c10, "_ZN3c1023get_privateuse1_backendEb", CODE_LIMIT);
  add_places(program, code, known);
  uint64_t parts[BRANCH_LIMIT];
  const struct architecture *architecture = program->architecture;
  size_t part_count = architecture->find_far_branches
                          ? architecture->find_far_branches(code, parts, BRANCH_LIMIT)
                          : 0;
  for (size_t i = 0; i < part_count; i++) {
    unsigned char bytes[PART_BYTES];
    memory_read_constant(program, parts[i], bytes, sizeof bytes);
    add_places(program, (struct machine_code){parts[i], bytes, sizeof bytes}, known);
  }
}

/* Returns the std::string at `place` if there is one and it could be a device's name, or null. */
static const char *name_at(struct program *program, uint64_t place, bool has_old_strings) {
  static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  enum { OLD_LENGTH_BEFORE = 3 * WORD };
  struct attempt attempt = attempt_begin(program->request);
  uint64_t characters = memory_word(program, place);
  uint64_t length =
      memory_word(program, has_old_strings ? characters - OLD_LENGTH_BEFORE : place + WORD);
  const char *name = memory_string(program, characters, NAME_LIMIT);
  bool is_name = length > 0 && strlen(name) == length && strspn(name, LETTERS) == length;
  return attempt_end(attempt, ERRORS_OF_MEMORY) && is_name ? name : NULL;
}

/* Null unless it has been renamed. */
static const char *private_use_name(struct program *program) {
  static const char MEMO_KEY;
  void **memo = program_memo(program, &MEMO_KEY);
  if (!*memo) {
    struct private_name found = {0};
    struct attempt attempt = attempt_begin(program->request);
    find_places(program, &found);
    if (!attempt_end(attempt, ERRORS_OF_MEMORY))
      return NULL;
    *memo = memcpy(ARENA_NEW(&program->lasting, struct private_name, 1), &found, sizeof found);
  }
  struct private_name *known = *memo;
  for (size_t i = 0; i < known->place_count && !known->name; i++) {
    const char *name = name_at(program, known->places[i], known->has_old_strings);
    if (name)
      known->name = string_lower(&program->lasting, name);
  }
  return known->name;
}

const char *torch_device_type_name(struct program *program, const char *enumerator) {
  const char *renamed = string_equals(enumerator, PRIVATE_USE) ? private_use_name(program) : NULL;
  return renamed ? renamed : torch_lower_case(program, enumerator);
}

const char *torch_device_name(struct program *program, struct value device) {
  uint64_t kind = layout_field_read_value(program, torch_field(program, F_DEVICE_KIND), device);
  const char *name = torch_device_type_name(program, torch_enum_name(program, T_DEVICE_TYPE, kind));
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

static bool starts_with_word(const char *text, size_t length, const char *word) {
  return word && strlen(word) == length && strncasecmp(word, text, length) == 0;
}

/* Returns the name of the type that the first `length` characters stand for, or null. */
static const char *find_device_type(struct program *program, const char *spelling, size_t length) {
  const struct layout_type *types = torch_type(program, T_DEVICE_TYPE);
  for (int i = 0; i < types->enumerator_count; i++) {
    const char *enumerator = types->enumerators[i];
    if (!enumerator)
      continue;
    const char *name = torch_device_type_name(program, enumerator);
    if (starts_with_word(spelling, length, name) ||
        starts_with_word(spelling, length, enumerator) ||
        starts_with_word(spelling, length, torch_lower_case(program, enumerator)))
      return name;
  }
  return NULL;
}

const char *torch_device_spelled(struct program *program, const char *spelling) {
  size_t length = strcspn(spelling, ":");
  const char *type = find_device_type(program, spelling, length);
  if (!type || spelling[length] == '\0')
    return type;
  const char *index = spelling + length + 1;
  size_t digits = strspn(index, "0123456789");
  if (digits == 0 || index[digits] != '\0')
    return NULL;
  return arena_format(program->request->arena, "%s:%s", type, index);
}
