#include "adapters/progress.h"

#include "adapters/models.h"
#include "adapters/objects.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "python/containers.h"
#include "python/numbers.h"
#include "python/scopes.h"
#include "python/threads.h"
#include "tensor/doubts.h"
#include "tensor/elements.h"

#include <string.h>

/* ---- Inside a step */

/* A compiled step goes on in a function that is named after it. */
static const char *find_stepping(struct python *python, struct python_frames frames) {
  for (size_t i = 0; i < frames.count; i++) {
    const struct python_frame *frame = &frames.items[i];
    const struct python_type *type =
        python_type_of(python, python_variables_find(frame->variables, "self"));
    if (models_is_optimizer(type) &&
        (string_equals(frame->function, "step") || strstr(frame->function, "resume_in_step")))
      return string_printable(python->request->arena, type->name);
  }
  return NULL;
}

const char *progress_why_half_updated(struct python *python) {
  static const char OUTCOME[] = "so some parameters and their state may be a step ahead of others";
  const struct python_threads *threads = python_threads_of(python);
  const char *inside = NULL;
  const char *left = find_stepping(python, threads->uncaught.frames);
  for (size_t i = 0; i < threads->count && !inside; i++) {
    inside = find_stepping(python, threads->items[i].frames);
    if (!left)
      left = find_stepping(python, threads->items[i].exception.frames);
  }
  struct arena *arena = python->request->arena;
  if (inside)
    return arena_format(arena, "the program was stopped inside an optimizer step, of %s, %s",
                        inside, OUTCOME);
  return left ? arena_format(arena, "an exception has ended an optimizer step, of %s, %s", left,
                             OUTCOME)
              : NULL;
}

/* ---- Counters */

static const char *const COUNTER_NAMES[] = {"step",     "steps",     "global_step", "iteration",
                                            "iter_num", "batch_idx", "epoch"};

struct best_counter {
  bool is_found;
  uint64_t seniority;
  int64_t value;
};

static void offer(struct python *python, struct best_counter *best, uint64_t seniority,
                  uint64_t object) {
  int64_t value;
  if (python_kind_of(python, object) == PYTHON_INT && python_integer(python, object, &value) &&
      (!best->is_found || seniority < best->seniority))
    *best = (struct best_counter){.is_found = true, .seniority = seniority, .value = value};
}

struct array progress_list_counters(struct python *python) {
  struct arena *arena = python->request->arena;
  struct array counters = array_create(arena, sizeof(struct counter));
  struct python_scopes scopes = python_scopes_of(python);
  for (size_t n = 0; n < COUNT_OF(COUNTER_NAMES); n++) {
    const char *name = COUNTER_NAMES[n];
    struct best_counter variable = {0};
    struct best_counter attribute = {0};
    for (const struct python_scope *scope = scopes.items; scope < scopes.items + scopes.count;
         scope++) {
      if (scope->is_library)
        continue;
      offer(python, &variable, scope->seniority, python_variables_find(scope->variables, name));
      offer(python, &attribute, scope->seniority,
            python_stored(python, python_variables_find(scope->variables, "self"), name));
    }
    if (variable.is_found)
      array_append(&counters, &(struct counter){.name = name, .value = variable.value}, 1);
    if (attribute.is_found)
      array_append(
          &counters,
          &(struct counter){.name = arena_format(arena, "self.%s", name), .value = attribute.value},
          1);
  }
  return counters;
}

struct step_count {
  struct python *python;
  bool is_known;
  int64_t most;
};

static bool read_step(struct python *python, uint64_t object, int64_t *step) {
  struct request *request = python->request;
  if (python_integer(python, object, step))
    return true;
  const struct tensor *tensor = objects_read_tensor(python, object);
  if (!tensor || tensor->reason || tensor->shape_only || tensor->form != FORM_DENSE ||
      tensor_count(tensor) != 1 || tensor_find_doubts(request, tensor).count > 0)
    return false;
  union number number;
  struct attempt attempt = attempt_begin(request);
  elements_read_flat(request, tensor, 0, 1, &number);
  long double real = number_real(tensor_number_kind(tensor), number);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND) || !(real >= 0 && real < EXACT_INTEGER_LIMIT))
    return false;
  *step = (int64_t)real;
  return true;
}

static bool count_step(void *context, uint64_t key, uint64_t state) {
  (void)key;
  struct step_count *count = context;
  WITH_SCRATCH(count->python->request);
  int64_t step;
  if (read_step(count->python, python_dict_get(count->python, state, "step"), &step)) {
    count->most = count->is_known ? MAX(count->most, step) : step;
    count->is_known = true;
  }
  return true;
}

bool progress_count_steps(struct python *python, uint64_t optimizer, int64_t *steps) {
  struct step_count count = {.python = python};
  python_each_item_unordered(python, python_stored(python, optimizer, "state"), count_step, &count);
  *steps = count.most;
  return count.is_known;
}
