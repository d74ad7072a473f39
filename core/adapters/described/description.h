/* One entry of a file of type descriptions. docs/types.md gives the format. */
#pragma once

#include "base/yaml_tree.h"

/* Each part is its node in the file, whose form has been checked; or null. */
struct description {
  const char *file;
  const struct yaml_node *match, *data, *shape, *strides, *byte_strides, *offset, *byte_offset,
      *dtype, *device, *order;
};

/* The error starts with `FILE:LINE: `. */
bool description_parse(struct description *description, const char *file,
                       const struct yaml_node *entry, struct error *error);

/* Whether `map` is one, with none but these keys and none twice. */
bool description_check_keys(const char *file, const struct yaml_node *map, const char *keys,
                            struct error *error);

/* The value of a map's key, or null. */
const struct yaml_node *description_get(const struct yaml_node *map, const char *key);

#define DESCRIPTION_FAIL(error, file, node, format, ...)                                           \
  error_set(error, ERROR_DESCRIPTION, "%s:%d: " format, file, (node)->line, __VA_ARGS__)
