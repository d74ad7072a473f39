#include "render/line.h"

#include "base/numbers.h"
#include "render/header.h"
#include "render/notation.h"
#include "tensor/elements.h"
#include "tensor/ragged.h"

#include <string.h>

enum { VALUES_SHOWN = 8, ROOM_FOR_SIZES = 40, NESTING_LIMIT = 4 };

struct line {
  struct target *target;
  const struct print_options *options;
  struct text text;
  size_t room;
};

/* Ends a list whose last entry, from `entry` on, would leave no room to end it. */
static bool drop_if_too_long(struct line *line, size_t entry, size_t reserve) {
  if (line->text.length + reserve <= line->room)
    return false;
  text_cut(&line->text, entry);
  text_add(&line->text, "...");
  return true;
}

static void add_first_values(struct line *line, const struct tensor *tensor, bool more_follow) {
  union number numbers[VALUES_SHOWN];
  int64_t total = tensor_count(tensor), count = MIN(total, VALUES_SHOWN);
  if (!elements_read_flat(line->target, tensor, 0, count, numbers))
    return;
  struct notation notation = notation_choose(tensor_number_kind(tensor), tensor->dtype->size,
                                             numbers, (size_t)count, line->options);
  bool bracketed = tensor->rank > 0 || more_follow;
  more_follow |= total > count;
  text_add(&line->text, bracketed ? "[" : "");
  for (int64_t i = 0; i < count + more_follow; i++) {
    text_add(&line->text, i ? ", " : "");
    size_t entry = line->text.length;
    if (i < count)
      notation_write(&notation, numbers[i], false, &line->text);
    else
      text_add(&line->text, "...");
    if (drop_if_too_long(line, entry, strlen(i + 1 < count + more_follow ? ", ...]" : "]")))
      break;
  }
  text_add(&line->text, bracketed ? "]" : "");
}

static void add_contents(struct line *line, const struct tensor *tensor) {
  if (tensor->form == FORM_SPARSE) {
    text_add(&line->text, "values=");
    add_first_values(line, tensor->parts[tensor->part_count - 1].tensor, false);
  } else if (tensor->form != FORM_RAGGED)
    add_first_values(line, tensor, false);
  else if (tensor->sizes[0] > 0)
    add_first_values(line, ragged_component(line->target, tensor, 0), tensor->sizes[0] > 1);
  else
    text_add(&line->text, "[]");
}

static void add_tensor(struct line *line, const struct tensor *tensor, bool with_values) {
  if (!tensor->dtype) {
    text_add(&line->text, tensor->reason);
    return;
  }
  header_add_start(&line->text, tensor, ROOM_FOR_SIZES);
  tensor = tensor_unwrap(tensor);
  if (!with_values || (tensor->shape_only && !tensor->reason))
    return;
  text_add(&line->text, " ");
  size_t start = line->text.length;
  if (!tensor->reason)
    add_contents(line, tensor);
  const char *reason = tensor->reason ? tensor->reason : reason_from_error(line->target);
  if (reason) {
    text_cut(&line->text, start);
    text_add(&line->text, reason);
  }
}

static void add_item(struct line *line, const struct item *item, int nesting) {
  if (item->kind == ITEM_TEXT)
    text_add(&line->text, item->text);
  if (item->kind == ITEM_TENSOR)
    add_tensor(line, item->tensor, nesting == 0);
  if (item->kind != ITEM_SEQUENCE)
    return;
  const struct sequence *sequence = &item->sequence;
  text_add(&line->text, sequence->is_tuple ? "(" : "[");
  for (uint64_t i = 0; i < sequence->count && target_ok(line->target); i++) {
    text_add(&line->text, i ? ", " : "");
    size_t entry = line->text.length;
    if (nesting < NESTING_LIMIT) {
      struct item element = item_element(line->target, sequence, i);
      add_item(line, &element, nesting + 1);
    }
    size_t reserve = strlen(i + 1 < sequence->count ? ", ...]" : "]");
    if (drop_if_too_long(line, entry, nesting < NESTING_LIMIT ? reserve : line->room))
      break;
  }
  text_add(&line->text, !sequence->is_tuple ? "]" : sequence->count == 1 ? ",)" : ")");
}

const char *line_render(struct target *target, const struct item *item,
                        const struct print_options *options, size_t room) {
  struct line line = {target, options, text_create(&target->arena), room};
  add_item(&line, item, 0);
  if (line.text.length > room) { /* a long reason or string; numbers are never cut */
    bool is_reason = line.text.data[line.text.length - 1] == '>';
    text_cut(&line.text, room - strlen("...>"));
    text_add(&line.text, is_reason ? "...>" : "...");
  }
  return line.text.data;
}
