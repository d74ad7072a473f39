#include "adapters/ggml_buffer.h"

#include "base/attempt.h"
#include "base/text.h"
#include "program/memory.h"
#include "program/modules.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_LIMIT = 128, INTERFACE_WORDS = 16, WORD = 8, CODE_LIMIT = 48 };

/* A buffer starts with functions, whose number depends on the release, and goes on with this. */
struct buffer_tail {
  uint64_t type; /* starts with the function that gives its name */
  uint64_t context, size;
  uint32_t usage;
};

enum { USAGE_COMPUTE = 2 };

/* Returns the function that names the buffer's type, or 0, and fills in `tail`. */
static uint64_t read_buffer(struct program *program, uint64_t buffer, struct buffer_tail *tail) {
  for (uint64_t i = 0; i < INTERFACE_WORDS && request_ok(program->request); i++) {
    uint64_t word = memory_word(program, buffer + i * WORD);
    if (!request_ok(program->request) || !word)
      continue;
    /* Only the buffer type leads to a readable address: a function's first bytes are no pointer. */
    uint64_t function;
    char byte;
    struct attempt attempt = attempt_begin(program->request);
    memory_read_constant(program, word, &function, sizeof function);
    memory_read_constant(program, function, &byte, 1);
    if (attempt_end(attempt, ERRORS_OF_MEMORY))
      return memory_read(program, buffer + i * WORD, tail, sizeof *tail) ? function : 0;
  }
  return 0;
}

/* Returns null if the function does something other than return a string literal. */
static const char *literal_returned_by(struct program *program, uint64_t function) {
  uint64_t literal = memory_address_returned_by(program, function, CODE_LIMIT);
  if (!literal)
    return NULL;
  struct attempt attempt = attempt_begin(program->request);
  const char *name = memory_string(program, literal, NAME_LIMIT);
  return attempt_end(attempt, ERROR_UNMAPPED) ? name : NULL;
}

/* Returns NAME for a function in libggml-NAME.so, and null for any other. */
static const char *back_end_of(struct program *program, uint64_t function) {
  static const char PREFIX[] = "libggml-";
  struct module *module = modules_before(program, function);
  if (!module)
    return NULL;
  const char *file = string_printable(program->request->arena, basename(module->path));
  if (!string_starts_with(file, PREFIX))
    return NULL;
  const char *back_end = file + strlen(PREFIX);
  return arena_copy(program->request->arena, back_end, strcspn(back_end, "."));
}

/* On some back ends `data` is a made-up address that may be readable too, and some of the CPU's
 * rearrange the elements. So only the kinds of buffer that are known to be plain are read. */
static void place_by_name(struct program *program, struct tensor *tensor, const char *name,
                          const char *back_end) {
  struct arena *arena = program->request->arena;
  if (string_equals(name, "CPU") || string_equals(name, "CPU_Mapped") ||
      (name && string_ends_with(name, "_Host")))
    return;
  if (name && (string_starts_with(name, "CPU") || string_equals(name, "AMX"))) {
    tensor->reason = arena_format(arena, "<opaque: a %s buffer>", name);
    return;
  }
  bool is_of_the_host =
      back_end && (string_starts_with(back_end, "base") || string_starts_with(back_end, "cpu"));
  if (name || (back_end && !is_of_the_host)) {
    tensor->device = name ? string_lower(arena, name) : back_end;
    return;
  }
  tensor->device = "?";
  tensor->reason = "<opaque: a kind of buffer that is not known, which may be a device's>";
}

bool ggml_place_in_buffer(struct program *program, struct tensor *tensor, uint64_t buffer) {
  struct buffer_tail tail;
  uint64_t function = read_buffer(program, buffer, &tail);
  if (!function)
    return request_fail(program->request, ERROR_INVALID, "0x%" PRIx64 " is not a buffer", buffer);
  const char *name = literal_returned_by(program, function);
  tensor_add_text_attribute(program->request, tensor, "buffer", name);
  place_by_name(program, tensor, name, back_end_of(program, function));
  return tail.usage == USAGE_COMPUTE;
}
