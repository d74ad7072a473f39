#include "command/stack_python.h"

#include "base/numbers.h"
#include "command/python_text.h"
#include "python/interpreter.h"
#include "python/repr.h"
#include "python/threads.h"
#include "render/line.h"
#include "search/names.h"

#include <string.h>

struct describing {
  const struct python_stack *stack;
  struct python *python;
  struct print_options options;
  bool wants_all;    /* every frame is shown, and with its variables */
  bool needs_values; /* of every frame, even so */
};

/* A function that only passes a call on, or starts a thread or a script. */
static bool is_plumbing(const struct python_frame *frame) {
  static const char *const FILES[] = {"<frozen importlib", "<frozen runpy", "/runpy.py"};
  static const char *const FUNCTIONS[] = {"_call_impl",
                                          "_wrapped_call_impl",
                                          "inner",
                                          "wrapper",
                                          "wrapped",
                                          "wrapped_fn",
                                          "wrap_fn",
                                          "decorate_context",
                                          "decorate_autocast",
                                          "_fn",
                                          "_use_grad",
                                          "__call__",
                                          "_bootstrap",
                                          "_bootstrap_inner",
                                          "_engine_run_backward",
                                          "handle_torch_function",
                                          "maybe_fallback",
                                          "compile_wrapper"};
  for (size_t i = 0; i < COUNT_OF(FILES); i++)
    if (strstr(frame->file, FILES[i]))
      return true;
  for (size_t i = 0; i < COUNT_OF(FUNCTIONS) && frame->is_library; i++)
    if (string_equals(frame->function, FUNCTIONS[i]))
      return true;
  return false;
}

/* What a module has imported or defined says nothing about where the program is. */
static bool is_definition(struct python *python, const struct python_variable *variable) {
  const struct python_type *type = python_type_of(python, variable->value);
  return string_starts_with(variable->name, "__") || type->kind == PYTHON_MODULE ||
         type->kind == PYTHON_CLASS || type->kind == PYTHON_FUNCTION ||
         string_equals(type->name, "builtin_function_or_method");
}

static void describe_variables(const struct describing *describing, struct result *record,
                               const struct python_frame *frame, bool are_shown) {
  const struct python_stack *stack = describing->stack;
  struct python *python = describing->python;
  struct result *locals = result_add_record(record, "locals");
  for (size_t i = 0; i < frame->variables.count; i++) {
    const struct python_variable *variable = &frame->variables.items[i];
    if (frame->is_module_level && is_definition(python, variable))
      continue;
    const struct census_entry *tensor =
        census_find(stack->census, objects_find_tensor(python, variable->value).object);
    if (tensor)
      stack->mention(stack->context, tensor);
    /* Of a library's variables, only the tensors are likely to matter. */
    bool is_wanted = are_shown && (!frame->is_library || tensor || describing->wants_all);
    if (is_wanted || describing->needs_values)
      result_append_text(
          locals, string_printable(record->arena, variable->name),
          python_text_line(python, variable->value, &describing->options, ONE_LINE_WIDTH));
  }
}

void python_stack_describe_place(struct result *record, const struct python_frame *frame) {
  result_add_text(record, "function", frame->function);
  result_add_text(record, "file", frame->file);
  if (frame->line)
    result_add_integer(record, "line", frame->line);
  else
    result_add_null(record, "line");
}

static struct result *describe_frame(const struct describing *describing, struct result *list,
                                     const struct python_frame *frame, bool is_innermost,
                                     bool has_own_variables) {
  struct python *python = describing->python;
  struct result *record = result_add_record(list, NULL);
  python_stack_describe_place(record, frame);
  uint64_t self = python_variables_find(frame->variables, "self");
  bool is_module = models_is_module(python_type_of(python, self));
  result_add_text(record, "module",
                  is_module ? names_label(describing->stack->census->names, self).name : NULL);
  bool is_folded = !describing->wants_all && !is_innermost && is_plumbing(frame);
  bool shows_variables = describing->wants_all || is_innermost || !frame->is_library;
  describe_variables(describing, record, frame, shows_variables && has_own_variables);
  result_add_flag(result_details(record), "is_folded", is_folded);
  return record;
}

/* The frames are in order, so the search starts from the level of the one before. A frame that is
 * not found goes after them all. */
static int level_of(const struct python_stack *stack, const struct python_frame *frame, int from) {
  if (!frame->native_address)
    return from;
  return frames_level_of(stack->invocation->program, stack->native, from, frame->native_address);
}

static bool is_running(const struct python_thread *thread, const struct python_frame *frame) {
  for (size_t i = 0; thread && i < thread->frames.count; i++)
    if (thread->frames.items[i].address == frame->address)
      return true;
  return false;
}

struct result *python_stack_describe_exception(struct result *result, struct python *python,
                                               const struct python_exception *exception) {
  static const char *const STATES[] = {[EXCEPTION_RAISED] = "raised",
                                       [EXCEPTION_HANDLED] = "handled",
                                       [EXCEPTION_UNCAUGHT] = "uncaught"};
  struct result *record = result_add_record(result, "exception");
  result_add_text(record, "type", python_type_of(python, exception->object)->name);
  result_add_text(record, "message", python_exception_message(python, exception->object));
  result_add_text(record, "state", STATES[exception->state]);
  return record;
}

static void describe_exception(const struct describing *describing,
                               const struct python_thread *thread,
                               const struct python_exception *exception, struct result *result) {
  struct result *record = python_stack_describe_exception(result, describing->python, exception);
  struct result *frames = result_add_list(record, "traceback");
  for (size_t i = 0; i < exception->frames.count; i++) {
    const struct python_frame *frame = &exception->frames.items[i];
    describe_frame(describing, frames, frame, i == 0, !is_running(thread, frame));
  }
}

bool python_stack_exists(struct program *program) {
  struct python *python = python_of(program);
  return python && python_threads_of(python)->selected;
}

static bool list_tensors_in(struct python *python, struct python_frames frames,
                            struct array *tensors) {
  bool needs_names = false;
  for (size_t i = 0; i < frames.count; i++) {
    struct python_variables variables = frames.items[i].variables;
    for (size_t v = 0; v < variables.count; v++) {
      struct tensor_identity tensor = objects_find_tensor(python, variables.items[v].value);
      if (tensor.object)
        array_append(tensors, &tensor, 1);
      if (tensor.object || models_is_module(python_type_of(python, variables.items[v].value)))
        needs_names = true;
    }
  }
  return needs_names;
}

bool python_stack_list_tensors(struct program *program, struct array *tensors) {
  struct python *python = python_of(program);
  const struct python_threads *threads = python_threads_of(python);
  bool needs_names = list_tensors_in(python, threads->uncaught.frames, tensors);
  if (threads->selected) {
    needs_names |= list_tensors_in(python, threads->selected->frames, tensors);
    needs_names |= list_tensors_in(python, threads->selected->exception.frames, tensors);
  }
  return needs_names;
}

void python_stack_describe(const struct python_stack *stack) {
  struct invocation *invocation = stack->invocation;
  struct result *result = invocation->result;
  struct describing describing = {.stack = stack,
                                  .python = python_of(invocation->program),
                                  .options = options_for_printing(&invocation->options),
                                  .wants_all = command_has(invocation, OPTION(ALL)),
                                  .needs_values = command_has(invocation, OPTION(JSON))};
  struct result *frames = result_add_list(result, "python");
  result_add_null(result, "exception");
  if (!describing.python)
    return;
  const struct python_threads *threads = python_threads_of(describing.python);
  const struct python_thread *thread = threads->selected;
  bool main_runs_python = threads->count > 0 && threads->items[0].native_address;
  int level = 0;
  for (size_t i = 0; thread && i < thread->frames.count; i++) {
    const struct python_frame *frame = &thread->frames.items[i];
    level = level_of(stack, frame, level);
    result_add_integer(result_details(describe_frame(&describing, frames, frame, i == 0, true)),
                       "level", level);
  }
  const struct python_exception *exception = python_threads_exception(threads);
  if (exception)
    describe_exception(&describing, thread, exception, result);
  result_add_flag(result_details(result), "has_more_python", thread && thread->frames.is_cut);
  result_add_flag(result_details(result), "python_is_elsewhere", !thread && main_runs_python);
}

void python_stack_add_place(struct program *program, struct text *place) {
  struct python *python = python_of(program);
  if (!python)
    return;
  const struct python_threads *threads = python_threads_of(python);
  const struct python_thread *thread = threads->selected;
  for (size_t i = 0; thread && i < thread->frames.count; i++)
    text_format(place, " %s:%d", thread->frames.items[i].file, thread->frames.items[i].line);
  const struct python_exception *exception = python_threads_exception(threads);
  if (exception)
    text_format(place, " %s", python_type_of(python, exception->object)->name);
}
