#include "program/frame_names.h"

#include "base/attempt.h"
#include "base/text.h"
#include "program/modules.h"
#include "program/rtti.h"
#include "program/symbol_table.h"

#include <inttypes.h>
#include <string.h>

/* The name goes into `results`, since the symbols are in a scratch arena. Null if none has it. */
static const char *name_at(struct request *request, const struct symbol *symbols, size_t count,
                           uint64_t instruction) {
  for (size_t i = 0; i < count; i++) {
    if (instruction - symbols[i].address >= symbols[i].size)
      continue;
    const char *name = symbols[i].name;
    const char *plain = string_starts_with(name, "_Z") ? rtti_demangle(request->arena, name) : NULL;
    return string_printable(&request->results, plain ? plain : name);
  }
  return NULL;
}

static bool needs_name_in(const struct program *program, const struct frame *frame,
                          struct address_range code) {
  return !frame->function && range_contains(code, frame_instruction(program, frame));
}

/* Returns whether any frame in `code` is left without a name. */
static bool name_from(struct program *program, const struct symbol *symbols, size_t count,
                      struct address_range code, struct frames *frames) {
  bool is_any_left = false;
  for (struct frame *frame = frames->items; frame < frames->items + frames->count; frame++) {
    if (!needs_name_in(program, frame, code))
      continue;
    frame->function = name_at(program->request, symbols, count, frame_instruction(program, frame));
    if (!frame->function)
      is_any_left = true;
  }
  return is_any_left;
}

/* A library's symbols take long to read, so all of its frames are named at once. The exported ones
 * go first, because they are fewer and have the names that callers know. */
static void name_frames_in(struct program *program, struct address_range code,
                           struct module *module, struct frames *frames) {
  struct request *request = program->request;
  WITH_SCRATCH(request);
  size_t count;
  struct attempt attempt = attempt_begin(request);
  const struct symbol *symbols = symbols_list(program, module, &count);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  if (!name_from(program, symbols, count, code, frames))
    return;
  symbols = symbol_table_functions(program, module, &count);
  name_from(program, symbols, count, code, frames);
  for (struct frame *frame = frames->items; frame < frames->items + frames->count; frame++)
    if (needs_name_in(program, frame, code))
      frame->function = arena_format(&request->results, "%s+0x%" PRIx64,
                                     string_printable(request->arena, basename(module->path)),
                                     frame_pc(program, frame) - module->base);
}

void frames_name(struct program *program, struct frames *frames) {
  static const char MEMO_KEY; /* the threads of a program have most of their callers in common */
  struct address_map *known = program_memo_map(program, &MEMO_KEY);
  struct frame *end = frames->items + frames->count;
  bool *was_unnamed = ARENA_NEW(program->request->arena, bool, (size_t)frames->count);
  for (struct frame *frame = frames->items; frame < end; frame++) {
    if (!frame->function)
      frame->function = address_map_get_pointer(known, frame_instruction(program, frame));
    was_unnamed[frame - frames->items] = !frame->function;
  }
  for (struct frame *frame = frames->items; frame < end; frame++) {
    uint64_t instruction = frame_instruction(program, frame);
    if (!frame->function) {
      struct address_range code = code_around(program, instruction).range;
      if (range_contains(code, instruction))
        name_frames_in(program, code, modules_before(program, instruction), frames);
      else
        frame->function =
            arena_format(program->request->arena, "0x%" PRIx64, frame_pc(program, frame));
    }
    if (was_unnamed[frame - frames->items] && request_ok(program->request))
      address_map_put_pointer(known, instruction,
                              arena_format(&program->lasting, "%s", frame->function));
  }
}
