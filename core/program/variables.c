#include "program/variables.h"

#include "base/host.h"
#include "base/text.h"

#include <string.h>

enum { VARIABLE_LIMIT = 4096 };

/* `f(int) const` gives `f`. An unnamed namespace, whose name has parentheses too, is left out. */
static const char *without_parameters(struct arena *arena, const char *function) {
  char *name = string_replace_all(arena, function, "(anonymous namespace)::", "");
  name[strcspn(name, "(")] = '\0';
  return string_printable(arena, name);
}

struct array variables_list(struct program *program, enum variable_scope scope) {
  struct arena *arena = program->request->arena;
  struct array variables = array_create(arena, sizeof(struct variable));
  for (uint32_t i = 0; i < VARIABLE_LIMIT; i++) {
    struct tl_call call;
    struct tl_variable given = {0};
    if (!HOST_CALL(&program->host, &program->request->error, &call, describe_variable,
                   scope == VARIABLES_OF_FILES, i, &given))
      break;
    given.name[TL_NAME_MAX - 1] = given.function[TL_NAME_MAX - 1] = '\0';
    struct variable variable = {.name = string_printable(arena, given.name),
                                .function = without_parameters(arena, given.function),
                                .value = given.value};
    array_append(&variables, &variable, 1);
  }
  return variables;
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
