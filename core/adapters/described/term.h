/* Evaluates the terms of a description on one object. A term is a number, a member path such as
 * `impl->sizes[0]` (with `|` between alternatives), or a template argument such as `$1`. */
#pragma once

#include "adapters/described/description.h"
#include "program/containers.h"

/* The state of applying one description to one object. */
struct reading {
  struct program *program;
  const struct description *description;
  struct value object;
  bool is_type_only; /* there is no object: its space is empty */
  /* The first way in which the description does not fit the type. It is kept apart from the
   * request's error, because with no object every read of memory fails. */
  struct error misfit;
};

/* Records a misfit at the line of `node`, unless there is one already. Evaluates to false. */
#define reading_misfit(reading, node, ...)                                                         \
  DESCRIPTION_FAIL(&(reading)->misfit, (reading)->description->file, node, __VA_ARGS__)

/* The next three record a misfit if the term does not fit the type, and set the request's error if
 * memory cannot be read. Their result is then meaningless but safe to use, so that a caller can
 * evaluate several terms and check once. */

/* Returns the member of the object that the path `term` leads to. */
struct value term_value(struct reading *reading, const struct yaml_node *term);

/* Returns the type that the template argument `term` stands for. Never null. */
struct type *term_type(struct reading *reading, const struct yaml_node *term);

/* Returns the integer that any kind of term stands for. Unless `enumerator` is null, it receives
 * the number's name if the term has an enum type that names it, and null otherwise. */
int64_t term_number(struct reading *reading, const struct yaml_node *term, const char **enumerator);

/* Whether all of `text` is a decimal or hexadecimal integer, `true` or `false`. If so, `*number` is
 * its value. `*number` is overwritten either way. */
bool term_is_literal(const char *text, int64_t *number);
