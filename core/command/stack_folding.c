#include "command/stack_folding.h"

#include "base/numbers.h"
#include "base/text.h"
#include "program/modules.h"
#include "python/interpreter.h"

#include <string.h>

static const struct module *module_of(struct program *program, const struct frame *frame) {
  uint64_t instruction = frame_instruction(program, frame);
  bool is_code = range_contains(code_around(program, instruction).range, instruction);
  return is_code ? modules_before(program, instruction) : NULL;
}

static enum frame_owner owner_of(struct program *program, const struct frame *frame) {
  const struct module *module = module_of(program, frame);
  if (!module)
    return OWNER_USER;
  const char *name = basename(module->path);
  if (modules_is_runtime(name) || string_equals(frame->function, "_start"))
    return OWNER_SYSTEM;
  /* A program that has Python linked into it has functions of its own in the same module. */
  struct python *python = python_of(program);
  if (python && module == python->library &&
      (strstr(name, "python") || strstr(frame->function, "Py")))
    return OWNER_INTERPRETER;
  for (const struct family *const *family = FAMILIES; *family; family++)
    if (string_starts_with_any(name, (*family)->libraries))
      return OWNER_FRAMEWORK;
  return OWNER_USER;
}

enum frame_owner *folding_find_owners(struct program *program, const struct frames *frames) {
  enum frame_owner *owners =
      ARENA_NEW(program->request->arena, enum frame_owner, (size_t)frames->count);
  for (int level = 0; level < frames->count; level++)
    owners[level] = owner_of(program, &frames->items[level]);
  return owners;
}

/* Otherwise it is only an address, or a library and an offset. */
static bool is_named(const struct frame *frame) {
  return !strstr(frame->function, "+0x") && !string_starts_with(frame->function, "0x");
}

/* Only the function's own name counts, and not its template's arguments or its parameters. */
static bool has_any_word(const struct frame *frame, const char *const *words) {
  const char *function = frame->function;
  const char *end = function + strcspn(function, "<(");
  for (; *words && is_named(frame); words++) {
    const char *found = strcasestr(function, *words);
    if (found && found < end)
      return true;
  }
  return false;
}

int folding_find_wait(const struct frames *frames, const enum frame_owner *owners) {
  static const char *const BLOCKING[] = {"wait",   "futex",      "sleep", "poll",  "select", "recv",
                                         "accept", "mutex_lock", "pause", "_join", "_read",  NULL};
  int level = 0;
  int blocking = -1;
  for (; level < frames->count && owners[level] == OWNER_SYSTEM; level++) {
    const struct frame *frame = &frames->items[level];
    if (has_any_word(frame, BLOCKING) || string_equals(frame->function, "read") ||
        string_equals(frame->function, "syscall"))
      blocking = level;
  }
  /* The C library's own functions for waiting are often unnamed, and the interpreter's are not. */
  static const char *const IN_PYTHON[] = {"acquire", "wait", "RestoreThread", "gil", "park", NULL};
  for (int caller = level; blocking < 0 && level > 0 && caller < MIN(level + 3, frames->count);
       caller++)
    if (owners[caller] == OWNER_INTERPRETER && has_any_word(&frames->items[caller], IN_PYTHON))
      return caller;
  for (; blocking >= 0 && level < frames->count; level++) {
    const struct frame *frame = &frames->items[level];
    if (owners[level] == OWNER_INTERPRETER || owners[level] == OWNER_SYSTEM)
      break;
    if (is_named(frame) && !strstr(frame->function, "std::_") &&
        !string_starts_with(frame->function, "std::"))
      return level;
  }
  return blocking;
}

bool folding_keeps(struct program *program, const struct frames *frames,
                   const enum frame_owner *owners, int level) {
  static const char *const WAITING[] = {"wait", "barrier", "synchronize", "c10d::", NULL};
  const struct frame *frame = &frames->items[level];
  int first_outside_system = 0;
  while (first_outside_system < level && owners[first_outside_system] == OWNER_SYSTEM)
    first_outside_system++;
  if (level == 0)
    return true;
  if (owners[level] == OWNER_INTERPRETER)
    return false;
  if (first_outside_system == level)
    return owners[level] != OWNER_SYSTEM || is_named(frame);
  /* These templates are compiled into the user's library, and may have a function of the user's
   * inlined. So the innermost frame of that library is kept. */
  static const char *const BINDING[] = {"pybind11::", "c10::impl::", NULL};
  if (owners[level] == OWNER_USER && owners[level - 1] == OWNER_USER &&
      has_any_word(frame, BINDING))
    return false;
  if (owners[level] == OWNER_USER)
    return is_named(frame) || module_of(program, frame) != module_of(program, frame - 1);
  return has_any_word(frame, WAITING);
}
