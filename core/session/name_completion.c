#include "session/name_completion.h"

#include "adapters/models.h"
#include "adapters/operators.h"
#include "base/attempt.h"
#include "expr/evaluate.h"
#include "expr/python_steps.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/scopes.h"
#include "python/strings.h"

#include <ctype.h>
#include <string.h>

enum { OFFER_LIMIT = 2000 };

struct offering {
  struct python *python;
  const char *typed;
  const char *last; /* the part of `typed` that is being completed */
  struct text *offers;
  struct address_map offered; /* their hashes */
};

static bool is_in_word(char character) {
  return isalnum((unsigned char)character) || character == '_' || (unsigned char)character > 0x7f;
}

/* What starts with an underscore is offered only once that has been typed. */
static bool offer(struct offering *offering, const char *word) {
  uint64_t hash = string_hash(STRING_HASH_SEED, word, strlen(word));
  if (string_starts_with(word, offering->last) && (*word != '_' || *offering->last) &&
      address_map_mark(&offering->offered, hash)) {
    text_format(offering->offers, "%.*s%s\n", (int)(offering->last - offering->typed),
                offering->typed, word);
  }
  return offering->offered.count < OFFER_LIMIT;
}

static bool offer_word(void *offering, const char *name, uint64_t value) {
  (void)value;
  return !python_is_word(name) || offer(offering, name);
}

static bool offer_key(void *context, uint64_t key, uint64_t value) {
  (void)value;
  struct offering *offering = context;
  struct text literal = text_create(offering->offers->arena);
  if (!python_text(offering->python, key) ||
      !python_add_quoted(offering->python, key, PYTHON_TEXT_LIMIT, &literal))
    return true;
  if (is_in_word(*offering->last) && python_is_word(python_text(offering->python, key))) {
    literal = text_create(literal.arena); /* as a shell leaves it */
    text_add(&literal, python_text(offering->python, key));
  }
  if (*offering->last == '"' && !strchr(literal.data, '"'))
    literal.data[0] = literal.data[literal.length - 1] = '"';
  text_add(&literal, "]");
  return offer(offering, literal.data);
}

static void offer_variables_of(struct offering *offering, const struct python_scope *scope) {
  for (size_t i = 0; scope && i < scope->variables.count; i++)
    offer_word(offering, scope->variables.items[i].name, 0);
}

static void offer_all_variables(struct offering *offering) {
  struct python_scopes scopes = python_scopes_of(offering->python);
  for (size_t i = 0; i < scopes.count; i++)
    offer_variables_of(offering, &scopes.items[i]);
}

static void offer_members(struct offering *offering, const struct scope *scope,
                          const struct operand *owner) {
  struct python *python = offering->python;
  uint64_t object = operand_python_object(scope, owner);
  struct array members = models_list_members(python, object);
  for (size_t i = 0; i < members.count; i++)
    offer_word(offering, python_text(python, ((struct module_member *)members.items)[i].key), 0);
  uint64_t fields = python_field_names(python, object);
  for (uint64_t i = 0; i < python_length(python, fields) && i < OFFER_LIMIT; i++)
    offer_word(offering, python_text(python, python_item_at(python, fields, i)), 0);
  python_each_attribute(python, object, offer_word, offering);
  bool is_tensor = operand_is_item(owner, ITEM_TENSOR);
  for (size_t i = 0; is_tensor && accessor_name_at(i); i++)
    offer(offering, accessor_name_at(i));
}

static void offer_arguments(struct offering *offering, const struct current_call *current) {
  for (size_t i = 0; i < current->call->count; i++)
    if (current->call->arguments[i].name)
      offer(offering, current->call->arguments[i].name);
  if (current->stage == CALL_RETURNED)
    offer(offering, "result");
}

/* Returns where the chain of names, dots and brackets that ends at `end` starts. */
static const char *start_of_chain(const char *typed, const char *end) {
  for (int depth = 0; end > typed; end--) {
    char before = end[-1];
    depth += (before == ']') - (before == '[');
    if (depth < 0 || (depth == 0 && !is_in_word(before) && !strchr("[.:$", before)))
      break;
  }
  return end;
}

static bool evaluate_chain(const struct scope *scope, const char *typed, const char *end,
                           struct operand *operand) {
  struct grammar grammar = evaluate_grammar(scope);
  const char *start = start_of_chain(typed, end);
  struct attempt attempt = attempt_begin(grammar.request);
  const struct node *node =
      parse_expression(&grammar, arena_copy(grammar.request->arena, start, (size_t)(end - start)));
  if (node)
    evaluate_object(scope, node, operand);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && node;
}

/* Returns the last bracket, if nothing follows it but the start of a string or of a word; or null.
 */
static const char *open_key_in(const char *typed) {
  const char *bracket = strrchr(typed, '[');
  if (!bracket || !bracket[1] || python_is_word(bracket + 1))
    return bracket;
  return strchr("'\"", bracket[1]) && !strchr(bracket + 2, bracket[1]) ? bracket : NULL;
}

static void offer_keys(struct offering *offering, const struct scope *scope, const char *bracket) {
  struct python *python = offering->python;
  struct operand owner;
  offering->last = bracket + 1;
  if (!evaluate_chain(scope, offering->typed, bracket, &owner))
    return;
  uint64_t dict = python_container_in(python, owner.python);
  if (python_kind_of(python, dict) == PYTHON_DICT)
    python_each_item_unordered(python, dict, offer_key, offering);
}

void name_completion_offer(const struct scope *scope, const char *typed, struct text *offers) {
  struct offering offering = {.python = python_of(scope->program),
                              .typed = typed,
                              .last = typed + strlen(typed),
                              .offers = offers,
                              .offered = address_map_create(offers->arena)};
  if (!offering.python)
    return;
  struct operand owner;
  const char *bracket = open_key_in(typed);
  if (bracket)
    offer_keys(&offering, scope, bracket);
  if (bracket && (offering.offered.count > 0 || !is_in_word(bracket[1])))
    return;
  offering.last = typed + strlen(typed);
  while (offering.last > typed && is_in_word(offering.last[-1]))
    offering.last--;
  const char *before = arena_copy(offers->arena, typed, (size_t)(offering.last - typed));
  if (string_ends_with(before, "::")) {
    const char *end = offering.last - strlen("::");
    const char *start = start_of_chain(typed, end);
    const char *qualifier = arena_copy(offers->arena, start, (size_t)(end - start));
    offer_variables_of(&offering, python_scope_named(offering.python, qualifier));
  } else if (!string_ends_with(before, ".")) {
    if (!string_ends_with(before, "$") && !string_ends_with(before, "->"))
      offer_all_variables(&offering);
  } else if (evaluate_chain(scope, typed, offering.last - 1, &owner)) {
    if (owner.call)
      offer_arguments(&offering, owner.call);
    else if (operand_python_object(scope, &owner))
      offer_members(&offering, scope, &owner);
  }
}
