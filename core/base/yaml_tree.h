/* YAML as a tree of text that knows its lines. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { YAML_DEPTH_LIMIT = 16 };

struct yaml_node {
  enum yaml_kind { YAML_TEXT, YAML_LIST, YAML_MAP } kind;
  int line;                /* where it starts, counting from 1 */
  int count;               /* of its children */
  const char *text;        /* empty unless it is YAML_TEXT; made printable */
  struct yaml_node *first; /* its first child; a map's keys and values take turns */
  struct yaml_node *next;  /* its next sibling */
};

/* Parses `size` bytes, and returns a list whose children are the documents, all in `arena`. An
 * alias shares its anchor's children. Returns null if it is not YAML or nests more than
 * YAML_DEPTH_LIMIT deep; `error` then starts with `name` and the line, as in `types.yaml:3: `. */
struct yaml_node *yaml_tree_parse(struct arena *arena, const char *name, const char *bytes,
                                  size_t size, struct error *error);
