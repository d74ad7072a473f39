#include "render/brackets.h"

#include "base/numbers.h"
#include "render/notation.h"
#include "tensor/elements.h"

enum { LEAST_BYTES_PER_ELEMENT = 3 };

struct page {
  struct target *target;
  const struct tensor *tensor;
  const struct print_options *options;
  union number *numbers; /* the shown elements, in order, as far as the output can reach */
  int64_t capacity, count, written;
  struct notation notation;
  bool summarized;
  struct text *text;
};

static bool is_cut(const struct tensor *tensor, const struct print_options *options, int d) {
  return tensor->sizes[d] - options->edgeitems > options->edgeitems;
}

bool brackets_leave_out(const struct tensor *tensor, const struct print_options *options) {
  for (int d = 0; d < tensor->rank && tensor_count(tensor) > options->threshold; d++)
    if (is_cut(tensor, options, d))
      return true;
  return false;
}

static bool has_gap(const struct page *page, int d) {
  return page->summarized && is_cut(page->tensor, page->options, d);
}

static int64_t shown_size(const struct page *page, int d) {
  return has_gap(page, d) ? 2 * page->options->edgeitems : page->tensor->sizes[d];
}

static bool gather_run(struct page *page, const int64_t *index, int64_t count) {
  count = MIN(count, page->capacity - page->count);
  elements_read(page->target, page->tensor, index, count, page->numbers + page->count);
  page->count += count;
  return target_keep_going(page->target, "reading", (double)page->count / (double)page->capacity) &&
         page->count < page->capacity;
}

/* Returns false once there is no need to go on. */
static bool gather(struct page *page, int64_t *index, int d) {
  int64_t size = page->tensor->sizes[d], edge = page->options->edgeitems;
  index[d] = 0;
  if (d == page->tensor->rank - 1) {
    if (!has_gap(page, d))
      return gather_run(page, index, size);
    gather_run(page, index, edge);
    index[d] = size - edge;
    return gather_run(page, index, edge);
  }
  for (int64_t i = 0, shown = shown_size(page, d); i < shown; i++) {
    index[d] = i < edge ? i : size - shown + i;
    if (!gather(page, index, d + 1))
      return false;
  }
  return true;
}

static void separate(struct page *page, int newlines, int indent) {
  text_add(page->text, ",");
  text_repeat(page->text, '\n', (size_t)newlines);
  text_repeat(page->text, ' ', newlines ? (size_t)indent : 1);
}

static void write_dimension(struct page *page, int d, int indent) {
  int inner = page->tensor->rank - 1 - d;
  int64_t edge = page->options->edgeitems, entries = shown_size(page, d) + has_gap(page, d);
  int64_t room = page->options->linewidth - indent;
  int64_t per_line = MAX(1, room / (notation_width(&page->notation) + 2));
  text_add(page->text, "[");
  for (int64_t i = 0; i < entries && page->text->length <= page->options->max_output; i++) {
    if (i > 0)
      separate(page, inner ? inner : i % per_line == 0, indent + 1);
    if (has_gap(page, d) && i == edge)
      text_add(page->text, inner || edge == 0 ? "..." : " ...");
    else if (inner)
      write_dimension(page, d + 1, indent + 1);
    else
      notation_write(&page->notation, page->numbers[page->written++], true, page->text);
  }
  text_add(page->text, "]");
}

void brackets_render(struct target *target, const struct tensor *tensor, int indent,
                     const struct print_options *options, struct text *text) {
  if (tensor_count(tensor) == 0) {
    text_add(text, "[]");
    return;
  }
  struct page page = {target,       tensor,
                      options,      .capacity = 1,
                      .text = text, .summarized = tensor_count(tensor) > options->threshold};
  for (int d = 0; d < tensor->rank; d++)
    page.capacity = saturating_product(page.capacity, shown_size(&page, d));
  page.capacity = MIN(page.capacity, (int64_t)options->max_output / LEAST_BYTES_PER_ELEMENT + 2);
  page.numbers = ARENA_NEW(&target->arena, union number, (size_t)page.capacity);
  int64_t index[RANK_LIMIT] = {0};
  if (tensor->rank == 0)
    gather_run(&page, index, 1);
  else if (page.capacity > 0)
    gather(&page, index, 0);
  if (!target_ok(target))
    return;
  page.notation = notation_choose(tensor_number_kind(tensor), tensor->dtype->size, page.numbers,
                                  (size_t)page.count, options);
  if (tensor->rank == 0)
    notation_write(&page.notation, page.numbers[0], true, text);
  else
    write_dimension(&page, 0, indent);
}
