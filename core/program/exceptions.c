#include "program/exceptions.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"
#include "program/modules.h"
#include "program/rtti.h"

/* The Itanium C++ ABI puts a header before what is thrown. It ends with the unwinder's own, which
 * starts with "GNUCC++" and a byte. That byte is 1 if the header only refers to another, as that of
 * an exception that was kept and thrown again does. */
enum { UNWIND_HEADER_BYTES = 32, HANDLER_COUNT_BEFORE = 40, PRIMARY_BEFORE = 80 };
static const uint64_t GNU_CXX = 0x474e5543432b2b00;

static bool is_exception(struct program *program, uint64_t object) {
  struct attempt attempt = attempt_begin(program->request);
  bool is_one = rtti_is_a(program, object, "std::exception");
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_one;
}

/* The runtime catches an exception itself before it ends the program, so its count of handlers
 * tells it from one that was dealt with long ago. */
static uint64_t caught_object_of(struct program *program, uint64_t header) {
  uint64_t mark = memory_word_or_zero(program, header);
  if ((mark & ~UINT64_C(1)) != GNU_CXX ||
      (int32_t)memory_word_or_zero(program, header - HANDLER_COUNT_BEFORE) == 0)
    return 0;
  uint64_t object = mark & 1 ? memory_word_or_zero(program, header - PRIMARY_BEFORE)
                             : header + UNWIND_HEADER_BYTES;
  return is_exception(program, object) ? object : 0;
}

static uint64_t find_caught_in(struct program *program, const struct frame *frame) {
  static const int64_t TO_HEADER[] = {0, -UNWIND_HEADER_BYTES, PRIMARY_BEFORE};
  struct array words = frame_words(program, frame);
  for (size_t i = 0; i < words.count; i++) {
    for (size_t way = 0; way < COUNT_OF(TO_HEADER); way++) {
      uint64_t object =
          caught_object_of(program, ((const uint64_t *)words.items)[i] + (uint64_t)TO_HEADER[way]);
      if (object)
        return object;
    }
  }
  return 0;
}

/* A debugger's catchpoint stops before the header is filled in, with the object in a register. */
static uint64_t find_being_thrown(struct program *program, const struct frame *frame) {
  uint64_t found = 0;
  for (int i = 0; i < program->architecture->register_count; i++) {
    uint64_t word = frame->registers.values[i];
    if (word == found || !is_exception(program, word))
      continue;
    if (found)
      return 0;
    found = word;
  }
  return found;
}

static int level_of_terminate(const struct frames *frames) {
  static const char *const NAMES[] = {"std::terminate", "__cxa_call_terminate",
                                      "__cxxabiv1::__terminate", "__gxx_personality_v0", NULL};
  for (int level = 0; level < frames->count; level++)
    if (string_starts_with_any(frames->items[level].function, NAMES))
      return level;
  return -1;
}

struct thrown exceptions_find(struct program *program, const struct frames *frames) {
  static const char *const THROWING[] = {"__cxa_throw", "__cxxabiv1::__cxa_throw", NULL};
  enum { CALLERS_SEARCHED = 6 };
  struct thrown thrown = {0};
  int terminate = level_of_terminate(frames);
  for (int level = 0; terminate >= 0 && !thrown.object && level < frames->count &&
                      level <= terminate + CALLERS_SEARCHED;
       level++)
    thrown.object = find_caught_in(program, &frames->items[level]);
  thrown.is_uncaught = thrown.object != 0;
  if (frames->count > 0 && string_starts_with_any(frames->items[0].function, THROWING))
    thrown.object = find_being_thrown(program, &frames->items[0]);
  if (!thrown.object)
    return thrown;

  const struct class_info *class_info = rtti_class_of(program, thrown.object);
  thrown.type = class_name(class_info);
  if (class_is_a(class_info, "std::runtime_error") || class_is_a(class_info, "std::logic_error")) {
    struct attempt attempt = attempt_begin(program->request);
    uint64_t characters = memory_word(program, thrown.object + sizeof(uint64_t));
    const char *message = memory_string(program, characters, EXCEPTION_MESSAGE_LIMIT);
    thrown.message = attempt_end(attempt, ERRORS_OF_ANY_KIND) ? message : NULL;
  }
  return thrown;
}

uint64_t exceptions_throw_site(struct program *program) {
  struct module *library = modules_find(program, "libgcc_s");
  struct symbol symbol = {0};
  if (library)
    symbols_find(program, library, "_Unwind_RaiseException", &symbol);
  return symbol.address;
}
