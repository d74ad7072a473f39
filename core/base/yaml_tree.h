/* YAML as a tree of text that knows its lines. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { YAML_DEPTH_LIMIT = 16 };

struct yaml_node {
  enum yaml_kind { YAML_TEXT, YAML_LIST, YAML_MAP } kind;
  int line, count;
  const char *text;        /* empty unless it is YAML_TEXT; made printable */
  struct yaml_node *first; /* a map's keys and values take turns */
  struct yaml_node *next;
};

/* A list of the documents. Null, with an error that starts `NAME:LINE: `, if it is not YAML. */
struct yaml_node *yaml_tree_parse(struct arena *arena, const char *name, const char *bytes,
                                  size_t size, struct error *error);
