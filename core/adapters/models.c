#include "adapters/models.h"

#include "adapters/torch/distributed.h"
#include "base/numbers.h"
#include "python/containers.h"
#include "python/numbers.h"
#include "python/strings.h"

#include <inttypes.h>

enum { MEMBER_LIMIT = 1 << 20 };

static const struct module_class {
  const char *name;
  const char *tables[MEMBER_KIND_COUNT];
  const char *transient_names; /* the attribute that has the buffers which are not saved */
} MODULE_CLASSES[] = {
    {.name = "Module",
     .tables = {"_parameters", "_buffers", "_modules"},
     .transient_names = "_non_persistent_buffers_set"},
    {.name = "Layer",
     .tables = {"_parameters", "_buffers", "_sub_layers"},
     .transient_names = "_non_persistable_buffer_names_set"},
};

static const struct module_class *module_class_of(const struct python_type *type) {
  for (size_t i = 0; i < COUNT_OF(MODULE_CLASSES); i++)
    if (python_type_is_a(type, MODULE_CLASSES[i].name))
      return &MODULE_CLASSES[i];
  return NULL;
}

bool models_is_module(const struct python_type *type) {
  return module_class_of(type) != NULL;
}

const char *const *models_tables_of(const struct python_type *type) {
  const struct module_class *class = module_class_of(type);
  return class ? class->tables : NULL;
}

const char *models_base_class_of(const struct python_type *type) {
  const struct module_class *class = module_class_of(type);
  return class ? class->name : NULL;
}

uint64_t models_transient_names(struct python *python, uint64_t module) {
  const struct module_class *class = module_class_of(python_type_of(python, module));
  return class ? python_stored(python, module, class->transient_names) : 0;
}

bool models_is_optimizer(const struct python_type *type) {
  return python_type_is_a(type, "Optimizer");
}

uint64_t models_parameter_behind(struct python *python, uint64_t tensor) {
  return torch_sharded_parameter_of(python, tensor);
}

uint64_t models_constant_of_fake(struct python *python, uint64_t fake) {
  return python_stored(python, fake, "constant");
}

static uint64_t real_member(struct python *python, enum member_kind kind, uint64_t stored) {
  uint64_t parameter = kind == MEMBER_PARAMETER ? models_parameter_behind(python, stored) : 0;
  return parameter ? parameter : stored;
}

struct listing {
  struct python *python;
  struct array members;
  struct module_member next;
};

static bool add_member(void *context, uint64_t key, uint64_t value) {
  struct listing *listing = context;
  listing->next.key = key;
  listing->next.value = real_member(listing->python, listing->next.kind, value);
  if (python_text(listing->python, key))
    array_append(&listing->members, &listing->next, 1);
  return listing->members.count < MEMBER_LIMIT;
}

struct array models_list_members(struct python *python, uint64_t module) {
  const struct module_class *class = module_class_of(python_type_of(python, module));
  struct listing listing = {.python = python,
                            .members =
                                array_create(python->request->arena, sizeof(struct module_member))};
  for (enum member_kind kind = 0; class && kind < MEMBER_KIND_COUNT; kind++) {
    listing.next = (struct module_member){.kind = kind, .table = class->tables[kind]};
    python_each_item(python, python_stored(python, module, class->tables[kind]), add_member,
                     &listing);
  }
  return listing.members;
}

static uint64_t find_member(struct python *python, uint64_t module, const char *name) {
  const struct module_class *class = module_class_of(python_type_of(python, module));
  for (enum member_kind kind = 0; class && kind < MEMBER_KIND_COUNT; kind++) {
    uint64_t value =
        python_dict_get(python, python_stored(python, module, class->tables[kind]), name);
    if (value)
      return real_member(python, kind, value);
  }
  return 0;
}

enum python_lookup models_look_up(struct python *python, uint64_t object, const char *name,
                                  uint64_t *value) {
  enum python_lookup outcome = python_look_up(python, object, name, value);
  if (outcome != LOOKUP_ABSENT)
    return outcome;
  *value = find_member(python, object, name);
  return *value ? LOOKUP_FOUND : LOOKUP_ABSENT;
}

uint64_t models_item_at(struct python *python, uint64_t module, int64_t position) {
  const struct python_type *type = python_type_of(python, module);
  const struct module_class *class = module_class_of(type);
  bool has_parameters = python_type_is_a(type, "ParameterList");
  if (!class || !(has_parameters || python_type_is_a(type, "Sequential") ||
                  python_type_is_a(type, "ModuleList") || python_type_is_a(type, "LayerList")))
    return 0;
  uint64_t table = python_stored(python, module,
                                 class->tables[has_parameters ? MEMBER_PARAMETER : MEMBER_MODULE]);
  int64_t length = (int64_t)python_length(python, table);
  if (has_parameters) /* which may also hold what are not parameters */
    python_integer(python, python_stored(python, module, "_size"), &length);
  if (position < 0 && length > 0)
    position += length;
  if (python_type_is_a(type, "Sequential")) /* its modules may have any names */
    return python_item_at(python, table, (uint64_t)position);
  uint64_t value = 0;
  models_look_up(python, module, arena_format(python->request->arena, "%" PRId64, position),
                 &value);
  return value;
}

uint64_t models_item_named(struct python *python, uint64_t module, const char *key) {
  const struct python_type *type = python_type_of(python, module);
  bool is_dict = python_type_is_a(type, "ModuleDict") || python_type_is_a(type, "ParameterDict") ||
                 python_type_is_a(type, "LayerDict");
  return is_dict ? find_member(python, module, key) : 0;
}

struct array models_list_buckets(struct python *python, uint64_t module) {
  struct array parts = array_create(python->request->arena, sizeof(struct bucket_part));
  if (!python_type_is_a(python_type_of(python, module), "DistributedDataParallel"))
    return parts;
  struct array buckets = torch_list_buckets(python, python_stored(python, module, "reducer"));
  for (size_t i = 0; i < buckets.count; i++) {
    const struct torch_bucket *bucket = (const struct torch_bucket *)buckets.items + i;
    array_append(&parts, &(struct bucket_part){.tensor = bucket->tensor, .bucket = (int)i}, 1);
    for (size_t v = 0; v < bucket->view_count; v++)
      array_append(&parts,
                   &(struct bucket_part){.tensor = bucket->views[v],
                                         .bucket = (int)i,
                                         .parameter = bucket->parameters[v]},
                   1);
  }
  return parts;
}
