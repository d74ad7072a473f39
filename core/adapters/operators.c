#include "adapters/operators.h"

#include "base/text.h"
#include "program/frame_names.h"

static const char RETURN_KEY;

const struct family *operators_family(void) {
  const struct family *const *family = FAMILIES;
  while (!(*family)->operators)
    family++;
  return *family;
}

bool operator_choice_has(struct operator_choice choice, const struct call *call) {
  if (!choice.name)
    return call->computes;
  return string_equals(choice.name, call->name) &&
         (!choice.overload || !call->overload || string_equals(choice.overload, call->overload));
}

void operators_note_return(struct program *program, const struct call *call) {
  *program_memo(program, &RETURN_KEY) = (void *)call;
}

void operators_forget_return(struct program *program, const struct call *call) {
  if (*program_memo(program, &RETURN_KEY) == call)
    operators_note_return(program, NULL);
}

static struct frames list_frames(struct program *program) {
  struct regions regions = program_regions(program);
  return frames_list(program, &regions);
}

struct current_call operators_find_call(struct program *program, const struct frames *frames) {
  const struct operators *operators = operators_family()->operators;
  struct position position;
  if (!position_of_thread(program, &position))
    return (struct current_call){0};
  const struct call *returned = *program_memo(program, &RETURN_KEY);
  if (returned && returned->return_address == position.pc && returned->caller_sp == position.sp)
    return (struct current_call){.call = returned,
                                 .stage = CALL_RETURNED,
                                 .result = operators->read_result(program, returned)};
  struct current_call current = {.call = operators->read_entry(program, &position),
                                 .stage = CALL_AT_ENTRY};
  if (current.call || !request_ok(program->request))
    return current;
  struct frames listed = frames ? *frames : list_frames(program);
  current.stage = CALL_INSIDE;
  current.call = operators->read_enclosing(program, &listed, &current.level);
  return current;
}

/* The innermost whose entry point is among the frames, or null. */
static const char *operator_inside(struct program *program, struct frames *frames) {
  frames_name(program, frames);
  for (int i = 0; i < frames->count; i++) {
    const char *name = operators_family()->operator_of(program, frames->items[i].function);
    if (name)
      return name;
  }
  return NULL;
}

struct current_call operators_require_call(struct program *program) {
  struct request *request = program->request;
  struct current_call current = operators_find_call(program, NULL);
  if (current.call || !request_ok(request))
    return current;
  struct frames frames = list_frames(program);
  const char *name = operator_inside(program, &frames);
  if (name)
    error_set(&request->error, ERROR_REFUSED,
              "this thread is past the entry of %s, and the registers that held its arguments are "
              "gone: \"tensor stack\" shows the tensors that it refers to, and \"tensor catch %s\" "
              "stops at the entry",
              name, name);
  else
    error_set(&request->error, ERROR_REFUSED,
              "this thread is in no operator: \"tensor catch aten::NAME\" stops at one, and "
              "\"tensor stack\" shows the tensors that any other function refers to");
  return current;
}
