/* An item whose parts have keys: a dict, an object with attributes, or a module that C++ holds. The
 * keys are read at once, and each value only when it is asked for. It is all in the request's
 * arena.
 */
#pragma once

#include "base/array.h"
#include "tensor/item.h"

enum key_kind {
  KEY_STRING,
  KEY_INTEGER,
  KEY_OTHER, /* it can be shown, but not looked up */
};

/* What a value is to the module that has it. */
enum keyed_role {
  KEYED_PLAIN,
  KEYED_PARAMETER,
  KEYED_BUFFER,
  KEYED_PACKED, /* it may hold weights, in a form that is not read */
  KEYED_SUBMODULE,
};

struct keyed_entry {
  enum key_kind key_kind;
  const char *key; /* a string's own bytes, which are not yet printable; or else the key as text */
  enum keyed_role role;
  item_reader *read;
  uint64_t address; /* of the value, in the program's memory */
};

struct keyed {
  struct program *program;
  enum { KEYED_DICT, KEYED_OBJECT, KEYED_MODULE } kind;
  const char *class_name; /* printable; null for a dict */
  uint64_t object;        /* the same for every handle to it; 0 for a dict */
  bool has_positions;     /* an integer between brackets is a position, and not a key */
  const struct keyed_entry *entries;
  size_t count;
  /* For a module whose class may have brackets of its own. Returns a dict of what those choose
   * among, which need not be what is registered; or null if it has none. It may be null. */
  const struct keyed *(*read_elements)(const struct keyed *module);
  /* For a module whose class may also keep its tensors in members of its own. Returns whether one
   * of those is seen to hold the tensor whose object is `tensor`. It may be null. */
  bool (*has_member_holding)(const struct keyed *module, uint64_t tensor);
};

/* No module has more levels than this. */
enum { KEYED_DEPTH_LIMIT = 64 };

/* Returns an item for a copy of `keyed`. */
struct item item_from_keyed(struct keyed keyed);

static inline bool item_is_module(const struct item *item) {
  return item->kind == ITEM_KEYED && item->keyed->kind == KEYED_MODULE;
}

/* Returns what `read_elements` gives, or null if the class has no brackets of its own. */
static inline const struct keyed *keyed_elements(const struct keyed *keyed) {
  return keyed->read_elements ? keyed->read_elements(keyed) : NULL;
}

/* Reads an entry's value, as item_read does. */
struct item keyed_value(const struct keyed *keyed, const struct keyed_entry *entry);

/* Returns the entry that has this key, or null. */
const struct keyed_entry *keyed_find(const struct keyed *keyed, enum key_kind kind,
                                     const char *key);

/* Returns the key as it is shown: printable, and in quotes if it is a dict's string. */
const char *keyed_key_text(const struct keyed *keyed, const struct keyed_entry *entry);

/* One of the tensors of a module or of its submodules. */
struct weight {
  struct keyed_entry entry; /* its key is the whole path, joined with dots */
  /* It is no tensor if it could not be read. A submodule is listed too, if that could not. */
  struct item item;
};

/* Returns them as an array of `struct weight`, in the order of named_parameters(). What is
 * registered twice comes once, and a parameter that is None does not come. The only errors are an
 * interrupt, and there being far too many. */
struct array keyed_list_weights(const struct keyed *module);

/* A module, parameter or buffer, with an expression that leads to it. */
struct keyed_path {
  const char *text;
  enum keyed_role role; /* KEYED_SUBMODULE for the outermost module too */
  uint64_t object;      /* the module's or the tensor's */
  uint64_t owner;       /* the object of the module that has it; 0 for the outermost */
  bool is_shared;       /* it is registered in some other place too */
};
