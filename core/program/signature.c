#include "program/signature.h"

#include "base/text.h"
#include "program/rtti.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* `a::b<...>` for `_ZN1a1bI...`, or null. The C++ library refuses a symbol of over 1,024
 * characters, as those of CUTLASS and FlashAttention are. */
static const char *demangle_up_to_template(struct arena *arena, const char *symbol) {
  bool is_nested = string_starts_with(symbol, "_ZN");
  const char *at = symbol + strlen(is_nested ? "_ZN" : "_Z");
  while (isdigit((unsigned char)*at)) {
    char *word;
    size_t length = strtoul(at, &word, 10);
    at = word + strnlen(word, length);
  }
  if (*at != 'I')
    return NULL;
  const char *name = rtti_demangle(
      arena, arena_format(arena, "%.*s%s", (int)(at - symbol), symbol, is_nested ? "E" : ""));
  return name ? arena_format(arena, "%s%s", name, SIGNATURE_ABRIDGED) : NULL;
}

const char *signature_demangle(struct arena *arena, const char *symbol) {
  if (!symbol || !string_starts_with(symbol, "_Z"))
    return symbol;
  const char *name = rtti_demangle(arena, symbol);
  if (!name)
    name = demangle_up_to_template(arena, symbol);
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
