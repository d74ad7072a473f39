/* Python's part of `tensor stack`, of which `catch` and `report` share some. */
#pragma once

#include "command/command.h"
#include "program/frames.h"
#include "python/threads.h"
#include "search/census.h"

struct python_stack {
  struct invocation *invocation;
  const struct census *census;
  const struct frames *native;
  /* Is told of each tensor that is a variable of one of the frames. */
  void (*mention)(void *context, const struct census_entry *entry);
  void *context;
};

/* Whether the selected thread has frames of Python's. */
bool python_stack_exists(struct program *program);

/* Adds to `tensors` the identity of each that is a variable of those frames, and returns whether
 * any is one, or is a module. */
bool python_stack_list_tensors(struct program *program, struct array *tensors);

/* Adds `python` and `exception` to the result, for the selected thread. Each frame has the details
 * `level`, which is that of the native frame that runs it, and `is_folded`. */
void python_stack_describe(const struct python_stack *stack);

/* Adds to `place` where each of those frames is, and the class of the exception. */
void python_stack_add_place(struct program *program, struct text *place);

/* Adds `exception` with its `type`, `message` and `state`, and returns that record. */
struct result *python_stack_describe_exception(struct result *result, struct python *python,
                                               const struct python_exception *exception);

/* Adds a frame's `function`, `file` and `line`. */
void python_stack_describe_place(struct result *record, const struct python_frame *frame);
