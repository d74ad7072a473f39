#include "adapters/torch/distributed.h"

#include "adapters/torch/impl.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/types.h"

/* ---- fully_shard
 *
 * A dict has a state for each sharded module, a state has groups, and a group has an FSDPParam for
 * each parameter. */

struct copies {
  struct python *python;
  struct address_map parameters; /* of each copy */
  struct address_map seen;       /* the states and groups */
};

static bool add_parameter(void *context, uint64_t key, uint64_t entry) {
  static const char *const COPIES[] = {"_unsharded_param", "_sharded_post_forward_param"};
  (void)key;
  struct copies *copies = context;
  struct python *python = copies->python;
  uint64_t parameter = python_stored(python, entry, "sharded_param");
  for (size_t i = 0; i < COUNT_OF(COPIES); i++) {
    uint64_t copy = python_stored(python, entry, COPIES[i]);
    if (copy != parameter && python_kind_of(python, copy) == PYTHON_OTHER)
      address_map_put(&copies->parameters, copy, parameter);
  }
  return true;
}

static bool add_group(void *context, uint64_t key, uint64_t group) {
  (void)key;
  struct copies *copies = context;
  if (address_map_mark(&copies->seen, group))
    python_each_item(copies->python, python_stored(copies->python, group, "fsdp_params"),
                     add_parameter, copies);
  return true;
}

/* Earlier releases hold a state strongly, and give it one group. */
static bool add_state(void *context, uint64_t module, uint64_t state) {
  (void)module;
  struct copies *copies = context;
  struct python *python = copies->python;
  if (python_kind_of(python, state) == PYTHON_WEAK_REFERENCE)
    state = python_referent(python, state);
  if (!address_map_mark(&copies->seen, state))
    return true;
  python_each_item(python, python_stored(python, state, "_fsdp_param_groups"), add_group, copies);
  return add_group(copies, 0, python_stored(python, state, "_fsdp_param_group"));
}

static const struct address_map *parameters_by_copy(struct python *python) {
  static const char MEMO_KEY;
  void **memo = program_request_memo(python->program, &MEMO_KEY);
  if (*memo)
    return *memo;
  struct arena *arena = &python->request->results;
  struct copies *copies = ARENA_NEW(arena, struct copies, 1);
  *copies = (struct copies){
      .python = python, .parameters = address_map_create(arena), .seen = address_map_create(arena)};
  /* Asking sys.modules for one that is not loaded would read thousands of names. */
  uint64_t module = python_dict_get(python, python_module_globals(python, "torch.distributed"),
                                    "_composable_state");
  uint64_t states = python_stored(python, module, "_module_state_mapping");
  if (python_kind_of(python, states) != PYTHON_DICT) /* a WeakKeyDictionary */
    states = python_stored(python, states, "data");
  python_each_item(python, states, add_state, copies);
  *memo = &copies->parameters;
  return *memo;
}

uint64_t torch_sharded_parameter_of(struct python *python, uint64_t tensor) {
  return address_map_get(parameters_by_copy(python), tensor);
}

/* ---- DistributedDataParallel
 *
 * The Reducer's class is private, and changes. Its buckets are recognised by their shape instead: a
 * tensor, then three vectors of one length, which are views of that tensor, the same again, and the
 * parameters. */

enum {
  REDUCER_WORDS = 128,
  VECTOR_BYTES = 24,
  BUCKETS_BYTES_LIMIT = 1 << 22,
  VIEW_LIMIT = 1 << 20
};

static uint64_t *read_tensors(struct program *program, uint64_t vector, size_t count) {
  struct sequence tensors = torch_vector(program, vector, sizeof(uint64_t));
  if (tensors.count != count)
    return NULL;
  uint64_t *impls = ARENA_NEW(program->request->arena, uint64_t, count);
  return memory_read(program, tensors.first, impls, count * sizeof *impls) ? impls : NULL;
}

static bool read_bucket(struct program *program, uint64_t address, struct torch_bucket *bucket) {
  uint64_t vectors = address + sizeof(uint64_t);
  *bucket = (struct torch_bucket){.tensor = memory_word(program, address)};
  if (!torch_is_impl(program, bucket->tensor))
    return false;
  bucket->view_count = torch_vector(program, vectors, sizeof(uint64_t)).count;
  if (bucket->view_count == 0 || bucket->view_count > VIEW_LIMIT)
    return false;
  bucket->views = read_tensors(program, vectors, bucket->view_count);
  bucket->parameters =
      read_tensors(program, vectors + 2 * (uint64_t)VECTOR_BYTES, bucket->view_count);
  if (!bucket->views || !bucket->parameters)
    return false;
  uint64_t storage = torch_read(program, bucket->tensor, F_IMPL_STORAGE);
  for (size_t i = 0; i < bucket->view_count; i++)
    if (!torch_is_impl(program, bucket->views[i]) ||
        !torch_is_impl(program, bucket->parameters[i]) ||
        torch_read(program, bucket->views[i], F_IMPL_STORAGE) != storage)
      return false;
  return true;
}

static bool try_bucket(struct program *program, uint64_t address, struct array *buckets) {
  struct torch_bucket bucket;
  struct attempt attempt = attempt_begin(program->request);
  bool is_bucket = read_bucket(program, address, &bucket);
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND) || !is_bucket)
    return false;
  array_append(buckets, &bucket, 1);
  return true;
}

struct array torch_list_buckets(struct python *python, uint64_t reducer) {
  struct program *program = python->program;
  struct array buckets = array_create(program->request->arena, sizeof(struct torch_bucket));
  if (!string_equals(python_type_of(python, reducer)->name, "Reducer"))
    return buckets;
  struct attempt attempt = attempt_begin(program->request);
  uint64_t native = memory_word(program, python_body_of(python, reducer)); /* as pybind11 has it */
  for (uint64_t word = 0; word < REDUCER_WORDS && buckets.count == 0; word++) {
    uint64_t begin = memory_word(program, native + word * sizeof word);
    uint64_t end = memory_word(program, native + (word + 1) * sizeof word);
    if (end <= begin || end - begin > BUCKETS_BYTES_LIMIT || !try_bucket(program, begin, &buckets))
      continue;
    for (uint64_t at = begin + sizeof at; at < end; at += sizeof at)
      try_bucket(program, at, &buckets);
  }
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
  return buckets;
}
