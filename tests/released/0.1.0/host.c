/* A host written against the header beside it, which serves its own memory as a remote target.
 *
 *   host check TYPES COUNT   checks every answer, with a `tl_host` that ends after COUNT callbacks
 *   host children TYPES      prints what an IDE would get
 */
#include "tensorloupe.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(fact) check(fact, #fact, __LINE__)
#define HAS(callback) (host_size > offsetof(struct tl_host, callback))

enum { FLOAT = 1, INT, POINTER, GRID, TEMPLATE, TYPE_END };
enum { BREAKPOINT = 7 };

struct grid {
  float *cells;
  int rows, columns;
};

/* The library takes memory to be readable by whole pages. */
static struct {
  _Alignas(4096) float cells[64];
  struct grid grid;
  int last;
} program = {{0, 1, 2, 3, 4, 5}, {program.cells, 2, 3}, -1};

static struct {
  uint32_t trace;
  int modules_asked;
  bool is_interrupting;
} state;

static size_t host_size;
static const char *text = "";
static int failures;

static void check(bool holds, const char *fact, int line) {
  if (!holds)
    fprintf(stderr, "host.c:%d: %s is false, and the text is: %s\n", line, fact, text);
  failures += !holds;
}

static bool says(const char *expected) {
  return strcmp(text, expected) == 0;
}

static bool answer(struct tl_call *call, bool succeeds) {
  CHECK(call->context == &state);
  CHECK(call->status == TL_INTERRUPTED);
  call->status = succeeds ? TL_OK : TL_FAILED;
  snprintf(call->message, sizeof call->message, "the host has none");
  return succeeds;
}

static bool is_in_program(uint64_t address, uint64_t size) {
  uint64_t offset = address - (uintptr_t)&program;
  return offset < sizeof program && size <= sizeof program - offset;
}

static void identify(struct tl_call *call, struct tl_target *target) {
  *target = (struct tl_target){.kind = TL_TARGET_REMOTE, .pid = 1, .generation = 1};
  answer(call, true);
}

static void describe_module(struct tl_call *call, uint32_t index, struct tl_module *module) {
  (void)index, (void)module;
  state.modules_asked++;
  answer(call, false);
}

static void read_memory(struct tl_call *call, uint64_t address, void *buffer, uint64_t size) {
  if (answer(call, is_in_program(address, size)))
    memcpy(buffer, (void *)(uintptr_t)address, size);
}

static void check_readable(struct tl_call *call, uint64_t address) {
  answer(call, is_in_program(address, 1));
}

static void evaluate(struct tl_call *call, const char *expression, struct tl_value *value) {
  bool is_template = strcmp(expression, "templated") == 0;
  if (answer(call, is_template || strcmp(expression, "grid") == 0))
    *value = (struct tl_value){is_template ? TEMPLATE : GRID, .address = (uintptr_t)&program.grid};
}

static void find_type(struct tl_call *call, const char *name, tl_type *type) {
  if (answer(call, strcmp(name, "Grid") == 0))
    *type = GRID;
}

static void describe_type(struct tl_call *call, tl_type type, struct tl_type_info *info) {
  static const struct tl_type_info TYPES[] = {
      [FLOAT] = {TL_TYPE_FLOAT, 0, sizeof(float), 0, "float"},
      [INT] = {TL_TYPE_SIGNED, 0, sizeof(int), 0, "int"},
      [POINTER] = {TL_TYPE_POINTER, 0, sizeof(float *), FLOAT, "float *"},
      [GRID] = {TL_TYPE_STRUCT, 3, sizeof(struct grid), 0, "Grid"},
      [TEMPLATE] = {TL_TYPE_STRUCT, 3, sizeof(struct grid), 0, "GridOf<real>"}};
  if (answer(call, type >= FLOAT && type < TYPE_END))
    *info = TYPES[type];
}

static void describe_member(struct tl_call *call, tl_type type, uint32_t index,
                            struct tl_member *member) {
  static const struct tl_member MEMBERS[] = {
      {POINTER, 8 * offsetof(struct grid, cells), 0, 0, "cells"},
      {INT, 8 * offsetof(struct grid, rows), 0, 0, "rows"},
      {INT, 8 * offsetof(struct grid, columns), 0, 0, "columns"}};
  if (answer(call, type >= GRID && index < 3))
    *member = MEMBERS[index];
}

static void poll_user(struct tl_call *call) {
  if (!state.is_interrupting)
    answer(call, true);
}

static void show_progress(struct tl_call *call, const char *line) {
  puts(line);
  answer(call, true);
}

static void write_memory(struct tl_call *call, uint64_t address, const void *bytes, uint64_t size) {
  if (answer(call, is_in_program(address, size)))
    memcpy((void *)(uintptr_t)address, bytes, size);
}

static void set_trace(struct tl_call *call, const char *location, uint32_t trace, int32_t *number) {
  state.trace = trace;
  *number = BREAKPOINT;
  answer(call, strcmp(location, "step") == 0);
}

static void describe_argument(struct tl_call *call, tl_type type, uint32_t index,
                              tl_type *argument) {
  if (answer(call, type == TEMPLATE && index == 0))
    *argument = FLOAT;
}

/* The library's copy of the host is all that it may read: the original ends at a page that
 * faults, and is gone before the first request. */
static struct tl_session *create_session(void) {
  const struct tl_host whole = {.size = host_size,
                                .context = &state,
                                .identify = identify,
                                .describe_module = describe_module,
                                .read_memory = read_memory,
                                .check_readable = check_readable,
                                .evaluate = evaluate,
                                .find_type = find_type,
                                .describe_type = describe_type,
                                .describe_member = describe_member,
                                .poll = poll_user,
                                .show_progress = show_progress,
                                .write_memory = write_memory,
                                .set_trace = set_trace,
                                .describe_argument = describe_argument};
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
    return NULL;
  struct tl_session *session =
      tl_session_create(memcpy(pages + page - host_size, &whole, host_size));
  CHECK(mprotect(pages, page, PROT_NONE) == 0);
  return session;
}

static struct tl_value grid_value(void) {
  return (struct tl_value){GRID, .address = (uintptr_t)&program.grid};
}

static enum tl_status run_at(struct tl_session *session, const char *command, const void *address,
                             const char *options) {
  char line[256];
  snprintf(line, sizeof line, "%s %p %s", command, address, options);
  return tl_run(session, line, &text);
}

/* A later release may add functions, so a host finds each by its name. */
static uint32_t function_named(const char *wanted) {
  const char *name, *help = NULL;
  uint32_t index = 0;
  while ((name = tl_function(index, &help)) && strcmp(name, wanted) != 0)
    index++;
  text = wanted;
  CHECK(name != NULL);
  CHECK(help != NULL);
  return index;
}

static const char *prefix_of_alias(const char *wanted) {
  const char *name, *prefix;
  for (uint32_t index = 0; (name = tl_alias(index, &prefix)); index++)
    if (strcmp(name, wanted) == 0)
      return prefix;
  return "";
}

static void check_without_callbacks(struct tl_session *session) {
  CHECK(tl_run(session, "config precision --json", &text) == TL_OK);
  CHECK(says("{\"precision\":4}"));
  CHECK(tl_was_partial(session) == 0);
  CHECK(tl_run(session, "no-such-command", &text) == TL_FAILED);
  CHECK(strstr(text, "no-such-command") != NULL);
  CHECK(tl_complete(session, "print grid --precis", &text) == TL_OK);
  CHECK(strstr(text, "--precision\n") != NULL);
  CHECK(tl_prints(session, "Grid") == TL_PRINTS_POINTERS_TOO);
  CHECK(tl_prints(session, "c10::Device") == TL_PRINTS_VALUES);
  CHECK(tl_prints(session, "Unheard") == TL_PRINTS_NOTHING);
  text = prefix_of_alias("torch-tensor-repr");
  CHECK(says("print"));
}

static void check_raw_memory(struct tl_session *session) {
  enum tl_status status = run_at(session, "print", program.cells, "--dtype float32 --shape 3");
  if (!HAS(check_readable)) {
    CHECK(!says("[0., 1., 2.]"));
    return;
  }
  CHECK(status == TL_OK);
  CHECK(says("[0., 1., 2.]"));
  CHECK(tl_was_partial(session) == 0);
  CHECK(tl_run(session, "layout", &text) == TL_OK);
  CHECK(state.modules_asked > 0);
}

static void check_formatting(struct tl_session *session) {
  struct tl_value grid = grid_value(), copy = {GRID, .byte_count = sizeof program.grid};
  memcpy(copy.bytes, &program.grid, sizeof program.grid);
  CHECK(tl_format(session, &grid, 0, &text) == TL_OK);
  CHECK(says("float32[2, 3] cpu [0., 1., 2., 3., 4., 5.]"));
  CHECK(tl_format(session, &copy, 0, &text) == TL_OK);
  CHECK(says("float32[2, 3] cpu [0., 1., 2., 3., 4., 5.]"));
  CHECK(tl_format(session, &grid, 1, &text) == TL_OK);
  CHECK(strstr(text, "\n[[0., 1., 2.],\n [3., 4., 5.]]") != NULL);
  CHECK(tl_run(session, "print grid[1]", &text) == TL_OK);
  CHECK(says("[3., 4., 5.]"));
  CHECK(tl_run(session, "print missing", &text) == TL_FAILED);
  CHECK(strstr(text, "the host has none") != NULL);
  grid.address = 16;
  CHECK(tl_format(session, &grid, 1, &text) == TL_OK);
  CHECK(tl_was_partial(session) != 0);
}

/* The rows come last, after however many fields there are. */
static void check_children(struct tl_session *session) {
  struct tl_value grid = grid_value();
  CHECK(tl_children(session, &grid, &(struct tl_branch){NULL, 0, 150}, &text) == TL_OK);
  const char *count = strstr(text, "\"count\":");
  uint8_t last_row = (uint8_t)(count ? strtol(strchr(count, ':') + 1, NULL, 10) - 1 : 0);
  CHECK(tl_children(session, &grid, &(struct tl_branch){&last_row, 1, 2}, &text) == TL_OK);
  CHECK(strstr(text, "\"count\":3") != NULL);
  CHECK(strstr(text, "\"text\":\"4.0\"") != NULL);
  CHECK(strstr(text, "\"text\":\"5.0\"") == NULL);
}

static void check_functions(struct tl_session *session) {
  static const char *const ANSWERS[][2] = {{"tensor_numel", "6"},
                                           {"tensor_min", "0.0"},
                                           {"tensor_max", "5.0"},
                                           {"tensor_nonfinite", "0"}};
  struct tl_value arguments[] = {grid_value(), {INT, .address = (uintptr_t)&program.last}};
  for (size_t i = 0; i < sizeof ANSWERS / sizeof *ANSWERS; i++) {
    CHECK(tl_call_function(session, function_named(ANSWERS[i][0]), arguments, 1, &text) == TL_OK);
    CHECK(says(ANSWERS[i][1]));
  }
  CHECK(tl_call_function(session, function_named("tensor_size"), arguments, 2, &text) == TL_OK);
  CHECK(says("3"));
}

static void check_interrupting(struct tl_session *session) {
  /* Windows that overlap, so that a few bytes make more elements than could ever be read. */
  static const char ENDLESS[] = "--dtype uint8 --shape 9,9,9,9,9,9,9,9,9,9,9,9,9,9 "
                                "--strides 1,1,1,1,1,1,1,1,1,1,1,1,1,1";
  state.is_interrupting = true;
  CHECK(run_at(session, "stats", program.cells, ENDLESS) == TL_INTERRUPTED);
  state.is_interrupting = false;
}

static void check_setting(struct tl_session *session) {
  CHECK(tl_run(session, "set grid[1, 2] = 9", &text) == (HAS(write_memory) ? TL_OK : TL_FAILED));
  CHECK(program.cells[5] == (HAS(write_memory) ? 9.0F : 5.0F));
}

static void check_tracing(struct tl_session *session) {
  const char *line = "trace step grid[0] --style flat --first-n 2 --stop-if > 7";
  CHECK(tl_run(session, line, &text) == (HAS(set_trace) ? TL_OK : TL_FAILED));
  if (!HAS(set_trace))
    return;
  CHECK(strstr(text, "breakpoint 7") != NULL);
  int actions = -1;
  CHECK(tl_trace_hit(session, state.trace, &actions, &text) == TL_OK);
  CHECK(says("#1 grid[0] = [0,1,2]"));
  CHECK(actions == 0);
  program.cells[0] = 8;
  CHECK(tl_trace_hit(session, state.trace, &actions, &text) == TL_OK);
  CHECK(actions == (TL_TRACE_STOP | TL_TRACE_DISABLE));
}

static void check_template(struct tl_session *session) {
  CHECK(tl_run(session, "print templated[1, :2]", &text) ==
        (HAS(describe_argument) ? TL_OK : TL_FAILED));
  CHECK(says("[3., 4.]") == HAS(describe_argument));
}

static void check_all(struct tl_session *session) {
  check_without_callbacks(session);
  check_raw_memory(session);
  if (HAS(describe_member)) {
    check_formatting(session);
    check_children(session);
    check_functions(session);
  } else
    CHECK(tl_run(session, "stats grid", &text) == TL_FAILED);
  if (HAS(poll))
    check_interrupting(session);
  check_setting(session);
  check_tracing(session);
  check_template(session);
}

int main(int count, char **arguments) {
  bool is_checking = count == 4 && strcmp(arguments[1], "check") == 0;
  if (!is_checking && !(count == 3 && strcmp(arguments[1], "children") == 0))
    return 2;
  host_size = is_checking ? offsetof(struct tl_host, identify) +
                                strtoul(arguments[3], NULL, 10) * sizeof(void (*)(void))
                          : sizeof(struct tl_host);
  struct tl_session *session = host_size <= sizeof(struct tl_host) ? create_session() : NULL;
  CHECK(session != NULL);
  if (!session)
    return 1;
  char load[TL_PATH_MAX];
  snprintf(load, sizeof load, "types load \"%s\"", arguments[2]);
  /* Loading checks the members of each type that the host can describe. */
  bool lacks_members = HAS(describe_type) && !HAS(describe_member);
  CHECK(tl_run(session, load, &text) == (lacks_members ? TL_FAILED : TL_OK));
  if (is_checking)
    check_all(session);
  else {
    struct tl_value grid = grid_value();
    CHECK(tl_children(session, &grid, &(struct tl_branch){NULL, 0, 150}, &text) == TL_OK);
    puts(text);
  }
  tl_session_destroy(session);
  return failures > 0;
}
