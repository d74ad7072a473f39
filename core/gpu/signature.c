#include "gpu/signature.h"

#include "base/text.h"
#include "program/rtti.h"

#include <string.h>

const char *signature_demangle(struct arena *arena, const char *symbol) {
  const char *name =
      symbol && string_starts_with(symbol, "_Z") ? rtti_demangle(arena, symbol) : NULL;
  return name ? name : symbol;
}

static int nesting_of(char character) {
  if (strchr("(<[{", character))
    return 1;
  return strchr(")>]}", character) ? -1 : 0;
}

/* Returns the bracket that the name's last one closes, or null. */
static const char *find_opening(const char *name) {
  if (!string_ends_with(name, ")"))
    return NULL;
  int depth = 0;
  for (const char *at = name + strlen(name); at > name;) {
    at--;
    depth += nesting_of(*at);
    if (depth == 0)
      return *at == '(' ? at : NULL;
  }
  return NULL;
}

struct array signature_types(struct arena *arena, const char *name) {
  struct array types = array_create(arena, sizeof(const char *));
  const char *opening = find_opening(name);
  if (!opening || opening[1] == ')')
    return types;
  const char *start = opening + 1;
  int depth = 0;
  for (const char *at = start; *at; at++) {
    if (depth == 0 && (*at == ',' || at[1] == '\0')) {
      const char *type = string_trim(arena, start, (size_t)(at - start));
      array_append(&types, (const void *)&type, 1);
      start = at + 1;
    }
    depth += nesting_of(*at);
  }
  return types;
}
