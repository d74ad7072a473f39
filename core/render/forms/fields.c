#include "render/forms/fields.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

static void add_number(struct text *text, struct typed_number value) {
  if (value.kind == NUMBER_BOOL)
    text_add(text, value.number.integer ? "true" : "false");
  else if (value.kind == NUMBER_BITS)
    text_format(text, "%" PRIu64, (uint64_t)value.number.integer);
  else
    text_add(text, number_text(text->arena, value.kind, value.number));
}

void fields_add_value(struct text *text, const struct result *value) {
  switch (value->kind) {
  case RESULT_NUMBER:
    add_number(text, value->number);
    break;
  case RESULT_ADDRESS:
    text_format(text, "0x%" PRIx64, value->address);
    break;
  case RESULT_TEXT:
    text_add(text, value->text);
    break;
  case RESULT_LIST:
    text_add(text, "[");
    for (const struct result *each = value->first; each; each = each->next) {
      fields_add_value(text, each);
      text_add(text, each->next ? ", " : "");
    }
    text_add(text, "]");
    break;
  default:
    text_add(text, "?");
  }
}

const char *fields_figure(struct arena *arena, const struct result *record, const char *key) {
  struct typed_number value = result_get(record, key)->number;
  if (value.kind != NUMBER_REAL)
    return number_text(arena, value.kind, value.number);
  struct typed_number min = result_get(record, "min")->number;
  struct typed_number max = result_get(record, "max")->number;
  long double range = number_real(max.kind, max.number) - number_real(min.kind, min.number);
  return arena_format(arena, "%.*g", digits_to_resolve(value.number.real, range / 2),
                      value.number.real);
}

void form_fields(struct page *page, const struct result *result) {
  size_t width = 0;
  for (const struct result *field = result->first; field; field = field->next)
    if (field->kind != RESULT_NULL)
      width = MAX(width, strlen(field->key));
  for (const struct result *field = result->first; field; field = field->next) {
    if (field->kind == RESULT_NULL)
      continue;
    page_add_line(&page->body, "%-*s  ", (int)width, field->key);
    fields_add_value(&page->body, field);
  }
}

void form_message(struct page *page, const struct result *result) {
  text_add(&page->body, result_text(result, "message"));
}
