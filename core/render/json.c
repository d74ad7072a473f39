#include "render/json.h"

#include "base/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { INTEGER_ROOM = 24 };

static void write_real(struct json_writer *writer, double real) {
  struct text digits = text_create(writer->text->arena);
  text_add_double(&digits, real);
  if (isfinite(real))
    json_write_verbatim(writer, digits.data);
  else
    json_write_string(writer, digits.data);
}

static void write_number(struct json_writer *writer, struct typed_number value) {
  char digits[INTEGER_ROOM];
  switch (value.kind) {
  case NUMBER_BOOL:
    json_write_verbatim(writer, value.number.integer ? "true" : "false");
    break;
  case NUMBER_SIGNED:
    json_write_integer(writer, value.number.integer);
    break;
  case NUMBER_UNSIGNED:
  case NUMBER_BITS:
    snprintf(digits, sizeof digits, "%" PRIu64, (uint64_t)value.number.integer);
    json_write_verbatim(writer, digits);
    break;
  case NUMBER_REAL:
    write_real(writer, value.number.real);
    break;
  case NUMBER_COMPLEX:
    json_open_array(writer);
    write_real(writer, value.number.real);
    write_real(writer, value.number.imag);
    json_close_array(writer);
    break;
  }
}

static void write_address(struct json_writer *writer, uint64_t address) {
  char digits[INTEGER_ROOM];
  snprintf(digits, sizeof digits, "0x%" PRIx64, address);
  json_write_string(writer, digits);
}

/* Its signature is that of result_visit's callback. */
static bool write_value(void *context, const struct result *value) {
  struct json_writer *writer = context;
  switch (value->kind) {
  case RESULT_NUMBER:
    write_number(writer, value->number);
    break;
  case RESULT_ADDRESS:
    write_address(writer, value->address);
    break;
  case RESULT_TEXT:
    json_write_string(writer, value->text);
    break;
  case RESULT_RECORD:
    json_open_object(writer);
    for (const struct result *field = value->first; field; field = field->next) {
      json_write_key(writer, field->key);
      write_value(writer, field);
    }
    json_close_object(writer);
    break;
  case RESULT_LIST:
    json_open_array(writer);
    result_visit(value, write_value, writer);
    json_close_array(writer);
    break;
  default:
    json_write_verbatim(writer, "null");
  }
  return true;
}

void json_render(const struct result *result, struct text *text) {
  write_value(&(struct json_writer){.text = text}, result);
}

void json_render_with(const struct result *result, struct json_writer *writer) {
  write_value(writer, result);
}
