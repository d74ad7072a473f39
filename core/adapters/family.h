/* A family is one framework's tensors, as far as more than printing goes: finding them in memory,
 * their gradients and their graphs. search/, expr/ and the commands use these operations, and know
 * no framework. A tensor of a family names it, and its `object` is the address that they take.
 *
 * A family that cannot be searched for is found only through Python's objects. It has no more than
 * the operations on those, `read`, `read_storage` and `read_roles`. Its `object` is the Python
 * object, and its descriptors name no family.
 *
 * An operation that cannot read what it needs sets the request's error. */
#pragma once

#include "program/program.h"
#include "python/types.h"
#include "tensor/tensor.h"

/* A quick test, on raw bytes, that every live object passes and little else does. */
struct object_filter {
  size_t object_size; /* how many bytes it looks at */
  bool (*is_plausible)(const void *context, const unsigned char *object); /* runs on any thread */
  const void *context;
  /* For a plausible one: whether it claims at least so many elements. It may be null. */
  bool (*is_as_large_as)(const void *context, const unsigned char *object, uint64_t count);
  /* A first test, which spares most calls: the byte at `offset`, under `mask`, is `value`. */
  struct {
    size_t offset;
    unsigned char mask, value;
  } sign;
  bool
      may_be_at_any_word; /* as a base or a variable may, and not only where an allocator puts it */
};

/* The memory that a tensor keeps alive. It is all 0 if there is none. */
struct storage_facts {
  uint64_t object; /* the same for all the tensors that share it */
  uint64_t start, bytes;
};

/* What a tensor is to the program's training. */
struct roles {
  uint64_t gradient;      /* the object that is its gradient, or 0 */
  uint64_t node;          /* the graph's node that made it, or 0 */
  uint64_t python_object; /* 0 if it has none */
  bool is_parameter, is_view;
};

/* All that a search needs of a dense tensor that is sound and has nothing unusual about it. */
struct plain_tensor {
  const struct dtype *dtype;
  const char *device; /* it lasts for the request */
  int64_t count;
  struct storage_facts storage;
};

/* Reads a plain tensor that has no roles but a Python object, if it is like one that has been read
 * already. Any thread may call it, with a request of its own, while the program's is waiting. It
 * returns false for any other tensor, and sets no error. */
struct bare_reader {
  bool (*read)(const void *context, struct request *request, uint64_t object,
               struct plain_tensor *plain, uint64_t *python_object);
  const void *context;
};

/* How a tensor came to be. */
struct history {
  uint64_t node;      /* the graph's node that made it, or 0 */
  const char *remark; /* why there is no node; null if there is one */
};

/* What the operation behind a node does to values. */
enum node_nature {
  NODE_COMPUTES,
  NODE_TAKES_LOGARITHM, /* which turns 0 into -inf */
  NODE_MOVES,           /* every value of its output is one of an input's, or zero */
  NODE_MASKS,           /* likewise, or else a constant's, as when a mask is applied */
  NODE_ADDS,            /* which applies a mask too, if one of its inputs is a constant */
};

struct graph_node {
  const char *name;
  uint64_t leaf;    /* the tensor whose gradient it accumulates, or 0 */
  uint64_t *inputs; /* the nodes that gradients flow on to */
  size_t input_count;
  bool only_converts; /* it transposes or casts its one input, as is done to a weight */
};

/* More about a node, for following values through a graph. */
struct node_details {
  uint64_t sequence; /* is greater for what a thread did later in the forward pass */
  enum node_nature nature;
  uint32_t *input_outputs; /* for each of its `inputs`: which of that node's outputs it took */
  size_t constant_count;   /* of the inputs that need no gradient, or were left out */
  bool always_saves;       /* so if it has nothing, that has been released or packed away */
};

/* One output of a node. */
struct node_output {
  uint64_t node; /* 0 if there is none */
  uint32_t number;
};

/* What a node keeps for the backward pass, in the request's arena. */
struct saved_tensors {
  const uint64_t *objects;
  const uint64_t *records; /* for each, the family's own note of having saved it */
  size_t count;
  uint64_t context; /* the Python object of a node that the user has defined, or 0 */
};

enum saved_role {
  SAVED_INPUT,
  SAVED_OUTPUT,
  SAVED_BY_PRODUCT, /* an output that has no gradient, such as a normalisation's mean */
};

struct saved_details {
  enum saved_role role;
  uint32_t output;  /* which one it is, if it is SAVED_OUTPUT */
  bool has_changed; /* in place, since it was saved */
};

struct family {
  const char *title; /* the library's name */
  /* How the names of its own files start. The list ends with null, and may itself be null. */
  const char *const *libraries;

  /* Python. The first is a quick test of a class. The second is given an instance of such a class,
   * and returns its tensor, or 0 if it is none after all. The third is the reverse. */
  bool (*has_python_type)(const struct python_type *type);
  uint64_t (*object_of_python)(struct python *python, uint64_t python_object);
  uint64_t (*python_object_of)(struct program *program, uint64_t object);

  /* Recognising. `recognise` returns false if this program cannot hold any, and then `why_absent`
   * receives the reason and no error is set. */
  bool (*recognise)(struct program *program, struct object_filter *filter, const char **why_absent);
  /* A handle or a Python object keeps its tensor's address in one of its first `holder_words`. This
   * says whether `holder` is one, given that its word number `word` is the live tensor `object`. */
  int holder_words;
  bool (*is_held_by)(struct program *program, uint64_t object, uint64_t holder, int word);
  /* The operator, such as `aten::add`, whose entry point has this C++ name; or null. */
  const char *(*operator_of)(struct program *program, const char *function);
  /* The name that descriptors have for the device that a user has spelled so; or null. */
  const char *(*device_spelled)(struct program *program, const char *spelling);
  /* Whether something that is seen to be live holds it. Then what is wrong in it is damage, and not
   * what freeing has left. This sets no error, and may be null. */
  bool (*has_live_holder)(struct program *program, uint64_t object);

  /* Describing. `read` never returns null. `read_storage` fails if the tensor has been freed. */
  struct tensor *(*read)(struct program *program, uint64_t object);
  void (*read_storage)(struct program *program, uint64_t object, struct storage_facts *storage);
  /* Gives what those two would, many times sooner. It returns false, and sets no error but an
   * interrupt, unless the tensor is sure to be a plain one. It may be null. */
  bool (*read_plain)(struct program *program, uint64_t object, struct plain_tensor *plain);
  /* Returns a reader that knows what has been met so far. It is null if `read_plain` is. */
  struct bare_reader (*bare_reader_of)(struct program *program, uint64_t memo);
  /* Whether the storage's bytes were allocated for it alone, so that no object can be among them.
   * Memory that it was given may have been freed, and used again. It may be null. */
  bool (*storage_is_own)(struct program *program, uint64_t storage);
  uint64_t (*count_storage_references)(struct program *program, uint64_t storage);
  /* `memo` starts as 0 in each search, and is the family's to remember something in. */
  void (*read_roles)(struct program *program, uint64_t object, uint64_t *memo, struct roles *roles);

  /* The graph. */
  uint64_t (*gradient_of)(struct program *program, uint64_t object);
  struct history (*history_of)(struct program *program, uint64_t object);
  void (*read_node)(struct program *program, uint64_t node, struct graph_node *facts);
  struct saved_tensors (*read_saved)(struct program *program, uint64_t node);
  /* These three fail with a layout that is too old to have what they need. */
  struct node_details (*read_node_details)(struct program *program, uint64_t node,
                                           const char *name);
  struct saved_details (*read_saved_details)(struct program *program, uint64_t object,
                                             uint64_t record);
  struct node_output (*maker_of)(struct program *program, uint64_t object);

  /* The modules that C++ holds; both may be null. The first returns false if they cannot be read in
   * this build. The second takes any address, and returns null unless a sound module is there.
   * Neither sets an error but an interrupt. */
  bool (*recognise_modules)(struct program *program, struct object_filter *filter);
  const struct keyed *(*module_at)(struct program *program, uint64_t address);

  const struct operators *operators; /* see adapters/operators.h; null if it has none */
  /* The message of a C++ exception of the family's own; null if it is another's. */
  const char *(*message_of)(struct program *program, uint64_t exception);
};

/* Ends with null. */
extern const struct family *const FAMILIES[];
