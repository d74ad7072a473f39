#include "command/whereabouts.h"

#include "base/attempt.h"
#include "command/stack_python.h"
#include "program/frame_names.h"
#include "python/interpreter.h"

struct current_call whereabouts_find_call(struct program *program, const struct frames *frames) {
  struct attempt attempt = attempt_begin(program->request);
  struct current_call current = operators_find_call(program, frames);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) ? current : (struct current_call){0};
}

static void read_python(struct python *python, struct whereabouts *whereabouts) {
  const struct python_threads *threads = python_threads_of(python);
  whereabouts->exception = python_threads_exception(threads);
  if (threads->selected)
    whereabouts->python = threads->selected->frames;
  else if (threads->count > 0) /* a worker does what the main thread has asked for */
    whereabouts->python = threads->items[0].frames;
  if (whereabouts->exception && whereabouts->exception->frames.count > 0 &&
      !whereabouts->current.call)
    whereabouts->python = whereabouts->exception->frames;
}

bool whereabouts_read(struct program *program, const struct regions *regions,
                      struct whereabouts *whereabouts) {
  *whereabouts = (struct whereabouts){.program = program, .frames = frames_list(program, regions)};
  if (!request_ok(program->request))
    return false;
  frames_name(program, &whereabouts->frames);
  whereabouts->current = whereabouts_find_call(program, &whereabouts->frames);
  whereabouts->node =
      operators_family()->operators->find_running_node(program, &whereabouts->frames);
  struct python *python = python_of(program);
  if (python)
    read_python(python, whereabouts);
  return request_ok(program->request);
}

/* The innermost that a frame is a method of. */
static const char *module_of(struct python *python, struct python_frames frames,
                             struct names *names) {
  for (size_t i = 0; i < frames.count; i++) {
    uint64_t self = python_variables_find(frames.items[i].variables, "self");
    if (models_is_module(python_type_of(python, self)))
      return names_label(names, self).name;
  }
  return NULL;
}

static void describe_python(struct result *record, const struct whereabouts *whereabouts,
                            struct names *names) {
  struct python *python = python_of(whereabouts->program);
  struct python_frames frames = whereabouts->python;
  const struct python_frame *frame = frames.items;
  for (size_t i = frames.count; i-- > 0;)
    if (!frames.items[i].is_library && !python_frame_is_generated(&frames.items[i]))
      frame = &frames.items[i];
  python_stack_describe_place(record, frame);
  result_add_text(record, "module", module_of(python, frames, names));
  bool is_of_exception =
      whereabouts->exception && frames.items == whereabouts->exception->frames.items;
  result_add_flag(record, "on_main_thread_instead",
                  !is_of_exception && !python_threads_of(python)->selected);
}

void whereabouts_describe(struct result *record, const struct whereabouts *whereabouts,
                          struct names *names) {
  if (whereabouts->python.count > 0)
    describe_python(result_add_record(record, "python"), whereabouts, names);
  else
    result_add_null(record, "python");
  if (!whereabouts->node.name) {
    result_add_null(record, "node");
    return;
  }
  struct result *node = result_add_record(record, "node");
  result_add_text(node, "name", whereabouts->node.name);
  result_add_optional_address(node, "address", whereabouts->node.address);
  result_add_text(node, "place", names_place_of(names, whereabouts->node.address));
}
