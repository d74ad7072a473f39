#include "adapters/type_name.h"

#include "base/numbers.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

static bool is_in_word(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' || c & 0x80;
}

static bool is_noise(const char *word, size_t length) {
  static const char *const NOISE[] = {"const", "volatile", "struct", "class", "union", "enum"};
  for (size_t i = 0; i < COUNT_OF(NOISE); i++)
    if (strlen(NOISE[i]) == length && memcmp(word, NOISE[i], length) == 0)
      return true;
  return false;
}

void type_name_normalize(const char *name, char *normal) {
  static const char UNNAMED[] = "(anonymous namespace)::";
  char *end = normal;
  for (size_t length; *name; name += length) {
    for (length = 0; is_in_word(name[length]);)
      length++;
    size_t digits = strspn(name, "0123456789");
    size_t kept = digits && digits + strspn(name + digits, "uUlL") == length ? digits : length;
    if (length == 0) {
      length = string_starts_with(name, UNNAMED)                 ? strlen(UNNAMED)
               : end == normal && string_starts_with(name, "::") ? 2
                                                                 : 1;
      if (length == 1 && *name != ' ')
        *end++ = *name;
    } else if (!is_noise(name, length)) {
      if (end > normal && is_in_word(end[-1]))
        *end++ = ' ';
      end = mempcpy(end, name, kept);
    }
  }
  *end = '\0';
}

/* Whether the name ends where its first template argument list does. A glob alone would take
 * `List<T>::iterator<U>` for a `List<*>`. */
static bool is_outermost(const char *name) {
  int depth = 0;
  for (const char *c = name; *c; c++) {
    depth += (*c == '<') - (*c == '>');
    if (*c == '>' && depth == 0 && c[1])
      return false;
  }
  return true;
}

bool type_name_matches(const char *glob, const char *name) {
  return strncmp(glob, name, strcspn(glob, "*?[\\")) == 0 && fnmatch(glob, name, 0) == 0 &&
         (is_outermost(name) || !is_outermost(glob));
}
