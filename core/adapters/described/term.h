/* A description's numbers, member paths and template arguments, applied to one object. */
#pragma once

#include "adapters/described/description.h"
#include "target/containers.h"

struct reading {
  struct target *target;
  const struct description *description;
  struct value object;
  /* Apart from the target's error, so that a description can be checked with no object. */
  struct error misfit;
};

#define reading_misfit(reading, node, ...)                                                         \
  DESCRIPTION_FAIL(&(reading)->misfit, (reading)->description->file, node, __VA_ARGS__)

/* After a misfit, these give something harmless. */
struct value term_value(struct reading *reading, const struct yaml_node *term);
struct type *term_type(struct reading *reading, const struct yaml_node *term);

/* `enumerator`, unless it is null, receives the number's name or null. */
int64_t term_number(struct reading *reading, const struct yaml_node *term, const char **enumerator);

/* Whether all of `text` is an integer, `true` or `false`. */
bool term_is_literal(const char *text, int64_t *number);
