/* One entry of a file of type descriptions, with which users teach tensorloupe their own tensor
 * types. docs/types.md gives the format. */
#pragma once

#include "base/yaml_tree.h"

/* Each node is the value of the entry's key of that name, and belongs to the file's YAML tree. */
struct description {
  const char *file;

  /* Required. */
  const struct yaml_node *match;
  const struct yaml_node *data;
  const struct yaml_node *shape;

  /* Null if the entry does not give them. */
  const struct yaml_node *strides;
  const struct yaml_node *byte_strides;
  const struct yaml_node *offset;
  const struct yaml_node *byte_offset;
  const struct yaml_node *dtype;
  const struct yaml_node *device;
  const struct yaml_node *order;
  const struct yaml_node *valid;
};

/* Checks the form of `entry` and fills in `description`, which points into `entry` and at `file`.
 * Whether the members that it names exist is not checked here. On failure returns false and sets
 * `error` to a message that starts with `FILE:LINE: `. `arena` is only for scratch. */
bool description_parse(struct description *description, const char *file,
                       const struct yaml_node *entry, struct arena *arena, struct error *error);

/* Checks that `map` is a map, that all its keys are among `keys` (written "a, b, c"), and that none
 * is given twice. Fails as description_parse does. */
bool description_check_keys(const char *file, const struct yaml_node *map, const char *keys,
                            struct error *error);

/* Returns the value of `key` in `map`, or null if it has no such key or is not a map. */
const struct yaml_node *description_get(const struct yaml_node *map, const char *key);

/* Sets `error` to a message that starts with the file and line of `node`. Evaluates to false. */
#define DESCRIPTION_FAIL(error, file, node, format, ...)                                           \
  error_set(error, ERROR_DESCRIPTION, "%s:%d: " format, file, (node)->line, __VA_ARGS__)
