#include "render/line.h"

#include "base/numbers.h"
#include "render/header.h"
#include "render/module_text.h"
#include "render/notation.h"
#include "tensor/doubts.h"
#include "tensor/elements.h"
#include "tensor/ragged.h"

#include <string.h>

enum { VALUES_SHOWN = 8, ROOM_FOR_SIZES = 40, NESTING_LIMIT = 4 };

struct line {
  struct request *request;
  const struct print_options *options;
  struct text text;
  size_t room;
  bool is_in_doubt;
};

/* The bytes that it may take to end a list after one of its entries. */
static size_t ending_size(bool is_last_entry) {
  return strlen(is_last_entry ? "]" : ", ...]");
}

/* Replaces a list's last entry, which starts at `entry`, with `...` if it leaves less than
 * `reserve` bytes of room. Returns whether it did. */
static bool drop_if_too_long(struct line *line, size_t entry, size_t reserve) {
  if (line->text.length + reserve <= line->room)
    return false;
  text_cut(&line->text, entry);
  text_add(&line->text, "...");
  return true;
}

/* `more_follow` says that the tensor is only the first of several. */
static void add_first_values(struct line *line, const struct tensor *tensor, bool more_follow) {
  union number numbers[VALUES_SHOWN];
  int64_t total = tensor_count(tensor);
  int64_t count = MIN(total, VALUES_SHOWN);
  if (!elements_read_flat(line->request, tensor, 0, count, numbers))
    return;
  struct notation notation = notation_choose(tensor_number_kind(tensor), tensor->dtype->size,
                                             numbers, (size_t)count, line->options);
  bool is_bracketed = tensor->rank > 0 || more_follow;
  bool ends_with_dots = more_follow || total > count;
  int64_t entries = ends_with_dots ? count + 1 : count;
  if (is_bracketed)
    text_add(&line->text, "[");
  for (int64_t i = 0; i < entries; i++) {
    if (i > 0)
      text_add(&line->text, ", ");
    size_t entry = line->text.length;
    if (i < count)
      notation_write(&notation, numbers[i], false, &line->text);
    else
      text_add(&line->text, "...");
    if (drop_if_too_long(line, entry, ending_size(i == entries - 1)))
      break;
  }
  if (is_bracketed)
    text_add(&line->text, "]");
}

static void add_contents(struct line *line, const struct tensor *tensor) {
  if (tensor->form == FORM_SPARSE) {
    text_add(&line->text, "values=");
    add_first_values(line, tensor->parts[tensor->part_count - 1].tensor, false);
  } else if (tensor->form != FORM_RAGGED) {
    add_first_values(line, tensor, false);
  } else if (tensor->sizes[0] > 0) {
    add_first_values(line, ragged_component(line->request, tensor, 0), tensor->sizes[0] > 1);
  } else {
    text_add(&line->text, "[]");
  }
}

static void add_tensor(struct line *line, const struct tensor *tensor, bool with_values) {
  if (!tensor->dtype) {
    text_add(&line->text, tensor->reason);
    return;
  }
  header_add_start(&line->text, tensor, ROOM_FOR_SIZES);
  const struct tensor *whole = tensor;
  tensor = tensor_unwrap(tensor);
  if (!with_values || (tensor->shape_only && !tensor->reason))
    return;
  text_add(&line->text, " ");
  if (tensor->reason) {
    text_add(&line->text, tensor->reason);
    return;
  }
  size_t start = line->text.length;
  line->is_in_doubt = tensor_report_doubts(line->request, whole);
  if (line->is_in_doubt)
    line->room -= strlen(DOUBT_MARK);
  add_contents(line, tensor);
  const char *reason = reason_from_error(line->request);
  if (reason) {
    text_cut(&line->text, start);
    text_add(&line->text, reason);
  }
}

static void add_item(struct line *line, const struct item *item, int nesting);

/* Adds one element of a sequence, or one entry of a dict or an object. */
static void add_part(struct line *line, const struct item *whole, uint64_t number, int nesting) {
  struct item part;
  if (whole->kind == ITEM_SEQUENCE) {
    part = item_element(&whole->sequence, number);
  } else {
    const struct keyed *keyed = whole->keyed;
    text_format(&line->text, "%s%s", keyed_key_text(keyed, &keyed->entries[number]),
                keyed->kind == KEYED_DICT ? ": " : "=");
    part = keyed_value(keyed, &keyed->entries[number]);
  }
  add_item(line, &part, nesting + 1);
}

static void add_parts(struct line *line, const struct item *whole, uint64_t count, int nesting) {
  for (uint64_t i = 0; i < count && request_ok(line->request); i++) {
    if (nesting >= NESTING_LIMIT) {
      text_add(&line->text, "...");
      return;
    }
    if (i > 0)
      text_add(&line->text, ", ");
    size_t start = line->text.length;
    add_part(line, whole, i, nesting);
    if (drop_if_too_long(line, start, ending_size(i == count - 1)))
      return;
  }
}

static void add_sequence(struct line *line, const struct item *item, int nesting) {
  const struct sequence *sequence = &item->sequence;
  text_add(&line->text, sequence->is_tuple ? "(" : "[");
  add_parts(line, item, sequence->count, nesting);
  if (sequence->is_tuple && sequence->count == 1)
    text_add(&line->text, ",");
  text_add(&line->text, sequence->is_tuple ? ")" : "]");
}

void line_add_module(struct text *text, const struct keyed *module, const struct array *weights) {
  size_t counts[KEYED_SUBMODULE + 1] = {0};
  for (size_t i = 0; i < weights->count; i++)
    counts[((const struct weight *)weights->items)[i].entry.role]++;
  size_t unread = counts[KEYED_PACKED] + counts[KEYED_SUBMODULE];
  module_text_add_title(text, module->class_name, counts[KEYED_PARAMETER], counts[KEYED_BUFFER]);
  if (unread > 0)
    text_format(text, ", and %zu part%s unread", unread, unread == 1 ? "" : "s");
}

static void add_keyed(struct line *line, const struct item *item, int nesting) {
  const struct keyed *keyed = item->keyed;
  if (keyed->kind == KEYED_MODULE && nesting > 0) {
    text_format(&line->text, "%s(...)", keyed->class_name);
  } else if (keyed->kind == KEYED_MODULE) {
    struct array weights = keyed_list_weights(keyed);
    line_add_module(&line->text, keyed, &weights);
  } else if (keyed->kind == KEYED_OBJECT) {
    text_format(&line->text, "%s(", keyed->class_name);
    add_parts(line, item, keyed->count, nesting);
    text_add(&line->text, ")");
  } else {
    text_add(&line->text, "{");
    add_parts(line, item, keyed->count, nesting);
    text_add(&line->text, "}");
  }
}

static void add_item(struct line *line, const struct item *item, int nesting) {
  switch (item->kind) {
  case ITEM_TEXT:
    text_add(&line->text, item->text);
    break;
  case ITEM_TENSOR:
    add_tensor(line, item->tensor, nesting == 0);
    break;
  case ITEM_SEQUENCE:
    add_sequence(line, item, nesting);
    break;
  case ITEM_KEYED:
    add_keyed(line, item, nesting);
    break;
  }
}

const char *line_render(struct request *request, const struct item *item,
                        const struct print_options *options, size_t room) {
  struct line line = {
      .request = request,
      .options = options,
      .text = text_create(request->arena),
      .room = room,
  };
  add_item(&line, item, 0);
  if (line.text.length > line.room) { /* a long reason or string; numbers are never cut */
    bool is_reason = line.text.data[line.text.length - 1] == '>';
    text_cut(&line.text, line.room - strlen("...>"));
    text_add(&line.text, is_reason ? "...>" : "...");
  }
  if (line.is_in_doubt)
    text_add(&line.text, DOUBT_MARK);
  return line.text.data;
}
