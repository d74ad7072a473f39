#include "render/forms/stack.h"
#include "command/command.h"
#include "program/frame_names.h"
#include "search/references.h"
#include "search/rows.h"
#include "tensor/doubts.h"

static const char STALE_NOTE[] =
    "A slot or register may be stale: left by an earlier call, and unused by this frame.";

struct stack {
  struct census census;
  struct frames frames;
  struct frame_references *references; /* for each frame */
  bool *was_mentioned;                 /* for each entry of the census */

  struct result *operators; /* the innermost first */
  struct result *tensors;   /* each once */
};

/* Null unless the function is the entry point of an operator. */
static const char *operator_of(const struct census *census, const char *function) {
  for (const struct family *const *family = census->families; *family; family++) {
    const char *name = (*family)->operator_of(census->program, function);
    if (name)
      return name;
  }
  return NULL;
}

static void describe_reference(struct stack *stack, struct result *row,
                               const struct reference *reference) {
  struct tensor *tensor = rows_describe_entry(row, &stack->census, reference->entry);
  tensor_report_doubts(stack->census.program->request, tensor);
  result_add_text(row, "place", reference->place);
  result_add_text(row, "points_to", reference->is_to_data ? "data" : "tensor");
  if (reference->index)
    result_add_integers(row, "index", reference->index, reference->rank);
  else
    result_add_null(row, "index");
  bool *was_mentioned = &stack->was_mentioned[reference->entry - stack->census.entries];
  if (*was_mentioned)
    return;
  *was_mentioned = true;
  result_add_item(result_details(row), "first_mention", item_from_tensor(tensor));
  rows_describe_entry(result_add_record(stack->tensors, NULL), &stack->census, reference->entry);
}

static void describe_frame(struct stack *stack, struct result *record, int level) {
  const struct frame *frame = &stack->frames.items[level];
  const char *operator_name = operator_of(&stack->census, frame->function);
  result_add_integer(record, "level", level);
  result_add_address(record, "pc", frame_pc(stack->census.program, frame));
  result_add_text(record, "function", frame->function);
  result_add_text(record, "operator", operator_name);
  result_add_flag(record, "guessed", frame->is_guess);
  struct result *rows = result_add_list(record, "tensors");
  for (const struct reference *each = stack->references[level].first; each; each = each->next)
    describe_reference(stack, result_add_record(rows, NULL), each);

  /* The dispatcher passes one call through several frames of the same operator. */
  const struct result *inner = stack->operators->last;
  if (operator_name && !(inner && string_equals(inner->text, operator_name)))
    result_add_text(stack->operators, NULL, operator_name);
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct program *program = invocation->program;
  struct result *result = invocation->result;
  struct stack stack = {0};
  if (!census_take(program, FAMILIES, command_threads(invocation), &stack.census))
    return false;
  stack.frames = frames_list(program, &stack.census.regions);
  if (!request_ok(request))
    return false;
  frames_name(program, &stack.frames);
  stack.references = references_find(&stack.census, &stack.frames);
  stack.was_mentioned = ARENA_NEW(request->arena, bool, stack.census.count);

  stack.operators = result_add_list(result, "operators");
  stack.tensors = result_add_list(result, "tensors");
  struct result *frames = result_add_list(result, "frames");
  for (int level = 0; level < stack.frames.count; level++)
    describe_frame(&stack, result_add_record(frames, NULL), level);
  result_add_text(result, "note", STALE_NOTE);
  rows_describe_gaps(result, &stack.census);
  result_add_flag(result_details(result), "may_have_more_frames",
                  stack.frames.count == FRAME_LIMIT);
  return true;
}

const struct command stack_command = {
    .name = "stack",
    .arguments = "",
    .summary = "Show the tensors that the thread's stack and registers refer to",
    .details = "It needs no debug information. A word counts if it points to a live tensor, to an "
               "at::Tensor or\n"
               "Python object that holds one, or into one's data. Any of them may be stale.",
    .options = OPTION(MAX_OUTPUT) | OPTION(JSON) | OPTION(THREADS) | OPTION(FROM_DISK),
    .run = run,
    .form = form_stack,
};
