/* The Python objects that training is made of: modules, optimizers, and what distributes them.
 * Nothing here sets an error for memory that is missing or makes no sense. */
#pragma once

#include "base/array.h"
#include "python/attributes.h"
#include "python/types.h"

/* Whether its instances are modules: of PyTorch's nn.Module or of Paddle's nn.Layer. */
bool models_is_module(const struct python_type *type);

/* Whether its instances are optimizers, whose attribute `state` has a dict for each parameter. */
bool models_is_optimizer(const struct python_type *type);

enum member_kind { MEMBER_PARAMETER, MEMBER_BUFFER, MEMBER_MODULE, MEMBER_KIND_COUNT };

/* Returns the attributes in which such modules keep each kind of member; null for another class. */
const char *const *models_tables_of(const struct python_type *type);

/* Returns the name of the framework's own class that such modules derive from, or else null. */
const char *models_base_class_of(const struct python_type *type);

/* Returns the set of the names of a module's buffers that are no part of its state_dict(), or 0. */
uint64_t models_transient_names(struct python *python, uint64_t module);

/* One of the things that a module has registered. */
struct module_member {
  enum member_kind kind;
  const char *table; /* the attribute whose dict has it, such as `_parameters` */
  uint64_t key;      /* the string that it is under */
  uint64_t value; /* the parameter itself, even while FSDP has put a gathered copy in its place */
};

/* Returns a module's parameters, buffers and submodules, in that order and in the request's arena.
 * Each is in the order in which it was registered. Those that are None are included. */
struct array models_list_members(struct python *python, uint64_t module);

/* As python_look_up, and then for a module what its __getattr__ would find among its members. */
enum python_lookup models_look_up(struct python *python, uint64_t object, const char *name,
                                  uint64_t *value);

/* Each returns what brackets select of a module that is a container, or 0: by position in a
 * Sequential, ModuleList or ParameterList, and by key in a ModuleDict or ParameterDict. */
uint64_t models_item_at(struct python *python, uint64_t module, int64_t position);
uint64_t models_item_named(struct python *python, uint64_t module, const char *key);

/* If the Python tensor is a copy into which FSDP gathers a parameter's shards, returns that
 * parameter. Otherwise returns 0. */
uint64_t models_parameter_behind(struct python *python, uint64_t tensor);

/* Returns the real Python tensor that a fake one keeps because its value is constant, or 0. */
uint64_t models_constant_of_fake(struct python *python, uint64_t fake);

/* A tensor into which DistributedDataParallel packs gradients, or a view of one. */
struct bucket_part {
  uint64_t tensor; /* of the first family */
  int bucket;
  uint64_t parameter; /* whose gradient a view is for; 0 for the bucket itself */
};

/* Returns those of a module, in the request's arena. Most modules have none. */
struct array models_list_buckets(struct python *python, uint64_t module);
