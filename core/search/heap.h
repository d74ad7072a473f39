/* The part of Python's heap that may lead to tensors, as a graph of our own. Reading it once lets
 * search/paths.h try several ways through it. Everything is in the request's `results`.
 *
 * The walk starts from the variables in scope. It enters no library's module or class, and of a
 * long container it opens only a sample, unless that leads to tensors. */
#pragma once

#include "adapters/models.h"
#include "adapters/objects.h"
#include "python/scopes.h"
#include "search/python_index.h"

enum step_kind {
  STEP_ATTRIBUTE, /* `.name` */
  STEP_PARAMETER, /* what a module has registered under the string `key` */
  STEP_BUFFER,
  STEP_SUBMODULE,
  STEP_GRADIENT,
  STEP_POSITION,   /* `[position]` */
  STEP_KEY,        /* `[key]`, where the key can be written as a literal */
  STEP_OBJECT_KEY, /* `[key]`, where the key has to be named in its turn */
  /* No expression takes the rest. */
  STEP_ITEM,      /* of a set, or under a key that cannot be written */
  STEP_OWN_KEY,   /* to a key itself */
  STEP_TRACEBACK, /* from an exception to the variable `name` of a frame that it has left */
  STEP_GENERATOR, /* to its variable `name` */
};

struct step {
  enum step_kind kind;
  struct heap_node *target;
  const char *name; /* for a module's member, the attribute that has its table */
  union {
    uint64_t position;
    uint64_t key;
    struct heap_node *key_node;
  };
};

enum tier { TIER_USER, TIER_SELF, TIER_LIBRARY, TIER_COUNT };

/* A variable that the walk starts from. */
struct root {
  const struct python_scope *scope;
  const char *name;
  uint64_t value;
  struct heap_node *target;
  enum tier tier; /* an earlier one makes better names */
};

/* Why a node is alive. search/paths.h chooses the first three kinds, search/native_models.h the
 * next, and search/holders.h the rest. */
enum tie_kind {
  TIE_NONE,
  TIE_ROOT,     /* `root` */
  TIE_STEP,     /* `step`, from `parent` */
  TIE_DEEP,     /* too many steps, from `parent` */
  TIE_NATIVE,   /* C++ has `step`, whose `name` is a whole expression, from `parent` if any */
  TIE_COPY,     /* FSDP gathers the parameter `parent` into it */
  TIE_BUCKET,   /* bucket `number` of the module `parent`, or its view for `other` */
  TIE_SAVED,    /* by the node `number` of the graph behind `parent`, which may be null */
  TIE_GRADIENT, /* of `parent`, which has no path */
  TIE_PART,     /* of the sparse, quantized, nested or wrapping tensor `parent` */
  TIE_SHARED,   /* it has the storage of `parent` */
  TIE_FAKE,
};

struct tie {
  enum tie_kind kind;
  uint16_t depth;  /* how many steps it is from a root */
  bool is_written; /* an expression can take every one of them */
  struct heap_node *parent;
  union {
    const struct root *root;
    const struct step *step;
    struct heap_node *other;
  };
  uint64_t number;
};

enum node_role { NODE_IS_PLAIN, NODE_IS_MODULE, NODE_IS_OPTIMIZER, NODE_IS_TENSOR };

struct heap_node {
  uint64_t python_object;            /* 0 for a tensor that has none */
  const struct census_entry *tensor; /* null unless it is one */
  const struct step *steps;          /* to all but numbers, strings and the like */
  uint32_t step_count;
  enum node_role role;

  struct tie tie;
  uint32_t rank;         /* its place in the heap's `tied`, from 1; 0 until it has a tie */
  uint8_t registrations; /* how many modules have it as a parameter, up to 2 */

  /* The walk's own. */
  bool is_sampled, is_fruitful;
  struct heap_node *finder;
};

struct heap {
  struct census *census;
  struct python *python; /* null if the program has none that can be read */
  struct array roots;    /* of struct root, in order of preference */
  struct array nodes;    /* of pointers */
  struct array tied;     /* of pointers, the best explained first */
  struct array met;      /* of the census entries that the census did not have */
  bool is_cut;           /* the walk gave up */
  bool may_lack_a_key;   /* the way to a tensor that is a dict's key may have been passed over */

  /* The walk's own. */
  struct address_map by_address;    /* of a Python object, or of a tensor's own object */
  struct python_index index;        /* of the census's Python tensors */
  struct address_map expected;      /* the others that are looked for */
  bool *is_passed_over;             /* for each of the census's entries; see `needs_no_name` */
  struct address_map treatments;    /* of each class */
  struct address_map users_modules; /* the hashes of their names */
  size_t opened, tensor_count;
};

struct heap *heap_create(struct census *census);

/* Has the walk recognise this Python tensor anywhere, even in the part of a container that it does
 * not open. The census's own are expected already. */
void heap_expect(struct heap *heap, uint64_t python_object);

/* Adds the scopes' variables as roots, and all that they lead to. A container whose sample leads to
 * tensors is opened in full, if it has no more than `longest_opened` items. It may be called again.
 */
void heap_explore(struct heap *heap, struct python_scopes scopes, uint64_t longest_opened);

/* Returns the node of the Python object or the tensor at `address`, or null if it has none. */
struct heap_node *heap_find(const struct heap *heap, uint64_t address);

/* Whether what is at `address` has no node, or one with no tie. */
bool heap_is_untied(const struct heap *heap, uint64_t address);

/* The same for the census's entry number `place`, but one that the walk has passed over is not. */
bool heap_entry_is_untied(const struct heap *heap, size_t place);

/* Returns a tensor's node, which is made if need be. Null unless the tensor is live. */
struct heap_node *heap_add_tensor(struct heap *heap, struct tensor_identity tensor);

/* Returns the node of a module that C++ holds, which is made if need be. */
struct heap_node *heap_add_native_module(struct heap *heap, uint64_t object);

/* Gives the node its tie and the next rank, and returns true, unless it is null or has a tie. */
bool heap_tie(struct heap *heap, struct heap_node *node, struct tie tie);

static inline struct heap_node *node_at(const struct array *nodes, size_t position) {
  return ((struct heap_node **)nodes->items)[position];
}

static inline bool tie_is_path(const struct tie *tie) {
  return tie->kind >= TIE_ROOT && tie->kind <= TIE_DEEP;
}

static inline bool step_is_member(const struct step *step) {
  return step->kind >= STEP_PARAMETER && step->kind <= STEP_SUBMODULE;
}
