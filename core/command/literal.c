#include "command/literal.h"

#include "base/text.h"
#include "command/syntax.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_LIMIT = 128 };

static bool parse_integer(const char *text, struct typed_number *value) {
  bool negative = *text == '-';
  text += strchr("+-", *text) != NULL;
  char *end;
  errno = 0;
  uint64_t size = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
  *value = (struct typed_number){!negative && size > INT64_MAX ? NUMBER_UNSIGNED : NUMBER_SIGNED,
                                 {.integer = (int64_t)(negative ? 0 - size : size)}};
  return syntax_is_digit(*text) && errno == 0 && end[strspn(end, "uUlL")] == '\0' &&
         !(negative && size > (uint64_t)INT64_MAX + 1);
}

static bool parse_real_or_complex(const char *text, struct typed_number *value) {
  char *end;
  *value = (struct typed_number){NUMBER_REAL, {.real = strtod(text, &end)}};
  if (end == text || !*end ||
      (strchr("fF", *end) && !end[1] && (syntax_is_digit(end[-1]) || end[-1] == '.')))
    return end > text;
  value->kind = NUMBER_COMPLEX;
  if (strchr("+-", *end)) {
    text = end;
    value->number.imag = strtod(text, &end);
  } else
    value->number = (union number){.real = 0, .imag = value->number.real};
  return end > text && *end && strchr("jJ", *end) && !end[1];
}

/* Removes `before` and `after` from around the text, if both are there. */
static char *unwrap(char *text, const char *before, const char *after) {
  if (!string_starts_with(text, before) || !string_ends_with(text + strlen(before), after))
    return text;
  text[strlen(text) - strlen(after)] = '\0';
  return text + strlen(before);
}

bool literal_parse(const char *given, struct typed_number *value) {
  static const char *const WRAPPINGS[][2] = {{"(", ")"},
                                             {"float('", "')"},
                                             {"float(\"", "\")"},
                                             {"torch.", ""},
                                             {"math.", ""},
                                             {"np.", ""},
                                             {0}};
  char buffer[LENGTH_LIMIT] = "", *text = buffer;
  for (size_t length = 0; *given; given++) {
    bool joins_words = length > 0 && syntax_is_space(given[-1]) && syntax_name_length(given) &&
                       syntax_name_length(&buffer[length - 1]);
    if (length + 1 == sizeof buffer || joins_words)
      return false;
    if (!syntax_is_space(*given))
      buffer[length++] = *given;
  }
  for (size_t i = 0; WRAPPINGS[i][0]; i++)
    text = unwrap(text, WRAPPINGS[i][0], WRAPPINGS[i][1]);
  bool is_true = strcasecmp(text, "true") == 0;
  if (is_true || strcasecmp(text, "false") == 0) {
    *value = (struct typed_number){NUMBER_BOOL, {.integer = is_true}};
    return true;
  }
  return *text && (parse_integer(text, value) || parse_real_or_complex(text, value));
}
