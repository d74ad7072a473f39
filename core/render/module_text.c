#include "render/module_text.h"

#include "base/numbers.h"

#include <string.h>

void module_text_add_title(struct text *text, const char *class_name, size_t parameters,
                           size_t buffers) {
  text_format(text, "%s with %zu parameter%s and %zu buffer%s", class_name, parameters,
              parameters == 1 ? "" : "s", buffers, buffers == 1 ? "" : "s");
}

size_t module_text_widen(size_t width, const char *name) {
  enum { WIDTH_LIMIT = 60 };
  return MAX(width, strnlen(name, WIDTH_LIMIT));
}

void module_text_add_row(struct text *text, size_t width, const char *name, const char *line,
                         bool is_buffer) {
  text_format(text, "\n  %-*s  %s%s", (int)width, name, line, is_buffer ? "  buffer" : "");
}
