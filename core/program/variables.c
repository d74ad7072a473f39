#include "program/variables.h"

#include "base/address_map.h"
#include "base/host.h"
#include "base/text.h"
#include "program/modules.h"

#include <string.h>

enum { FRAMES_LOOKED_AT = 256, VARIABLE_LIMIT = 1 << 16 };

/* `f(int) const` gives `f`. An unnamed namespace, whose name has parentheses too, is left out. */
static const char *without_parameters(struct arena *arena, const char *function) {
  char *name = string_replace_all(arena, function, "(anonymous namespace)::", "");
  name[strcspn(name, "(")] = '\0';
  return string_printable(arena, name);
}

struct listing {
  struct program *program;
  enum variable_scope scope;
  struct array variables;
  struct address_map files; /* each is known by the address of its first variable */
};

static void add_variables(struct listing *listing, uint32_t level, const char *function) {
  struct program *program = listing->program;
  bool is_of_file = listing->scope == VARIABLES_OF_FILES;
  size_t first = listing->variables.count;
  for (uint32_t i = 0; i < VARIABLE_LIMIT; i++) {
    struct tl_call call;
    struct tl_variable given = {0};
    if (!HOST_CALL(&program->host, &program->request->error, &call, describe_variable, level,
                   is_of_file, i, &given))
      return;
    if (is_of_file && given.value.byte_count > 0) /* one of its headers' thousands of constants */
      continue;
    if (is_of_file && listing->variables.count == first &&
        !address_map_mark(&listing->files, given.value.address))
      return;
    given.name[TL_NAME_MAX - 1] = '\0';
    struct variable variable = {.name = string_printable(listing->variables.arena, given.name),
                                .function = is_of_file ? "" : function,
                                .value = given.value};
    array_append(&listing->variables, &variable, 1);
  }
}

struct array variables_list(struct program *program, enum variable_scope scope) {
  struct arena *arena = program->request->arena;
  struct listing listing = {.program = program,
                            .scope = scope,
                            .variables = array_create(arena, sizeof(struct variable)),
                            .files = address_map_create(arena)};
  for (uint32_t level = 0; level < FRAMES_LOOKED_AT && program->host.describe_variable; level++) {
    struct tl_call call;
    struct tl_frame frame = {0};
    if (!HOST_CALL(&program->host, &program->request->error, &call, describe_frame, level, &frame))
      break;
    frame.function[TL_NAME_MAX - 1] = '\0';
    const struct module *module = modules_before(program, frame.pc);
    if (!module || !modules_is_runtime(module->path))
      add_variables(&listing, level, without_parameters(arena, frame.function));
  }
  return listing.variables;
}

bool variables_find_local(struct program *program, const char *scoped_name, struct value *value) {
  struct arena *arena = program->request->arena;
  if (!strstr(scoped_name, "::") || string_starts_with(scoped_name, "::"))
    return false;
  const char *ending = arena_format(arena, "::%s", scoped_name);
  struct array all = variables_list(program, VARIABLES_OF_FRAMES);
  for (size_t i = 0; i < all.count; i++) {
    const struct variable *variable = (const struct variable *)all.items + i;
    if (string_ends_with(arena_format(arena, "::%s::%s", variable->function, variable->name),
                         ending)) {
      *value = value_from_host(program, &variable->value);
      return true;
    }
  }
  return false;
}
