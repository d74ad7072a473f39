#include "adapters/described/term.h"

#include "adapters/described/calculation.h"
#include "adapters/described/syntax.h"

struct value term_value(struct reading *reading, const struct yaml_node *term) {
  for (const char *rest = term->text; rest && reading_fits(reading);) {
    const char *path = syntax_take_alternative(reading->program->request->arena, &rest);
    struct trial trial = trial_begin(reading);
    struct value value = path_value(reading, term, path);
    if (trial_end(trial, !rest))
      return value;
  }
  return value_untyped(reading->program, 0);
}

static const struct node *parse(struct reading *reading, const struct yaml_node *term,
                                const char *text) {
  struct error error;
  const struct node *node = syntax_parse(reading->program->request->arena, text, &error);
  if (!node)
    reading_misfit(reading, term, "%s", error.message);
  return node;
}

/* Descriptions that write a path as `a-b` or `a>b` still mean that, where it is no arithmetic. */
static struct described_number calculate_text(struct reading *reading, const struct yaml_node *term,
                                              const char *text) {
  struct trial as_arithmetic = trial_begin(reading);
  const struct node *node = parse(reading, term, text);
  struct described_number number = {.value = node ? calculate_number(reading, term, node) : 0,
                                    .type = type_from_handle(reading->program, 0)};
  struct error misfit = reading->misfit;
  bool may_be_path = syntax_may_be_path(text);
  if (trial_end(as_arithmetic, !may_be_path) || !may_be_path)
    return number;
  number = path_number(reading, term, text, false);
  if (!reading_fits(reading))
    reading->misfit = misfit;
  return number;
}

static struct described_number read_alternative(struct reading *reading,
                                                const struct yaml_node *term, const char *text) {
  struct described_number literal = {.type = type_from_handle(reading->program, 0)};
  if (syntax_is_literal(text, &literal.value))
    return literal;
  if (syntax_has_operator(text))
    return calculate_text(reading, term, text);
  return path_number(reading, term, text, false);
}

int64_t term_number(struct reading *reading, const struct yaml_node *term,
                    const char **enumerator) {
  struct described_number number = {.type = type_from_handle(reading->program, 0)};
  for (const char *rest = term->text; rest && reading_fits(reading);) {
    const char *text = syntax_take_alternative(reading->program->request->arena, &rest);
    struct trial trial = trial_begin(reading);
    number = read_alternative(reading, term, text);
    if (trial_end(trial, !rest))
      break;
  }
  if (enumerator)
    *enumerator = type_enumerator_name(reading->program, number.type, number.value);
  return number.value;
}

bool term_is_true(struct reading *reading, const struct yaml_node *term) {
  for (const char *rest = term->text; rest && reading_fits(reading);) {
    const char *text = syntax_take_alternative(reading->program->request->arena, &rest);
    struct trial trial = trial_begin(reading);
    const struct node *node = parse(reading, term, text);
    bool truth = node && calculate_truth(reading, term, node);
    if (trial_end(trial, !rest))
      return truth;
  }
  return false;
}

bool term_is_number(struct reading *reading, const struct yaml_node *term) {
  int64_t literal;
  for (const char *rest = term->text; rest && reading_fits(reading);) {
    const char *text = syntax_take_alternative(reading->program->request->arena, &rest);
    if (*text == '$' || syntax_is_literal(text, &literal) || !syntax_may_be_path(text))
      return true;
    struct trial trial = trial_begin(reading);
    struct value value = path_value(reading, term, text);
    if (trial_end(trial, false))
      return value_is_integer(value);
    if (syntax_has_operator(text))
      return true;
  }
  return false;
}
