#include "command/watch.h"

#include "program/entry.h"
#include "program/exceptions.h"

/* It is allocated in its own arena. */
struct begun_call {
  struct begun_call *next;
  struct arena arena;
  uint64_t thread;
  const struct call *call;
  struct taint taint;
  bool may_have_thrown; /* so it may never return, and later calls may not be inside it */
};

static void release(struct begun_call *begun) {
  if (!begun)
    return;
  struct arena arena = begun->arena;
  arena_clear(&arena);
}

static struct begun_call *take_off(struct begun_call **link) {
  struct begun_call *begun = *link;
  *link = begun->next;
  return begun;
}

void watch_clear(struct watch *watch) {
  while (watch->begun)
    release(take_off(&watch->begun));
  release(watch->returned);
  release(watch->caught);
  watch->returned = watch->caught = NULL;
}

/* Forgets the thread's calls that are over, and returns the one that has just returned, if any. */
static struct begun_call *settle(struct watch *watch, const struct watch_step *step,
                                 const struct position *position) {
  struct begun_call *returned = NULL;
  for (struct begun_call **link = &watch->begun; *link;) {
    const struct call *call = (*link)->call;
    if ((*link)->thread != step->thread ||
        !entry_is_over(step->program, call->caller_sp, call->return_address, position->sp))
      link = &(*link)->next;
    else if (!returned && call->caller_sp == position->sp && call->return_address == position->pc)
      returned = take_off(link);
    else
      release(take_off(link));
  }
  return returned;
}

static bool is_inside_a_call(const struct watch *watch, uint64_t thread) {
  for (const struct begun_call *begun = watch->begun; begun; begun = begun->next)
    if (begun->thread == thread && !begun->may_have_thrown)
      return true;
  return false;
}

static void note_throw(struct watch *watch, uint64_t thread) {
  for (struct begun_call *begun = watch->begun; begun; begun = begun->next)
    if (begun->thread == thread)
      begun->may_have_thrown = true;
}

static void begin(struct watch *watch, const struct watch_step *step, const struct call *call) {
  struct program *program = step->program;
  struct taint taint = judge_before(program, call, step->threads);
  if (!program_change_catch(program, step->trace, &call->return_address, 1, true))
    return;
  struct arena arena = {.out_of_memory = program->request->arena->out_of_memory};
  struct begun_call *begun = ARENA_NEW(&arena, struct begun_call, 1);
  const struct call *copy = call_copy(&arena, call);
  *begun = (struct begun_call){
      .next = watch->begun, .arena = arena, .thread = step->thread, .call = copy, .taint = taint};
  watch->begun = begun;
}

/* `$op` stands for the call that was caught until its own thread goes on. Others may be stopped at
 * the same moment. */
static void replace_caught(struct watch *watch, struct program *program,
                           struct begun_call *caught) {
  if (watch->caught)
    operators_forget_return(program, watch->caught->call);
  release(watch->caught);
  watch->caught = caught;
  if (caught)
    operators_note_return(program, caught->call);
}

static const struct call *judge_returned(struct watch *watch, const struct watch_step *step,
                                         struct begun_call *returned, struct verdict *verdict) {
  struct program *program = step->program;
  const struct call *call = returned->call;
  release(watch->returned);
  watch->returned = returned;
  struct given result = call->family->operators->read_result(program, call);
  *verdict = judge_after(program, call, &result, returned->taint, step->watched, step->threads);
  if (verdict->kind == VERDICT_MADE) {
    watch->returned = NULL;
    replace_caught(watch, program, returned);
  }
  return call;
}

const struct call *watch_take_step(struct watch *watch, const struct watch_step *step,
                                   struct verdict *verdict) {
  struct program *program = step->program;
  const struct operators *operators = operators_family()->operators;
  struct position position;
  if (watch->caught && watch->caught->thread == step->thread)
    replace_caught(watch, program, NULL);
  if (!position_of_thread(program, &position))
    return NULL;
  struct begun_call *returned = settle(watch, step, &position);
  if (returned)
    return judge_returned(watch, step, returned, verdict);
  if (position.pc == exceptions_throw_site(program))
    note_throw(watch, step->thread);
  if (is_inside_a_call(watch, step->thread))
    return NULL;
  const struct call *call = operators->read_entry(program, &position);
  if (call && call->computes)
    begin(watch, step, call);
  else if (call && call->has_own_entry)
    program_change_catch(program, step->trace, &position.pc, 1, false);
  return NULL;
}
