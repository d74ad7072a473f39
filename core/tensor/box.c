/* The box's dimensions become axes, sorted from the widest step in memory to the narrowest. The
 * inner axes whose elements lie close together are "near": they are read many elements at a time
 * into a window, and picked out of that. The outer axes are stepped through one by one. */
#include "tensor/box.h"

#include "base/numbers.h"
#include "memory/space.h"

#include <string.h>

/* Gaps this small are read along with the elements. They are under a page, so they cannot make a
 * read fail that would otherwise succeed. */
enum { GAP_BYTES = 512 };
enum { WINDOW_BYTES = 1 << 16 };

struct axis {
  int64_t size;
  int64_t source_step; /* in bytes of the tensor's space; never negative */
  int64_t output_step; /* in bytes of the output */
  int64_t pick_step;   /* in entries of the gather table */
  int64_t span;        /* the bytes that this axis and the inner ones cover, if they are near */
  bool is_solid;       /* they are one run, both in the space and in the output */
};

/* One element's place in the tensor's data, in its gather table and in the output. */
struct cursor {
  int64_t offset;
  int64_t pick;
  char *output;
};

struct fetch {
  struct request *request;
  const struct tensor *tensor;
  struct axis axes[RANK_LIMIT + 1]; /* the widest step first; the last stands for one element */
  int axis_count;                   /* without that last one */
  int first_near;
  char *window;
};

/* Copies `count` positions of `axis` out of the window. */
static void copy_out(const struct axis *axis, int64_t count, const char *source, char *output) {
  if (axis->is_solid) {
    memcpy(output, source, (size_t)(count * axis->source_step));
    return;
  }
  const struct axis *inner = axis + 1;
  int64_t run_bytes = inner->is_solid ? inner->span : 0;
  for (int64_t i = 0; i < count; i++) {
    /* The common sizes are constants, which the compiler turns into moves. */
    if (run_bytes == sizeof(uint32_t))
      memcpy(output, source, sizeof(uint32_t));
    else if (run_bytes == sizeof(uint16_t))
      memcpy(output, source, sizeof(uint16_t));
    else if (run_bytes == sizeof(uint64_t))
      memcpy(output, source, sizeof(uint64_t));
    else if (run_bytes == 1)
      *output = *source;
    else
      copy_out(inner, inner->size, source, output);
    source += axis->source_step;
    output += axis->output_step;
  }
}

static void fetch_near(struct fetch *fetch, const struct axis *axis, uint64_t address,
                       char *output) {
  if (axis->is_solid) {
    space_read(fetch->tensor->space, fetch->request, READ_DATA, address, output,
               (size_t)axis->span);
    return;
  }
  const struct axis *inner = axis + 1;
  int64_t per_window = axis->size;
  if (axis->source_step != 0)
    per_window = 1 + (WINDOW_BYTES - inner->span) / axis->source_step;
  int64_t done = 0;
  while (done < axis->size && request_ok(fetch->request)) {
    int64_t count = MIN(per_window, axis->size - done);
    uint64_t start = address + (uint64_t)(done * axis->source_step);
    size_t length = (size_t)((count - 1) * axis->source_step + inner->span);
    if (space_read(fetch->tensor->space, fetch->request, READ_DATA, start, fetch->window, length))
      copy_out(axis, count, fetch->window, output + done * axis->output_step);
    done += count;
  }
}

static void fetch_axis(struct fetch *fetch, int level, int64_t offset, int64_t pick, char *output) {
  const struct tensor *tensor = fetch->tensor;
  const struct axis *axis = &fetch->axes[level];
  if (level == fetch->first_near) {
    if (tensor->place.table)
      offset += tensor->place.table[pick];
    fetch_near(fetch, axis, tensor->data + (uint64_t)offset, output);
    return;
  }
  for (int64_t i = 0; i < axis->size && request_ok(fetch->request); i++)
    fetch_axis(fetch, level + 1, offset + i * axis->source_step, pick + i * axis->pick_step,
               output + i * axis->output_step);
}

/* Gathered axes go outermost, because their elements can be anywhere. */
static bool belongs_outside(const struct axis *axis, const struct axis *other) {
  if (other->pick_step != 0)
    return false;
  return axis->pick_step != 0 || axis->source_step > other->source_step;
}

static void insert_axis(struct fetch *fetch, struct axis axis) {
  int at = fetch->axis_count;
  while (at > 0 && belongs_outside(&axis, &fetch->axes[at - 1])) {
    fetch->axes[at] = fetch->axes[at - 1];
    at--;
  }
  fetch->axes[at] = axis;
  fetch->axis_count++;
}

/* An axis that runs backwards in memory is read forwards, and written backwards. */
static void reverse_axis(struct axis *axis, struct cursor *start) {
  int64_t last = axis->size - 1;
  start->offset += last * axis->source_step;
  start->pick += last * axis->pick_step;
  start->output += last * axis->output_step;
  axis->source_step = -axis->source_step;
  axis->pick_step = -axis->pick_step;
  axis->output_step = -axis->output_step;
}

/* Makes the axes, and moves `start` to the element that is read first. Returns the size of the
 * output in bytes. */
static int64_t plan_axes(struct fetch *fetch, const struct box *box, struct cursor *start) {
  const struct tensor *tensor = fetch->tensor;
  int64_t element_size = tensor->dtype->size;
  int64_t output_size = element_size;
  fetch->axis_count = 0;
  for (int d = tensor->rank - 1; d >= 0; d--) {
    struct axis axis = {
        .size = box->sizes[d],
        .source_step = tensor->place.direct.strides[d],
        .output_step = output_size,
        .pick_step = tensor->place.pick.strides[d],
    };
    start->offset += box->start[d] * axis.source_step;
    start->pick += box->start[d] * axis.pick_step;
    if (axis.size > 1) {
      if (axis.source_step < 0)
        reverse_axis(&axis, start);
      insert_axis(fetch, axis);
    }
    output_size *= box->sizes[d];
  }
  fetch->axes[fetch->axis_count] = (struct axis){
      .size = 1,
      .source_step = element_size,
      .output_step = element_size,
      .span = element_size,
      .is_solid = true,
  };
  return output_size;
}

static void find_near_axes(struct fetch *fetch) {
  fetch->first_near = fetch->axis_count;
  while (fetch->first_near > 0) {
    const struct axis *inner = &fetch->axes[fetch->first_near];
    struct axis *axis = &fetch->axes[fetch->first_near - 1];
    axis->is_solid =
        inner->is_solid && axis->source_step == inner->span && axis->output_step == inner->span;
    bool has_small_gaps =
        inner->span <= WINDOW_BYTES && axis->source_step <= inner->span + GAP_BYTES;
    bool is_near = axis->pick_step == 0 && (axis->is_solid || has_small_gaps);
    if (!is_near)
      return;
    axis->span = (axis->size - 1) * axis->source_step + inner->span;
    fetch->first_near--;
  }
}

static void reverse_bytes(char *word, int width) {
  for (int i = 0; i < width / 2; i++) {
    char byte = word[i];
    word[i] = word[width - 1 - i];
    word[width - 1 - i] = byte;
  }
}

static void swap_byte_order(const struct dtype *dtype, char *bytes, int64_t size) {
  int width = dtype->kind == NUMBER_COMPLEX ? dtype->size / 2 : dtype->size;
  for (char *word = bytes; word < bytes + size; word += width)
    reverse_bytes(word, width);
}

bool box_read(struct request *request, const struct tensor *tensor, const struct box *box,
              void *bytes) {
  char window[WINDOW_BYTES];
  /* An initialiser would clear every axis, which costs more than reading a small box. */
  struct fetch fetch;
  fetch.request = request;
  fetch.tensor = tensor;
  fetch.window = window;
  struct cursor start = {
      .offset = tensor->place.direct.offset,
      .pick = tensor->place.pick.offset,
      .output = bytes,
  };
  int64_t size = plan_axes(&fetch, box, &start);
  find_near_axes(&fetch);
  if (!tensor->all_zeros)
    fetch_axis(&fetch, 0, start.offset, start.pick, start.output);
  if (tensor->all_zeros || !request_ok(request))
    memset(bytes, 0, (size_t)size);
  if (tensor->byte_swapped)
    swap_byte_order(tensor->dtype, bytes, size);
  return request_ok(request);
}
