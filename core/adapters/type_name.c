#include "adapters/type_name.h"

#include "base/numbers.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

/* Not isalnum, which depends on the locale. */
static bool is_in_word(char c) {
  bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  bool is_beyond_ascii = (unsigned char)c >= 0x80;
  return is_letter || (c >= '0' && c <= '9') || c == '_' || is_beyond_ascii;
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (is_in_word(text[length]))
    length++;
  return length;
}

/* `3ul` keeps one character. A word that is no integer keeps them all. */
static size_t length_without_suffix(const char *word, size_t length) {
  size_t digits = strspn(word, "0123456789");
  bool is_integer = digits > 0 && digits + strspn(word + digits, "uUlL") == length;
  return is_integer ? digits : length;
}

static bool is_dropped_keyword(const char *word, size_t length) {
  static const char *const KEYWORDS[] = {"const", "volatile", "struct", "class", "union", "enum"};
  for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
    if (strlen(KEYWORDS[i]) == length && memcmp(word, KEYWORDS[i], length) == 0)
      return true;
  return false;
}

void type_name_normalize(const char *name, char *normal) {
  static const char UNNAMED[] = "(anonymous namespace)::";
  char *end = normal;
  while (*name) {
    size_t length = word_length(name);
    if (length > 0) {
      if (!is_dropped_keyword(name, length)) {
        if (end > normal && is_in_word(end[-1]))
          *end++ = ' ';
        end = mempcpy(end, name, length_without_suffix(name, length));
      }
      name += length;
    } else if (string_starts_with(name, UNNAMED)) {
      name += strlen(UNNAMED);
    } else if (end == normal && string_starts_with(name, "::")) {
      name += strlen("::");
    } else {
      if (*name != ' ')
        *end++ = *name;
      name++;
    }
  }
  *end = '\0';
}

/* Whether the name ends where its first template argument list does. A glob alone would take
 * `List<T>::iterator<U>` for a `List<*>`. */
static bool is_outermost(const char *name) {
  int depth = 0;
  for (const char *c = name; *c; c++) {
    if (*c == '<')
      depth++;
    else if (*c == '>')
      depth--;
    if (*c == '>' && depth == 0 && c[1])
      return false;
  }
  return true;
}

bool type_name_matches(const char *glob, const char *name) {
  /* Most globs fail on their literal start, which is much cheaper to compare. */
  if (strncmp(glob, name, strcspn(glob, "*?[\\")) != 0 || fnmatch(glob, name, 0) != 0)
    return false;
  return is_outermost(name) || !is_outermost(glob);
}
