#include "adapters/rank.h"

#include "adapters/torch/process_groups.h"
#include "base/numbers.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/strings.h"
#include "python/threads.h"
#include "python/types.h"

#include <stdlib.h>

struct variable_search {
  struct python *python;
  const char *name;
  long value;
};

static bool keep_if_wanted(void *context, uint64_t key, uint64_t value) {
  enum { LONGEST = 32 };
  struct variable_search *search = context;
  struct python *python = search->python;
  size_t size;
  if (!python_bytes(python, key, LONGEST, &size) ||
      !string_equals(python_printable(python, key), search->name))
    return true;
  const char *digits = python_printable(python, value);
  char *end;
  long number = strtol(digits, &end, 10);
  if (*digits && !*end && number <= INT32_MAX)
    search->value = number;
  return false;
}

/* Returns a number that is not negative, if os.environ has one under that name. */
static long number_in_environment(struct python *python, const char *name) {
  uint64_t variables = python_dict_get(python, python_module_globals(python, "os"), "environ");
  struct variable_search search = {.python = python, .name = name, .value = -1};
  python_each_item(python, python_stored(python, variables, "_data"), keep_if_wanted, &search);
  return search.value;
}

/* A rank may hang before it has joined its group, or after it has left. */
static void read_environment(struct python *python, struct rank *rank) {
  static const struct {
    const char *rank, *size;
  } VARIABLES[] = {{.rank = "RANK", .size = "WORLD_SIZE"},
                   {.rank = "OMPI_COMM_WORLD_RANK", .size = "OMPI_COMM_WORLD_SIZE"}};
  for (size_t i = 0; i < COUNT_OF(VARIABLES) && !rank->has_number; i++) {
    long number = number_in_environment(python, VARIABLES[i].rank);
    long size = number_in_environment(python, VARIABLES[i].size);
    if (number >= 0 && number < size)
      *rank = (struct rank){.has_number = true,
                            .number = (int)number,
                            .world_size = (int)size,
                            .source = VARIABLES[i].rank};
  }
}

static bool is_running(struct python *python, const char *function, const char *file) {
  const struct python_threads *threads = python_threads_of(python);
  for (size_t t = 0; t < threads->count; t++) {
    struct python_frames frames = threads->items[t].frames;
    for (size_t i = 0; i < frames.count; i++)
      if (string_equals(frames.items[i].function, function) &&
          string_ends_with(frames.items[i].file, file))
        return true;
  }
  return false;
}

struct rank rank_of(struct python *python) {
  struct rank rank = {0};
  if (!python)
    return rank;
  if (is_running(python, "launch_agent", "torch/distributed/launcher/api.py"))
    return (struct rank){.role = ROLE_LAUNCHER};
  rank.has_number = torch_read_rank(python, &rank.number, &rank.world_size);
  if (rank.has_number)
    rank.source = "process group";
  else
    read_environment(python, &rank);
  if (is_running(python, "_worker_loop", "torch/utils/data/_utils/worker.py"))
    rank.role = ROLE_LOADER;
  else if (rank.has_number)
    rank.role = ROLE_RANK;
  return rank;
}

const char *rank_role_name(enum rank_role role) {
  static const char *const NAMES[] = {
      [ROLE_RANK] = "rank", [ROLE_LOADER] = "loader", [ROLE_LAUNCHER] = "launcher"};
  return NAMES[role];
}
