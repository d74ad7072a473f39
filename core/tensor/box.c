#include "tensor/box.h"

#include "base/numbers.h"
#include "target/memory.h"

#include <string.h>

/* Gaps this small are read along with the elements. They are under a page, so they cannot make a
 * read fail that would otherwise succeed. */
enum { GAP_BYTES = 512, WINDOW_BYTES = 1 << 16 };

struct axis {
  int64_t size, from, to, pick; /* steps in the target, in the output, and in the gather table */
  int64_t span;  /* the bytes that this axis and the inner ones cover, if they are near */
  bool is_solid; /* they are one run, in the target and in the output */
};

struct fetch {
  struct target *target;
  const struct tensor *tensor;
  struct axis axes[RANK_LIMIT + 1]; /* the widest step first; the last stands for one element */
  int first_near;
  char *window;
};

static void copy_out(const struct axis *axis, int64_t count, const char *from, char *to) {
  if (axis->is_solid) {
    memcpy(to, from, (size_t)(count * axis->from));
    return;
  }
  /* Constant sizes, which the compiler turns into moves. */
  int64_t run = axis[1].is_solid ? axis[1].span : 0;
  for (int64_t i = 0; i < count; i++, from += axis->from, to += axis->to)
    if (run == 4)
      memcpy(to, from, 4);
    else if (run == 2)
      memcpy(to, from, 2);
    else
      copy_out(axis + 1, axis[1].size, from, to);
}

static void fetch_near(struct fetch *fetch, const struct axis *axis, uint64_t address, char *to) {
  if (axis->is_solid) {
    memory_read_data(fetch->target, address, to, (size_t)axis->span);
    return;
  }
  int64_t at_once = axis->from ? 1 + (WINDOW_BYTES - axis[1].span) / axis->from : axis->size;
  for (int64_t done = 0, count; done < axis->size && target_ok(fetch->target); done += count) {
    count = MIN(at_once, axis->size - done);
    if (memory_read_data(fetch->target, address + (uint64_t)(done * axis->from), fetch->window,
                         (size_t)((count - 1) * axis->from + axis[1].span)))
      copy_out(axis, count, fetch->window, to + done * axis->to);
  }
}

static void fetch_axis(struct fetch *fetch, int level, int64_t from, int64_t pick, char *to) {
  const struct tensor *tensor = fetch->tensor;
  const struct axis *axis = &fetch->axes[level];
  if (level == fetch->first_near)
    fetch_near(fetch, axis,
               tensor->data +
                   (uint64_t)(from + (tensor->place.table ? tensor->place.table[pick] : 0)),
               to);
  else
    for (int64_t i = 0; i < axis->size && target_ok(fetch->target); i++)
      fetch_axis(fetch, level + 1, from + i * axis->from, pick + i * axis->pick, to + i * axis->to);
}

static void insert_axis(struct axis *axes, int count, struct axis axis) {
  for (; count > 0 && !axes[count - 1].pick && (axis.pick || axis.from > axes[count - 1].from);
       count--)
    axes[count] = axes[count - 1];
  axes[count] = axis;
}

static void find_near_axes(struct fetch *fetch, int count) {
  for (fetch->first_near = count; fetch->first_near > 0; fetch->first_near--) {
    struct axis *inner = &fetch->axes[fetch->first_near], *axis = inner - 1;
    axis->is_solid = inner->is_solid && axis->from == inner->span && axis->to == inner->span;
    if (axis->pick ||
        !(axis->is_solid || (inner->span <= WINDOW_BYTES && axis->from <= inner->span + GAP_BYTES)))
      break;
    axis->span = (axis->size - 1) * axis->from + inner->span;
  }
}

static void swap_bytes(const struct dtype *dtype, char *bytes, int64_t size) {
  int width = dtype->kind == NUMBER_COMPLEX ? dtype->size / 2 : dtype->size;
  for (char *word = bytes; word < bytes + size; word += width)
    for (char *low = word, *high = word + width - 1; low < high; low++, high--) {
      char byte = *low;
      *low = *high;
      *high = byte;
    }
}

bool box_read(struct target *target, const struct tensor *tensor, const struct box *box,
              void *bytes) {
  char window[WINDOW_BYTES], *to = bytes;
  struct fetch fetch;
  const struct mapping *place = &tensor->place;
  int64_t from = place->direct.offset, pick = place->pick.offset, size = tensor->dtype->size;
  int count = 0;
  for (int d = tensor->rank - 1; d >= 0; size *= box->sizes[d--]) {
    struct axis axis = {box->sizes[d], place->direct.strides[d], size,
                        .pick = place->pick.strides[d]};
    from += box->start[d] * axis.from;
    pick += box->start[d] * axis.pick;
    if (axis.from < 0 && axis.size > 1) { /* read it forwards, and write it backwards */
      from += (axis.size - 1) * axis.from;
      pick += (axis.size - 1) * axis.pick;
      to += (axis.size - 1) * axis.to;
      axis = (struct axis){axis.size, -axis.from, -axis.to, .pick = -axis.pick};
    }
    if (axis.size > 1)
      insert_axis(fetch.axes, count++, axis);
  }
  int64_t element = tensor->dtype->size;
  fetch.axes[count] = (struct axis){1, element, element, .span = element, .is_solid = true};
  fetch.target = target;
  fetch.tensor = tensor;
  fetch.window = window;
  find_near_axes(&fetch, count);
  if (!tensor->all_zeros)
    fetch_axis(&fetch, 0, from, pick, to);
  if (tensor->all_zeros || !target_ok(target))
    memset(bytes, 0, (size_t)size);
  if (tensor->byte_swapped)
    swap_bytes(tensor->dtype, bytes, size);
  return target_ok(target);
}
