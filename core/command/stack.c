#include "render/forms/stack.h"
#include "base/numbers.h"
#include "command/arguments.h"
#include "command/naming.h"
#include "command/stack_folding.h"
#include "command/stack_python.h"
#include "command/whereabouts.h"
#include "program/frame_names.h"
#include "python/interpreter.h"
#include "search/references.h"
#include "search/rows.h"
#include "tensor/doubts.h"

#include <inttypes.h>

static const char STALE_NOTE[] =
    "A slot or register may be stale: left by an earlier call, and unused by this frame.";

struct mentions {
  bool is_listed; /* among the result's `tensors` */
  bool is_shown;  /* in a frame that is not folded */
};

struct stack {
  struct census census;
  struct frames frames;
  struct current_call current;
  struct frame_references *references; /* for each frame */
  enum frame_owner *owners;            /* for each frame */
  struct mentions *mentions;           /* for each entry of the census */
  bool wants_all, has_python;
  int wait_level;

  struct result *operators; /* the innermost first */
  struct result *tensors;   /* each once */
};

/* Null unless the function is the entry point of an operator. */
static const char *operator_of(const struct census *census, const char *function) {
  for (const struct family *const *family = census->families; *family; family++) {
    const char *name =
        (*family)->operator_of ? (*family)->operator_of(census->program, function) : NULL;
    if (name)
      return name;
  }
  return NULL;
}

static struct mentions *mentions_of(const struct stack *stack, const struct census_entry *entry) {
  return &stack->mentions[entry - stack->census.entries];
}

static void list_tensor(void *context, const struct census_entry *entry) {
  struct stack *stack = context;
  if (!mentions_of(stack, entry)->is_listed)
    rows_describe_entry(result_add_record(stack->tensors, NULL), &stack->census, entry);
  mentions_of(stack, entry)->is_listed = true;
}

static void describe_reference(struct stack *stack, struct result *row,
                               const struct reference *reference, bool is_folded) {
  struct tensor *tensor = rows_describe_entry(row, &stack->census, reference->entry);
  tensor_report_doubts(stack->census.program->request, tensor);
  result_add_text(row, "place", reference->place);
  result_add_text(row, "points_to", reference->is_to_data ? "data" : "tensor");
  if (reference->index)
    result_add_integers(row, "index", reference->index, reference->rank);
  else
    result_add_null(row, "index");
  list_tensor(stack, reference->entry);
  struct mentions *mentions = mentions_of(stack, reference->entry);
  if (is_folded || mentions->is_shown)
    return;
  mentions->is_shown = true;
  result_add_item(result_details(row), "first_mention", item_from_tensor(tensor));
}

/* The interpreter's frames are full of what earlier calls have left. Python's own say it better. */
static bool has_news(const struct stack *stack, int level) {
  if (stack->has_python && stack->owners[level] == OWNER_INTERPRETER)
    return false;
  for (const struct reference *each = stack->references[level].first; each; each = each->next)
    if (!mentions_of(stack, each->entry)->is_shown)
      return true;
  return false;
}

/* The dispatcher passes one call through several frames of the same operator. */
static bool add_operator(struct stack *stack, const char *name) {
  const struct result *inner = stack->operators->last;
  if (!name || (inner && string_equals(inner->text, name)))
    return false;
  result_add_text(stack->operators, NULL, name);
  return true;
}

static void describe_frame(struct stack *stack, struct result *record, int level) {
  struct program *program = stack->census.program;
  const struct frame *frame = &stack->frames.items[level];
  const char *operator_name = operator_of(&stack->census, frame->function);
  bool is_new_operator = add_operator(stack, operator_name);
  bool is_folded = !stack->wants_all && !is_new_operator && level != stack->wait_level &&
                   !has_news(stack, level) &&
                   !folding_keeps(program, &stack->frames, stack->owners, level);

  result_add_integer(record, "level", level);
  result_add_address(record, "pc", frame_pc(program, frame));
  result_add_text(record, "function", frame->function);
  result_add_text(record, "operator", operator_name);
  result_add_flag(record, "guessed", frame->is_guess);
  result_add_flag(result_details(record), "is_folded", is_folded);
  struct result *rows = result_add_list(record, "tensors");
  for (const struct reference *each = stack->references[level].first; each; each = each->next)
    describe_reference(stack, result_add_record(rows, NULL), each, is_folded);
}

static bool is_idle(const struct stack *stack) {
  for (int level = 0; level < stack->frames.count; level++)
    if (stack->owners[level] != OWNER_SYSTEM)
      return stack->wait_level >= 0;
  return true;
}

/* Searching memory takes as long as the program is large, and finds little more for this purpose:
 * a thread that Python has called into has handles to what it works on. A worker thread has only
 * pointers into data. */
static bool find_tensors(struct invocation *invocation, struct stack *stack,
                         const struct regions *regions) {
  struct program *program = invocation->program;
  if (!python_of(program) || command_has(invocation, OPTION(ALL) | OPTION(NO_NAMES)) ||
      (!stack->has_python && !is_idle(stack)))
    return naming_take_census(invocation, &stack->census);
  struct array wanted = references_find_handles(program, regions, &stack->frames);
  arguments_list_tensors(&stack->current, &wanted);
  stack->census = census_create(program, FAMILIES);
  if (python_stack_list_tensors(program, &wanted) || wanted.count > 0 || !is_idle(stack))
    naming_gather_census(invocation, wanted.items, wanted.count, &stack->census);
  stack->census.regions = *regions;
  census_note_lost_memory(&stack->census, 0);
  return request_ok(invocation->request);
}

static const char *place_of(struct program *program, const struct frames *frames) {
  if (frames->count <= 1)
    return NULL;
  struct text place = text_create(program->request->arena);
  /* Threads that spin in one function are in one place, whichever instruction they are at. */
  for (int level = 1; level < frames->count; level++)
    text_format(&place, " %" PRIx64, frame_pc(program, &frames->items[level]));
  python_stack_add_place(program, &place);
  return place.data;
}

static bool read_stack(struct invocation *invocation, struct stack *stack,
                       const struct regions *regions) {
  struct request *request = invocation->request;
  struct program *program = invocation->program;
  frames_name(program, &stack->frames);
  stack->current = whereabouts_find_call(program, &stack->frames);
  stack->owners = folding_find_owners(program, &stack->frames);
  stack->wait_level = folding_find_wait(&stack->frames, stack->owners);
  stack->wants_all = command_has(invocation, OPTION(ALL));
  stack->has_python = python_stack_exists(program);
  if (!find_tensors(invocation, stack, regions))
    return false;
  stack->references = references_find(&stack->census, &stack->frames);
  stack->mentions = ARENA_NEW(request->arena, struct mentions, stack->census.count);
  return request_ok(request);
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct program *program = invocation->program;
  struct result *result = invocation->result;
  struct stack *stack = ARENA_NEW(request->arena, struct stack, 1);
  if (!program_require_stopped(program))
    return false;
  struct regions regions = program_regions(program);
  stack->frames = frames_list(program, &regions);
  if (!request_ok(request))
    return false;
  invocation->place = place_of(program, &stack->frames);
  if (command_repeats_a_place(invocation))
    return true;
  if (!read_stack(invocation, stack, &regions))
    return false;

  stack->operators = result_add_list(result, "operators");
  stack->tensors = result_add_list(result, "tensors");
  struct result *frames = result_add_list(result, "frames");
  for (int level = 0; level < stack->frames.count; level++) {
    describe_frame(stack, result_add_record(frames, NULL), level);
    if (stack->current.call && level == MAX(stack->current.level - 1, 0))
      add_operator(stack, stack->current.call->name);
  }
  if (stack->current.call)
    arguments_describe(result_add_record(result, "call"), program, &stack->current,
                       stack->census.names);
  else
    result_add_null(result, "call");
  python_stack_describe(&(struct python_stack){.invocation = invocation,
                                               .census = &stack->census,
                                               .native = &stack->frames,
                                               .mention = list_tensor,
                                               .context = stack});
  result_add_text(result, "waiting_in",
                  stack->wait_level < 0 ? NULL : stack->frames.items[stack->wait_level].function);
  result_add_text(result, "note", STALE_NOTE);
  rows_describe_gaps(result, &stack->census);
  result_add_flag(result_details(result), "wants_all", stack->wants_all);
  result_add_flag(result_details(result), "may_have_more_frames",
                  stack->frames.count == FRAME_LIMIT);
  return request_ok(request);
}

const struct command stack_command = {
    .name = "stack",
    .arguments = "",
    .summary = "Show the thread's Python and native frames, with their variables and tensors",
    .details =
        "It needs no debug information. In a native frame, a word counts if it points to a "
        "live tensor, to\n"
        "an at::Tensor or Python object that holds one, or into one's data. Any of those may "
        "be stale.",
    .options = OPTION(ALL) | OPTION(NO_NAMES) | OPTION(MAX_OUTPUT) | OPTION(JSON) |
               OPTION(THREADS) | OPTION(FROM_DISK),
    .run = run,
    .form = form_stack,
};
