#include "adapters/collectives.h"

#include "adapters/torch/process_groups.h"
#include "base/numbers.h"
#include "base/text.h"
#include "python/containers.h"

#include <string.h>

/* ---- By Python's frames */

static bool is_public_call(const struct python_frame *frame) {
  static const char *const OTHERS[] = {"_", "<", "get_", "is_", "wrapper", NULL};
  return string_ends_with(frame->file, "torch/distributed/distributed_c10d.py") &&
         !string_starts_with_any(frame->function, OTHERS);
}

static struct tensor_identity tensor_given(struct python *python,
                                           const struct python_frame *frame) {
  static const char *const NAMES[] = {"tensor",  "input_tensor",      "input",
                                      "tensors", "input_tensor_list", "input_list"};
  /* What is pickled has a size of its own on each rank. */
  for (size_t i = 0; i < COUNT_OF(NAMES) && !strstr(frame->function, "object"); i++) {
    uint64_t value = python_variables_find(frame->variables, NAMES[i]);
    if (python_is_container(python_kind_of(python, value)))
      value = python_item_at(python, value, 0);
    struct tensor_identity tensor = objects_find_tensor(python, value);
    if (tensor.object)
      return tensor;
  }
  return (struct tensor_identity){0};
}

/* The outermost counts, since one such as all_gather_object is made of others. */
static bool find_by_python(struct python *python, struct python_frames frames,
                           struct collective *collective) {
  for (size_t i = frames.count; i-- > 0;) {
    const struct python_frame *frame = &frames.items[i];
    if (!is_public_call(frame))
      continue;
    *collective = (struct collective){
        .name = frame->function,
        .tensor = tensor_given(python, frame),
        .members = torch_list_members(python, python_variables_find(frame->variables, "group")),
        .is_awaited = true};
    return true;
  }
  return false;
}

bool collectives_is_in_loader(struct python_frames frames) {
  for (size_t i = 0; i < frames.count; i++)
    if (string_ends_with(frames.items[i].file, "torch/utils/data/dataloader.py"))
      return true;
  return false;
}

/* ---- By native frames and gloo's own records */

static bool is_inside(const struct frames *frames, const char *function) {
  for (int level = 0; level < frames->count; level++) {
    const char *name = frames->items[level].function;
    const char *found = strstr(name, function);
    if (found && found < name + strcspn(name, "(")) /* and not among its parameters */
      return true;
  }
  return false;
}

static int64_t count_of(struct python *python, uint64_t tensor) {
  if (!tensor)
    return 0;
  WITH_SCRATCH(python->request);
  return tensor_count(
      tensor_absorb_error(python->request, FAMILIES[0]->read(python->program, tensor)));
}

/* Which thread has taken which work is chance, so the choice must not depend on their order. */
static const struct torch_work *choose_work(struct python *python, const struct array *works) {
  const struct torch_work *best = works->items;
  for (const struct torch_work *work = best + 1;
       work < (const struct torch_work *)works->items + works->count; work++) {
    int order = strcmp(work->name, best->name);
    if (order < 0 ||
        (order == 0 && count_of(python, work->tensor) > count_of(python, best->tensor)))
      best = work;
  }
  return best;
}

struct collective collectives_find(struct python *python, struct python_frames python_frames,
                                   const struct frames *frames) {
  struct collective collective = {.members = array_create(python->request->arena, sizeof(int64_t))};
  if (find_by_python(python, python_frames, &collective))
    return collective;
  if (is_inside(frames, "RecvWork::wait") || is_inside(frames, "SendWork::wait")) {
    collective.name = is_inside(frames, "RecvWork::wait") ? "recv" : "send";
    collective.is_awaited = true;
    return collective;
  }
  struct array works = torch_list_works(python);
  if (works.count == 0)
    return collective;
  const struct torch_work *work = choose_work(python, &works);
  return (struct collective){.name = work->name,
                             .tensor.object = work->tensor,
                             .members = torch_list_members(python, work->group),
                             .others = works.count - 1,
                             .is_awaited = is_inside(frames, "c10d::") ||
                                           is_inside(frames, "ivalue::Future::wait")};
}
