/* The classes here need gloo's headers, which PyTorch does not ship, so no table describes them.
 * Each object is recognised by its run-time type, and each member by its shape in memory. */
#include "adapters/torch/process_groups.h"

#include "adapters/torch/impl.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/numbers.h"
#include "python/types.h"

#include <string.h>

enum {
  WORD = 8,
  RANK_WORDS = 3,      /* after the reference counts, among which a group has its rank and size */
  GROUP_WORDS = 64,    /* among which it has its map of back ends */
  BACK_END_WORDS = 96, /* among which gloo has its vector of works */
  WORK_WORDS = 28,     /* among which a work has its outputs */
  BACK_END_LIMIT = 8,
  THREAD_LIMIT = 64,
};

/* ---- Python's side */

static uint64_t c10d_globals(struct python *python) {
  static const char MEMO_KEY;
  void **memo = program_request_memo(python->program, &MEMO_KEY);
  if (!*memo) {
    uint64_t *globals = ARENA_NEW(&python->request->results, uint64_t, 1);
    *globals = python_module_globals(python, "torch.distributed.distributed_c10d");
    *memo = globals;
  }
  return *(uint64_t *)*memo;
}

/* It maps each group to a dict whose keys are its members. */
static uint64_t all_groups(struct python *python) {
  return python_dict_get(python, c10d_globals(python), "_pg_group_ranks");
}

static uint64_t default_group(struct python *python) {
  uint64_t globals = c10d_globals(python);
  uint64_t world = python_dict_get(python, globals, "_world");
  if (world)
    return python_stored(python, world, "_default_pg");
  uint64_t group = 0;
  python_look_up(python, python_dict_get(python, globals, "GroupMember"), "WORLD", &group);
  return group;
}

struct member_listing {
  struct python *python;
  uint64_t group;
  struct array members;
};

static bool add_member(void *context, uint64_t key, uint64_t value) {
  (void)value;
  struct member_listing *listing = context;
  int64_t member;
  if (!python_integer(listing->python, key, &member))
    return false;
  array_append(&listing->members, &member, 1);
  return true;
}

static bool list_if_wanted(void *context, uint64_t group, uint64_t members) {
  struct member_listing *listing = context;
  if (group != listing->group)
    return true;
  if (python_each_item(listing->python, members, add_member, listing) != VISIT_DONE)
    listing->members.count = 0;
  return false;
}

struct array torch_list_members(struct python *python, uint64_t group) {
  struct member_listing listing = {.python = python,
                                   .group = group,
                                   .members =
                                       array_create(python->request->arena, sizeof(int64_t))};
  python_each_item(python, all_groups(python), list_if_wanted, &listing);
  return listing.members;
}

/* ---- The rank */

static bool is_a(struct program *program, uint64_t object, const char *class) {
  struct attempt attempt = attempt_begin(program->request);
  bool is_one = object % WORD == 0 && object >= NULL_LIMIT && rtti_is_a(program, object, class);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_one;
}

/* Returns the C++ object of a group, which pybind11 keeps first; or 0. */
static uint64_t native_of(struct python *python, uint64_t group) {
  if (python_kind_of(python, group) != PYTHON_OTHER)
    return 0;
  uint64_t native = memory_word_or_zero(python->program, python_body_of(python, group));
  return is_a(python->program, native, "c10d::ProcessGroup") ? native : 0;
}

/* Two ints lie side by side, and Python knows what the second must be. */
bool torch_read_rank(struct python *python, int *rank, int *world_size) {
  struct program *program = python->program;
  uint64_t group = default_group(python);
  uint64_t native = native_of(python, group);
  if (!native)
    return false;
  size_t size = torch_list_members(python, group).count;
  struct attempt attempt = attempt_begin(program->request);
  uint64_t first_member = torch_address(program, native, F_IMPL_STORAGE); /* the base is the same */
  int32_t pairs[RANK_WORDS][2];
  memory_read(program, first_member, pairs, sizeof pairs);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND))
    return false;
  for (int i = 0; i < RANK_WORDS; i++) {
    if ((size_t)pairs[i][1] == size && pairs[i][0] >= 0 && pairs[i][0] < pairs[i][1]) {
      *rank = pairs[i][0];
      *world_size = pairs[i][1];
      return true;
    }
  }
  return false;
}

/* ---- gloo's works */

static const char *name_of_work(const char *class) {
  /* One that another starts with comes after it. */
  static const struct {
    const char *class, *name;
  } NAMES[] = {
      {"AsyncAllreduceCoalesced", "all_reduce_coalesced"},
      {"AsyncAllgatherCoalesced", "all_gather_coalesced"},
      {"AsyncAllreduce", "all_reduce"},
      {"AsyncSparseAllreduce", "all_reduce"},
      {"AsyncAllgather", "all_gather"},
      {"AsyncAlltoall", "all_to_all"},
      {"AsyncBroadcast", "broadcast"},
      {"AsyncReduce", "reduce"},
      {"AsyncGather", "gather"},
      {"AsyncScatter", "scatter"},
      {"AsyncBarrier", "barrier"},
  };
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    if (strstr(class, NAMES[i].class))
      return NAMES[i].name;
  return "a collective";
}

/* Returns the start of the elements if there may be a vector at `address` that has some; or 0. */
static uint64_t elements_at(struct program *program, uint64_t address, uint64_t element_size,
                            uint64_t *count) {
  uint64_t begin = memory_word_or_zero(program, address);
  uint64_t end = memory_word_or_zero(program, address + WORD);
  uint64_t room = memory_word_or_zero(program, address + 2 * (uint64_t)WORD);
  if (begin < NULL_LIMIT || end <= begin || room < end || (end - begin) % element_size != 0)
    return 0;
  *count = (end - begin) / element_size;
  return begin;
}

/* The outputs are a vector of vectors of tensors. */
static uint64_t first_output_of(struct program *program, uint64_t work) {
  for (uint64_t word = 0; word < WORK_WORDS; word++) {
    uint64_t count;
    uint64_t lists = elements_at(program, work + word * WORD, 3 * (uint64_t)WORD, &count);
    uint64_t tensors = lists ? elements_at(program, lists, WORD, &count) : 0;
    uint64_t tensor = tensors ? memory_word_or_zero(program, tensors) : 0;
    if (is_a(program, tensor, "c10::TensorImpl"))
      return tensor;
  }
  return 0;
}

/* The vector has a slot for each thread, which is null while that is idle. Its length never
 * changes, and that tells it from the ends of the queue, which point at stale slots too. */
static void add_works(struct program *program, uint64_t gloo, uint64_t group, struct array *works) {
  for (uint64_t word = 0; word < BACK_END_WORDS; word++) {
    uint64_t vector = gloo + word * WORD;
    uint64_t count = 0;
    uint64_t slots = elements_at(program, vector, WORD, &count);
    if (!slots || count > THREAD_LIMIT ||
        memory_word_or_zero(program, vector + 2 * (uint64_t)WORD) != slots + count * WORD)
      continue;
    size_t known = works->count;
    for (uint64_t i = 0; i < count; i++) {
      uint64_t object = memory_word_or_zero(program, slots + i * WORD);
      if (!is_a(program, object, "c10d::ProcessGroupGloo::AsyncWork"))
        continue;
      struct torch_work work = {.name = name_of_work(class_name(rtti_class_of(program, object))),
                                .group = group};
      if (!string_equals(work.name, "barrier"))
        work.tensor = first_output_of(program, object);
      array_append(works, &work, 1);
    }
    if (works->count > known)
      return;
  }
}

/* Before 2.0 a group is its own back end. Since then it has a hash map from each kind of device,
 * whose nodes are a link, the key and the back end. */
static uint64_t find_gloo(struct program *program, uint64_t group) {
  static const char GLOO[] = "c10d::ProcessGroupGloo";
  if (is_a(program, group, GLOO))
    return group;
  for (uint64_t word = 0; word < GROUP_WORDS; word++) {
    uint64_t node = memory_word_or_zero(program, group + word * WORD);
    for (int i = 0; i < BACK_END_LIMIT && node >= NULL_LIMIT; i++) {
      uint64_t back_end = memory_word_or_zero(program, node + 2 * (uint64_t)WORD);
      if (is_a(program, back_end, GLOO))
        return back_end;
      if (!is_a(program, back_end, "c10d::Backend"))
        break;
      node = memory_word_or_zero(program, node);
    }
  }
  return 0;
}

struct work_listing {
  struct python *python;
  struct array works;
  struct address_map seen;
};

static bool add_group(void *context, uint64_t group, uint64_t members) {
  (void)members;
  struct work_listing *listing = context;
  uint64_t native = native_of(listing->python, group);
  uint64_t gloo = native ? find_gloo(listing->python->program, native) : 0;
  if (address_map_mark(&listing->seen, gloo))
    add_works(listing->python->program, gloo, group, &listing->works);
  return true;
}

struct array torch_list_works(struct python *python) {
  struct arena *arena = python->request->arena;
  struct work_listing listing = {.python = python,
                                 .works = array_create(arena, sizeof(struct torch_work)),
                                 .seen = address_map_create(arena)};
  python_each_item(python, all_groups(python), add_group, &listing);
  return listing.works;
}
