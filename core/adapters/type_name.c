#include "adapters/type_name.h"

#include "base/numbers.h"
#include "base/text.h"
#include "tensorloupe.h"

#include <fnmatch.h>
#include <stdio.h>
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

const char *type_name_normalized(struct arena *arena, const char *name) {
  char *normal = arena_alloc(arena, strlen(name) + 1, 1);
  type_name_normalize(name, normal);
  return normal;
}

// clang-format off
static const char *const NUMBERS[] = {
    "float", "double", "bool", "char", "signed char", "unsigned char", "short", "unsigned short",
    "int", "unsigned int", "long", "unsigned long", "long long", "unsigned long long",
    /* as GCC's debug information spells them */
    "short int", "short unsigned int", "long int", "long unsigned int", "long long int",
    "long long unsigned int",
    "_Float16", "__bf16", "__half", "__nv_bfloat16", "Eigen::half", "Eigen::bfloat16", "c10::Half",
    "c10::BFloat16", "std::complex<float>", "std::complex<double>",
};
// clang-format on

bool type_name_is_number(const char *name, size_t length) {
  for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
    if (strlen(NUMBERS[i]) == length && strncmp(NUMBERS[i], name, length) == 0)
      return true;
  return false;
}

static bool matches_with_numbers(const char *glob, const char *name) {
  static const char MARK[] = "{number}";
  const char *mark = strstr(glob, MARK);
  if (!mark)
    return fnmatch(glob, name, 0) == 0;
  for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
    char filled_in[TL_NAME_MAX];
    snprintf(filled_in, sizeof filled_in, "%.*s%s%s", (int)(mark - glob), glob, NUMBERS[i],
             mark + strlen(MARK));
    if (fnmatch(filled_in, name, 0) == 0)
      return true;
  }
  return false;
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
  if (strncmp(glob, name, strcspn(glob, "*?[\\{")) != 0 || !matches_with_numbers(glob, name))
    return false;
  return is_outermost(name) || !is_outermost(glob);
}
