#include "python/threads.h"

#include "base/attempt.h"
#include "program/frames.h"
#include "python/containers.h"
#include "python/fields.h"
#include "python/lines.h"
#include "python/types.h"

enum { THREAD_LIMIT = 8192, HANDLER_LIMIT = 1024, FRAMES_IN_ALL_LIMIT = 1 << 16 };

struct reading {
  struct python *python;
  struct arena *arena;     /* for what is read */
  struct address_map seen; /* threads, and the frames that they are running */
  size_t frames_left;
};

static void reverse(struct array *array) {
  char *first = array->items;
  for (size_t i = 0; i < array->count / 2; i++) {
    char *left = first + i * array->item_size;
    char *right = first + (array->count - 1 - i) * array->item_size;
    for (size_t b = 0; b < array->item_size; b++) {
      char byte = left[b];
      left[b] = right[b];
      right[b] = byte;
    }
  }
}

static bool take_room(struct reading *reading, const struct array *frames) {
  if (frames->count == PYTHON_FRAME_LIMIT || reading->frames_left == 0)
    return false;
  reading->frames_left--;
  return true;
}

/* To 3.12, each native call of the interpreter has a CFrame on the stack. In 3.10 it runs one
 * frame. Later it runs every frame before the one that its caller was running. */
static uint64_t next_c_frame(struct python *python, uint64_t c_frame, uint64_t next_frame) {
  uint64_t caller = python_read_field(python, c_frame, F_C_FRAME_CALLER);
  bool is_callers =
      python->minor <= 10 || python_read_field(python, caller, F_C_FRAME_FRAME) == next_frame;
  return is_callers ? caller : c_frame;
}

static void read_running_frames(struct reading *reading, uint64_t state,
                                struct python_thread *thread) {
  struct python *python = reading->python;
  struct array frames = array_create(reading->arena, sizeof(struct python_frame));
  uint64_t c_frame = python_read_field(python, state, F_THREAD_C_FRAME);
  uint64_t address = python_has(python, F_THREAD_FRAME)
                         ? python_read_field(python, state, F_THREAD_FRAME)
                         : python_read_field(python, c_frame, F_C_FRAME_FRAME);
  thread->native_address = address ? c_frame : 0;
  size_t placed = 0; /* how many of the frames have had their entry frame */
  while (address_map_mark(&reading->seen, address) && take_room(reading, &frames)) {
    struct python_frame frame;
    if (python_read_frame(python, reading->arena, address, &frame)) {
      frame.native_address = c_frame;
      array_append(&frames, &frame, 1);
    } else if (!python_has(python, F_THREAD_C_FRAME) && python_is_entry_frame(python, address)) {
      for (; placed < frames.count; placed++)
        ((struct python_frame *)frames.items)[placed].native_address = address;
      if (!thread->native_address && frames.count > 0)
        thread->native_address = address;
    }
    address = python_caller_of(python, address);
    c_frame = next_c_frame(python, c_frame, address);
  }
  thread->frames =
      (struct python_frames){.items = frames.items, .count = frames.count, .is_cut = address != 0};
}

static struct python_frames read_traceback(struct reading *reading, uint64_t traceback) {
  struct python *python = reading->python;
  struct array frames = array_create(reading->arena, sizeof(struct python_frame));
  struct address_map seen = address_map_create(python->request->arena);
  while (python_kind_of(python, traceback) == PYTHON_TRACEBACK &&
         address_map_mark(&seen, traceback) && take_room(reading, &frames)) {
    uint64_t object = python_read_field(python, traceback, F_TRACEBACK_FRAME);
    uint64_t address = python_has(python, F_FRAME_OBJECT_FRAME)
                           ? python_read_field(python, object, F_FRAME_OBJECT_FRAME)
                           : object;
    struct python_frame frame;
    if (python_kind_of(python, object) == PYTHON_FRAME &&
        python_read_frame(python, reading->arena, address, &frame)) {
      frame.line = python_line_at(python, frame.code,
                                  python_read_signed(python, traceback, F_TRACEBACK_INSTRUCTION));
      array_append(&frames, &frame, 1);
    }
    traceback = python_read_field(python, traceback, F_TRACEBACK_NEXT);
  }
  reverse(&frames);
  return (struct python_frames){.items = frames.items,
                                .count = frames.count,
                                .is_cut = python_kind_of(python, traceback) == PYTHON_TRACEBACK};
}

static struct python_exception read_exception(struct reading *reading, uint64_t object,
                                              enum python_exception_state state) {
  struct python *python = reading->python;
  if (python_kind_of(python, object) != PYTHON_EXCEPTION)
    return (struct python_exception){.state = EXCEPTION_NONE};
  uint64_t traceback = python_read_field(python, object, F_EXCEPTION_TRACEBACK);
  return (struct python_exception){
      .state = state, .object = object, .frames = read_traceback(reading, traceback)};
}

/* Each generator that is running adds a link to the chain of what is being handled. */
static struct python_exception find_exception(struct reading *reading, uint64_t state) {
  struct python *python = reading->python;
  struct python_exception exception =
      read_exception(reading, python_read_field(python, state, F_THREAD_RAISED), EXCEPTION_RAISED);
  uint64_t link = python_read_field(python, state, F_THREAD_HANDLED);
  for (int i = 0; i < HANDLER_LIMIT && link && exception.state == EXCEPTION_NONE; i++) {
    exception = read_exception(reading, python_read_field(python, link, F_HANDLED_VALUE),
                               EXCEPTION_HANDLED);
    link = python_read_field(python, link, F_HANDLED_OUTER);
  }
  return exception;
}

static struct array read_threads(struct reading *reading) {
  struct python *python = reading->python;
  struct array threads = array_create(reading->arena, sizeof(struct python_thread));
  uint64_t interpreter = python_read_field(python, python->runtime, F_RUNTIME_INTERPRETERS);
  for (int i = 0; i < INTERPRETER_LIMIT && interpreter; i++) {
    uint64_t state = python_read_field(python, interpreter, F_INTERPRETER_THREADS);
    while (address_map_mark(&reading->seen, state) && threads.count < THREAD_LIMIT) {
      struct python_thread thread = {0};
      read_running_frames(reading, state, &thread);
      thread.exception = find_exception(reading, state);
      array_append(&threads, &thread, 1);
      state = python_read_field(python, state, F_THREAD_NEXT);
    }
    interpreter = python_read_field(python, interpreter, F_INTERPRETER_NEXT);
  }
  reverse(&threads);
  return threads;
}

static const struct python_thread *find_on_stack(const struct python_threads *threads,
                                                 struct address_range stack) {
  const struct python_thread *nearest = NULL;
  for (size_t i = 0; i < threads->count; i++) {
    const struct python_thread *thread = &threads->items[i];
    if (range_contains(stack, thread->native_address) &&
        (!nearest || thread->native_address < nearest->native_address))
      nearest = thread;
  }
  return nearest;
}

/* Threads are matched by their stacks, because 3.10 keeps no native thread's id, and in a container
 * the ids are not the debugger's. */
static const struct python_thread *find_selected(struct python *python,
                                                 const struct python_threads *threads) {
  struct program *program = python->program;
  struct attempt attempt = attempt_begin(python->request);
  struct regions regions = program_regions(program);
  const struct python_thread *found =
      find_on_stack(threads, frames_stack_in_use(program, &regions, false));
  if (!found)
    found = find_on_stack(threads, frames_stack_in_use(program, &regions, true));
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return found;
}

static const struct python_threads *read_all_threads(struct python *python) {
  WITH_SCRATCH(python->request);
  struct reading reading = {.python = python,
                            .arena = python->cache->arena,
                            .seen = address_map_create(python->request->arena),
                            .frames_left = FRAMES_IN_ALL_LIMIT};
  struct array all = read_threads(&reading);
  struct python_threads *threads = ARENA_NEW(reading.arena, struct python_threads, 1);
  threads->items = all.items;
  threads->count = all.count;
  threads->uncaught = read_exception(&reading, python_dict_get(python, python->sys, "last_value"),
                                     EXCEPTION_UNCAUGHT);
  return threads;
}

const struct python_threads *python_threads_of(struct python *python) {
  static const char MEMO_KEY;
  void **memo = program_request_memo(python->program, &MEMO_KEY);
  if (*memo)
    return *memo;
  const struct python_threads *all =
      python->cache->threads ? python->cache->threads : read_all_threads(python);
  if (request_ok(python->request))
    python->cache->threads = all;
  WITH_SCRATCH(python->request);
  struct python_threads *threads = ARENA_NEW(&python->request->results, struct python_threads, 1);
  *threads = *all;
  threads->selected = find_selected(python, threads);
  *memo = threads;
  return threads;
}

struct python_frames python_traceback_of(struct python *python, uint64_t exception) {
  struct reading reading = {
      .python = python, .arena = &python->request->results, .frames_left = PYTHON_FRAME_LIMIT};
  return read_exception(&reading, exception, EXCEPTION_HANDLED).frames;
}

/* A finished generator's frame still has the addresses of its variables. */
struct python_frames python_frame_of_generator(struct python *python, uint64_t generator) {
  int64_t first_finished_state = python->minor >= 15 ? 5 : 1;
  uint64_t address = python->minor <= 10 ? python_read_field(python, generator, F_GENERATOR_FRAME)
                                         : python_address(python, generator, F_GENERATOR_FRAME);
  struct python_frame *frame = ARENA_NEW(&python->request->results, struct python_frame, 1);
  bool has_frame =
      python_read_signed(python, generator, F_GENERATOR_STATE) < first_finished_state &&
      python_read_frame(python, &python->request->results, address, frame);
  return (struct python_frames){.items = frame, .count = has_frame ? 1 : 0};
}

const struct python_exception *python_threads_exception(const struct python_threads *threads) {
  const struct python_thread *thread = threads->selected;
  bool main_runs_python = threads->count > 0 && threads->items[0].native_address;
  if (thread && thread->exception.state != EXCEPTION_NONE)
    return &thread->exception;
  if (threads->uncaught.state != EXCEPTION_NONE && (thread == threads->items || !main_runs_python))
    return &threads->uncaught;
  return NULL;
}
