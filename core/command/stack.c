#include "adapters/torch/interned.h"
#include "adapters/torch/references.h"
#include "command/rows.h"
#include "render/line.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_ROOM = 96 };

static const char STALE[] =
    "A slot or register may be stale: left by an earlier call, and unused by this frame.";

struct stack {
  struct request *request;
  struct census census;
  struct frames frames;
  struct reference **references;
  const char **operators; /* of each frame, or null */
  bool *was_shown;        /* for each entry of the census */
};

/* The innermost first, and each once. */
static json_object *report_operators(const struct stack *stack) {
  json_object *names = json_object_new_array();
  const char *last = NULL;
  for (int level = 0; level < stack->frames.count; level++)
    if (stack->operators[level] && !string_equals(stack->operators[level], last))
      json_object_array_add(names, json_string(last = stack->operators[level]));
  return names;
}

static bool is_new(struct stack *stack, const struct census_entry *entry) {
  bool was_shown = stack->was_shown[entry - stack->census.entries];
  stack->was_shown[entry - stack->census.entries] = true;
  return !was_shown;
}

static json_object *report_frame(struct stack *stack, int level, json_object *all) {
  const struct frame *frame = &stack->frames.items[level];
  json_object *report = json_object_new_object(), *rows = json_object_new_array();
  json_object_object_add(report, "level", json_object_new_int(level));
  json_object_object_add(report, "pc", json_address(frame->registers.values[RIP]));
  json_object_object_add(report, "function", json_string(frame->function));
  json_object_object_add(report, "operator", json_string(stack->operators[level]));
  json_object_object_add(report, "guessed", json_object_new_boolean(frame->is_guess));
  json_object_object_add(report, "tensors", rows);
  for (const struct reference *each = stack->references[level]; each; each = each->next) {
    const struct tensor *tensor = census_read(stack->request->target, each->entry);
    json_object *row = row_report(each->entry, tensor);
    json_object_object_add(row, "place", json_string(each->place));
    json_object_object_add(row, "points_to", json_string(each->is_to_data ? "data" : "tensor"));
    json_object_array_add(rows, row);
    if (is_new(stack, each->entry))
      json_object_array_add(all, row_report(each->entry, tensor));
  }
  return report;
}

static bool report_stack(struct stack *stack) {
  AUTO_JSON json_object *report = json_object_new_object();
  json_object *frames = json_object_new_array(), *all = json_object_new_array();
  json_object_object_add(report, "operators", report_operators(stack));
  json_object_object_add(report, "tensors", all);
  json_object_object_add(report, "frames", frames);
  for (int level = 0; level < stack->frames.count; level++)
    json_object_array_add(frames, report_frame(stack, level, all));
  json_object_object_add(report, "note", json_string(STALE));
  rows_report_gaps(report, &stack->census);
  return request_report(stack->request, report);
}

/* Parameter lists run to hundreds of characters. */
static void add_function(struct text *text, const char *function) {
  size_t start = text->length, length = 0;
  for (int depth = 0; function[length]; length++) {
    depth += (function[length] == '<') - (function[length] == '>');
    bool is_in_name = string_starts_with(function + length, "(anonymous") ||
                      (length >= strlen("operator") &&
                       string_starts_with(function + length - strlen("operator"), "operator()"));
    if (depth == 0 && length > 0 && function[length] == '(' && !is_in_name)
      break;
  }
  text_add_span(text, function, length);
  text_cut(text, start + NAME_ROOM);
  text_add(text, length > NAME_ROOM ? "..." : "");
}

static void add_frame(struct stack *stack, int level) {
  struct target *target = stack->request->target;
  struct text *text = &stack->request->output;
  struct print_options options = options_for_printing(&stack->request->options);
  text_format(text, "#%d%s ", level, stack->frames.items[level].is_guess ? "?" : "");
  add_function(text, stack->frames.items[level].function);
  if (stack->operators[level])
    text_format(text, "  [%s]", stack->operators[level]);
  for (const struct reference *each = stack->references[level]; each; each = each->next) {
    struct item item = item_from_tensor(census_read(target, each->entry));
    text_format(text, "\n  %-9s %-7s ", each->place, each->is_to_data ? "data of" : "");
    if (is_new(stack, each->entry)) {
      text_format(text, "0x%" PRIx64 "  %s", each->entry->address,
                  line_render(target, &item, &options, LINE_LIMIT));
      row_add_roles(text, each->entry);
    } else
      row_add(text, each->entry, item.tensor);
  }
  text_add(text, "\n");
}

static bool add_stack(struct stack *stack) {
  struct text *text = &stack->request->output;
  AUTO_JSON json_object *operators = report_operators(stack);
  for (size_t i = 0; i < json_object_array_length(operators); i++)
    text_format(text, "%s%s", i ? ", inside " : "In ",
                json_object_get_string(json_object_array_get_idx(operators, i)));
  text_add(text, text->length ? "\n" : "");
  bool has_tensors = false, has_guesses = false;
  for (int level = 0; level < stack->frames.count; level++)
    if (level == 0 || stack->references[level] || stack->operators[level]) {
      add_frame(stack, level);
      has_tensors |= stack->references[level] != NULL;
      has_guesses |= stack->frames.items[level].is_guess;
    }
  text_add(text, has_tensors ? STALE : "This thread refers to no tensors.");
  if (has_guesses)
    text_add(text,
             "\nUnwinding gave up, so the frames marked ? are guessed from return addresses.");
  if (stack->frames.count == FRAME_LIMIT)
    text_format(text, "\nOnly the innermost %d frames were read.", FRAME_LIMIT);
  rows_add_gaps(text, &stack->census);
  return true;
}

static bool run(struct request *request) {
  struct target *target = request->target;
  struct stack stack = {.request = request};
  if (!census_take(target, request_threads(request), &stack.census))
    return false;
  stack.frames = frames_list(target, &stack.census.regions);
  if (!target_ok(target))
    return false;
  frames_name(target, &stack.frames);
  stack.references = references_find(target, &stack.census, &stack.frames);
  stack.was_shown = ARENA_NEW(&target->arena, bool, stack.census.count);
  stack.operators = ARENA_NEW(&target->arena, const char *, (size_t)stack.frames.count);
  for (int level = 0; level < stack.frames.count; level++)
    stack.operators[level] = torch_operator_of(target, stack.frames.items[level].function);
  return (request_has(request, OPTION(JSON)) ? report_stack : add_stack)(&stack);
}

const struct command stack_command = {
    "stack",
    "",
    "Show the tensors that the thread's stack and registers refer to",
    "It needs no debug information. A word counts if it points to a live tensor, to an at::Tensor "
    "or\n"
    "Python object that holds one, or into one's data. Any of them may be stale.",
    OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS),
    run};
