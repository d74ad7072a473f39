#include "adapters/torch/boxed_call.h"

#include "adapters/torch/effects.h"
#include "adapters/torch/ivalues.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "program/unwind.h"

/* A kernel's caller has the operator and the stack, or has been given them by one of these. */
enum { CALLERS_SEARCHED = 4, STACK_LIMIT = 1 << 16 };

/* Returns the start of the frame's function, or 0. */
static uint64_t function_of(struct program *program, const struct frame *frame) {
  uint64_t instruction = frame_instruction(program, frame);
  uint64_t index = code_around(program, instruction).unwind_index;
  return unwind_function_around(program, index, instruction).start;
}

struct sighting {
  uint64_t definition;
  int level; /* of the frame that has a pointer to it */
};

/* A word may be an operator's definition, or the address of its handle, which starts with that. */
static struct array find_operators(struct program *program, const struct frames *frames,
                                   int end_level) {
  struct array sightings = array_create(program->request->arena, sizeof(struct sighting));
  for (int level = 0; level < end_level; level++) {
    struct array words = frame_words(program, &frames->items[level]);
    for (const uint64_t *word = words.items; word < (const uint64_t *)words.items + words.count;
         word++) {
      uint64_t candidates[] = {*word, memory_word_or_zero(program, *word)};
      for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] >= NULL_LIMIT && dispatcher_has(program, candidates[i]))
          array_append(&sightings, &(struct sighting){candidates[i], level}, 1);
    }
  }
  return sightings;
}

/* Operators with one signature can share a kernel, and a pointer to an earlier one can be left in a
 * slot. Then neither is taken. */
static uint64_t operator_run_by(struct program *program, const struct frames *frames, int level,
                                const struct array *sightings) {
  uint64_t function = function_of(program, &frames->items[level]);
  uint64_t found = 0;
  for (size_t i = 0; i < sightings->count && function; i++) {
    const struct sighting *sighting = (const struct sighting *)sightings->items + i;
    if (sighting->level < level || sighting->level > level + CALLERS_SEARCHED ||
        sighting->definition == found ||
        !dispatcher_has_kernel(program, sighting->definition, function))
      continue;
    if (found)
      return 0;
    found = sighting->definition;
  }
  return found;
}

static const char *tag_of(struct program *program, uint64_t ivalue) {
  return torch_enum_name(program, T_IVALUE_TAG, torch_read(program, ivalue, F_IVALUE_KIND));
}

/* A kernel that takes a tensor or a list by value moves it off the stack, and leaves None. */
static bool fits(const struct schema_parameter *parameter, const char *tag) {
  bool is_tensor = string_equals(tag, "Tensor");
  if (string_equals(tag, "None") || parameter->kind == SCHEMA_OPTIONAL)
    return true;
  if (parameter->kind == SCHEMA_LIST)
    return string_equals(tag, "GenericList");
  return is_tensor == (parameter->kind == SCHEMA_TENSOR);
}

/* Returns the address of the first argument, if `vector` is a stack that ends with them. */
static uint64_t arguments_on(struct program *program, uint64_t vector,
                             const struct operator_schema *schema) {
  struct attempt attempt = attempt_begin(program->request);
  struct sequence stack = torch_vector(program, vector, torch_size_of(program, T_IVALUE));
  uint64_t end = stack.first + stack.count * stack.step;
  uint64_t room = memory_word(program, vector + 2 * sizeof room) - stack.first;
  uint64_t first = end - schema->parameter_count * stack.step;
  bool is_fitting = stack.count >= schema->parameter_count && room >= end - stack.first &&
                    room <= STACK_LIMIT * stack.step && room % stack.step == 0;
  for (size_t i = 0; i < schema->parameter_count && is_fitting; i++)
    is_fitting = fits(&schema->parameters[i], tag_of(program, first + i * stack.step));
  return attempt_end(attempt, ERRORS_OF_MEMORY) && is_fitting ? first : 0;
}

/* The kernel's own frame keeps the stack's address, to put the results on it. */
static uint64_t find_arguments(struct program *program, const struct frames *frames, int level,
                               const struct operator_schema *schema) {
  struct array words = frame_words(program, &frames->items[level]);
  uint64_t found = 0;
  for (const uint64_t *word = words.items; word < (const uint64_t *)words.items + words.count;
       word++) {
    uint64_t first = arguments_on(program, *word, schema);
    if (first && found && first != found)
      return 0;
    if (first)
      found = first;
  }
  return found;
}

static struct given read_argument(struct program *program, uint64_t ivalue,
                                  const struct schema_parameter *parameter) {
  if (!string_equals(tag_of(program, ivalue), "None"))
    return given_from_item(program->request, &torch_family,
                           item_read(program, torch_item_ivalue, value_untyped(program, ivalue)));
  return given_unknown(parameter->kind == SCHEMA_OPTIONAL ? "<None, or moved into the kernel>"
                                                          : "<moved into the kernel>");
}

struct call *boxed_call_read(struct program *program, const struct frames *frames, int end_level,
                             int *level) {
  struct request *request = program->request;
  struct array sightings = find_operators(program, frames, end_level);
  for (int kernel = 0; kernel < end_level && sightings.count > 0 && request_ok(request); kernel++) {
    uint64_t definition = operator_run_by(program, frames, kernel, &sightings);
    if (!definition)
      continue;
    struct operator_schema schema = dispatcher_read_schema(program, definition);
    uint64_t first = find_arguments(program, frames, kernel, &schema);
    if (!first && schema.parameter_count > 0)
      continue;
    struct call *call = schema_start_call(request->arena, &schema);
    for (size_t i = 0; i < call->count; i++)
      call->arguments[i].given = read_argument(
          program, first + i * torch_size_of(program, T_IVALUE), &schema.parameters[i]);
    *level = kernel + 1;
    return call;
  }
  return NULL;
}
