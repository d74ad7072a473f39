/* How a number is written depends on all the others that are shown. So the shown elements are first
 * collected, then a notation is chosen, and only then are they written. */
#include "render/brackets.h"

#include "base/numbers.h"
#include "render/notation.h"
#include "tensor/elements.h"

/* A comma and a space follow each element, which has at least one digit. */
enum { SEPARATOR_WIDTH = 2, LEAST_BYTES_PER_ELEMENT = 1 + SEPARATOR_WIDTH };

/* The last element has no separator, and writing stops only once it is past the limit. */
enum { SPARE_ELEMENTS = 2 };

struct rendering {
  struct request *request;
  const struct tensor *tensor;
  const struct print_options *options;
  bool is_summarized;
  union number *numbers; /* the shown elements, in order, as far as the output can reach */
  int64_t capacity;
  int64_t collected;
  int64_t written;
  struct notation notation;
  struct text *text;
};

static bool is_longer_than_edges(const struct tensor *tensor, const struct print_options *options,
                                 int d) {
  /* Doubling `edgeitems` could overflow. */
  return tensor->sizes[d] - options->edgeitems > options->edgeitems;
}

bool brackets_leave_out(const struct tensor *tensor, const struct print_options *options) {
  if (tensor_count(tensor) <= options->threshold)
    return false;
  for (int d = 0; d < tensor->rank; d++)
    if (is_longer_than_edges(tensor, options, d))
      return true;
  return false;
}

static bool has_gap(const struct rendering *rendering, int d) {
  return rendering->is_summarized && is_longer_than_edges(rendering->tensor, rendering->options, d);
}

static int64_t shown_size(const struct rendering *rendering, int d) {
  return has_gap(rendering, d) ? 2 * rendering->options->edgeitems : rendering->tensor->sizes[d];
}

/* Returns false once there is no need to go on. */
static bool collect_run(struct rendering *rendering, const int64_t *index, int64_t count) {
  count = MIN(count, rendering->capacity - rendering->collected);
  elements_read(rendering->request, rendering->tensor, index, count,
                rendering->numbers + rendering->collected);
  rendering->collected += count;
  double progress = (double)rendering->collected / (double)rendering->capacity;
  return request_keep_going(rendering->request, "reading", progress) &&
         rendering->collected < rendering->capacity;
}

/* Returns false once there is no need to go on. */
static bool collect_dimension(struct rendering *rendering, int64_t *index, int d) {
  int64_t size = rendering->tensor->sizes[d];
  int64_t edge = rendering->options->edgeitems;
  index[d] = 0;
  if (d == rendering->tensor->rank - 1) {
    if (!has_gap(rendering, d))
      return collect_run(rendering, index, size);
    collect_run(rendering, index, edge);
    index[d] = size - edge;
    return collect_run(rendering, index, edge);
  }
  int64_t shown = shown_size(rendering, d);
  int64_t skipped = size - shown;
  for (int64_t i = 0; i < shown; i++) {
    index[d] = i < edge ? i : skipped + i;
    if (!collect_dimension(rendering, index, d + 1))
      return false;
  }
  return true;
}

static void collect_shown(struct rendering *rendering) {
  int64_t shown = 1;
  for (int d = 0; d < rendering->tensor->rank; d++)
    shown = saturating_product(shown, shown_size(rendering, d));
  int64_t reachable =
      (int64_t)rendering->options->max_output / LEAST_BYTES_PER_ELEMENT + SPARE_ELEMENTS;
  rendering->capacity = MIN(shown, reachable);
  rendering->numbers =
      ARENA_NEW(rendering->request->arena, union number, (size_t)rendering->capacity);
  int64_t index[RANK_LIMIT] = {0};
  if (rendering->tensor->rank == 0)
    collect_run(rendering, index, 1);
  else if (rendering->capacity > 0)
    collect_dimension(rendering, index, 0);
}

static void write_next_number(struct rendering *rendering) {
  notation_write(&rendering->notation, rendering->numbers[rendering->written], true,
                 rendering->text);
  rendering->written++;
}

static void write_line_break(struct text *text, int newlines, int indent) {
  text_add(text, ",");
  text_repeat(text, '\n', (size_t)newlines);
  text_repeat(text, ' ', (size_t)indent);
}

static void write_dimension(struct rendering *rendering, int d, int indent) {
  const struct print_options *options = rendering->options;
  struct text *text = rendering->text;
  int inner_dimensions = rendering->tensor->rank - 1 - d;
  bool is_row = inner_dimensions == 0;
  int64_t entries = shown_size(rendering, d);
  if (has_gap(rendering, d))
    entries++;
  int64_t room = options->linewidth - indent;
  int64_t per_line = MAX(1, room / (notation_width(&rendering->notation) + SEPARATOR_WIDTH));
  text_add(text, "[");
  for (int64_t i = 0; i < entries && text->length <= options->max_output; i++) {
    if (i > 0) {
      if (!is_row)
        write_line_break(text, inner_dimensions, indent + 1);
      else if (i % per_line == 0)
        write_line_break(text, 1, indent + 1);
      else
        text_add(text, ", ");
    }
    if (has_gap(rendering, d) && i == options->edgeitems)
      text_add(text, is_row && i > 0 ? " ..." : "...");
    else if (is_row)
      write_next_number(rendering);
    else
      write_dimension(rendering, d + 1, indent + 1);
  }
  text_add(text, "]");
}

void brackets_render(struct request *request, const struct tensor *tensor, int indent,
                     const struct print_options *options, struct text *text) {
  if (tensor_count(tensor) == 0) {
    text_add(text, "[]");
    return;
  }
  struct rendering rendering = {
      .request = request,
      .tensor = tensor,
      .options = options,
      .is_summarized = tensor_count(tensor) > options->threshold,
      .text = text,
  };
  collect_shown(&rendering);
  if (!request_ok(request))
    return;
  rendering.notation = notation_choose(tensor_number_kind(tensor), tensor->dtype->size,
                                       rendering.numbers, (size_t)rendering.collected, options);
  if (tensor->rank == 0)
    write_next_number(&rendering);
  else
    write_dimension(&rendering, 0, indent);
}
