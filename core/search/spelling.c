#include "search/spelling.h"

#include "python/containers.h"
#include "python/numbers.h"
#include "python/strings.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { WAYS_TO_SPELL = 3, EXPRESSION_LIMIT = 2000 };

struct speller speller_create(struct python *python, struct name_judge judge) {
  return (struct speller){.python = python,
                          .judge = judge,
                          .spellings =
                              address_map_create(python ? &python->request->results : NULL)};
}

static struct arena *arena_of(const struct speller *speller) {
  return speller->python->request->arena;
}

/* ---- Variables */

static bool is_scoped_name(struct arena *arena, const char *text) {
  char *rest = arena_copy(arena, text, strlen(text));
  while (rest) {
    const char *word = strsep(&rest, ":");
    if (!python_is_word(word) || isdigit((unsigned char)*word) || (rest && *rest++ != ':'))
      return false;
  }
  return true;
}

/* `qualifier` is empty for the name by itself. Returns null unless that means this variable. */
static const char *try_spelling(struct speller *speller, const struct root *root,
                                const char *qualifier, bool asks_judge) {
  struct python *python = speller->python;
  if (!qualifier ||
      (*qualifier && root->scope->frame && python_scope_named(python, qualifier) != root->scope))
    return NULL;
  const char *name =
      arena_format(arena_of(speller), "%s%s%s", qualifier, *qualifier ? "::" : "", root->name);
  const struct python_scope *searched;
  bool means_it = is_scoped_name(arena_of(speller), name) &&
                  python_find_variable(python, name, &searched) == root->value &&
                  (!asks_judge || speller->judge.is_free(speller->judge.context, name));
  return means_it ? name : NULL;
}

/* A library's variable, such as `input`, says little without its function. */
static const char *spell_root(struct speller *speller, const struct root *root, bool asks_judge) {
  const struct python_scope *scope = root->scope;
  const char *with_class = scope->class_name ? arena_format(arena_of(speller), "%s::%s",
                                                            scope->class_name, scope->qualifier)
                                             : NULL;
  const char *of_user[WAYS_TO_SPELL] = {"", scope->qualifier, with_class};
  const char *of_library[WAYS_TO_SPELL] = {with_class, scope->qualifier, ""};
  const char *name = NULL;
  for (int i = 0; i < WAYS_TO_SPELL && !name; i++)
    name = try_spelling(speller, root, scope->is_library ? of_library[i] : of_user[i], asks_judge);
  return name;
}

bool spelling_reaches_root(struct speller *speller, const struct root *root) {
  WITH_SCRATCH(speller->python->request);
  return spell_root(speller, root, false) != NULL;
}

static const char *describe_root(struct arena *arena, const struct root *root) {
  const struct python_frame *frame = root->scope->frame;
  const char *name = string_printable(arena, root->name);
  if (!frame)
    return arena_format(arena, "the variable %s of %s", name, root->scope->qualifier);
  return arena_format(arena, "the variable %s of %s (%s:%d)", name, frame->function,
                      basename(frame->file), frame->line);
}

/* ---- Steps */

static void add_literal(struct python *python, uint64_t key, struct text *text) {
  enum python_kind kind = python_kind_of(python, key);
  if (kind == PYTHON_TUPLE) {
    uint64_t length = python_length(python, key);
    for (uint64_t i = 0; i < length; i++) {
      text_add(text, i ? ", " : "");
      add_literal(python, python_item_at(python, key, i), text);
    }
    text_add(text, length == 1 ? "," : "");
  } else if (kind == PYTHON_NONE) {
    text_add(text, "None");
  } else if (kind == PYTHON_BOOL) {
    text_add(text, python_is_true(python, key) ? "True" : "False");
  } else if (!python_add_integer(python, key, text)) {
    python_add_quoted(python, key, PYTHON_TEXT_LIMIT, text);
  }
}

static const char *subscript(struct speller *speller, const char *before, uint64_t key) {
  struct text text = text_create(arena_of(speller));
  text_format(&text, "%s[", before);
  add_literal(speller->python, key, &text);
  text_add(&text, "]");
  return text.data;
}

/* A tensor's node has its own Python object, which a second one for the same tensor is not. */
static bool attribute_leads_to(struct python *python, const struct heap_node *from,
                               const char *name, const struct heap_node *target) {
  uint64_t value;
  return python_is_word(name) &&
         models_look_up(python, from->python_object, name, &value) == LOOKUP_FOUND &&
         value == target->python_object;
}

/* A property may hide what is stored under its name. */
static const char *spell_attribute(struct speller *speller, const struct heap_node *from,
                                   const struct step *step) {
  struct python *python = speller->python;
  if (attribute_leads_to(python, from, step->name, step->target))
    return arena_format(arena_of(speller), ".%s", step->name);
  bool needs_no_escape = !strpbrk(step->name, "'\\") &&
                         string_equals(step->name, string_printable(arena_of(speller), step->name));
  if (needs_no_escape &&
      python_stored(python, from->python_object, step->name) == step->target->python_object)
    return arena_format(arena_of(speller), ".__dict__['%s']", step->name);
  return NULL;
}

static const char *spell_member(struct speller *speller, const struct heap_node *from,
                                const struct step *step) {
  struct python *python = speller->python;
  const char *name = python_text(python, step->key);
  if (attribute_leads_to(python, from, name, step->target))
    return arena_format(arena_of(speller), ".%s", name);
  uint64_t table;
  if (python_look_up(python, from->python_object, step->name, &table) != LOOKUP_FOUND ||
      python_dict_get(python, table, name) != step->target->python_object)
    return NULL;
  return subscript(speller, arena_format(arena_of(speller), ".%s", step->name), step->key);
}

const char *spelling_of_step(struct speller *speller, const struct heap_node *from,
                             const struct step *step) {
  uint64_t own_attribute;
  switch (step->kind) {
  case STEP_ATTRIBUTE:
    return spell_attribute(speller, from, step);
  case STEP_PARAMETER:
  case STEP_BUFFER:
  case STEP_SUBMODULE:
    return spell_member(speller, from, step);
  case STEP_GRADIENT:
    return python_look_up(speller->python, from->python_object, "grad", &own_attribute) ==
                   LOOKUP_FOUND
               ? NULL
               : ".grad";
  case STEP_POSITION:
    return arena_format(arena_of(speller), "[%" PRIu64 "]", step->position);
  case STEP_KEY:
    return subscript(speller, "", step->key);
  case STEP_OBJECT_KEY: {
    if (!step->key_node->tie.is_written || step->key_node->rank > step->target->rank)
      return NULL;
    struct spelling key = spelling_of(speller, step->key_node);
    return key.is_expression ? arena_format(arena_of(speller), "[%s]", key.text) : NULL;
  }
  default:
    return NULL;
  }
}

static const char *describe_step(struct arena *arena, struct spelling from,
                                 const struct step *step) {
  if (step && step->kind == STEP_GRADIENT)
    return arena_format(arena, "the gradient of %s", from.text);
  if (!from.is_expression && string_starts_with(from.text, "something in "))
    return from.text;
  if (step && step->kind == STEP_OWN_KEY)
    return arena_format(arena, "a key of %s", from.text);
  if (step && (step->kind == STEP_TRACEBACK || step->kind == STEP_GENERATOR))
    return arena_format(arena, "the variable %s %s %s", string_printable(arena, step->name),
                        step->kind == STEP_TRACEBACK ? "in the traceback of" : "of the generator",
                        from.text);
  return arena_format(arena, "something in %s", from.text);
}

static struct spelling spell(struct speller *speller, const struct heap_node *node) {
  struct arena *arena = arena_of(speller);
  const struct tie *tie = &node->tie;
  if (tie->kind == TIE_ROOT) {
    const char *name = spell_root(speller, tie->root, true);
    return (struct spelling){.text = name ? name : describe_root(arena, tie->root),
                             .is_expression = name != NULL};
  }
  struct spelling from = spelling_of(speller, tie->parent);
  const struct step *step = tie->kind == TIE_STEP ? tie->step : NULL;
  const char *added =
      step && from.is_expression ? spelling_of_step(speller, tie->parent, step) : NULL;
  if (!added || strlen(from.text) + strlen(added) > EXPRESSION_LIMIT)
    return (struct spelling){.text = describe_step(arena, from, step)};
  return (struct spelling){.text = arena_format(arena, "%s%s", from.text, added),
                           .is_expression = true};
}

struct spelling spelling_of(struct speller *speller, const struct heap_node *node) {
  const struct spelling *known = address_map_get_pointer(&speller->spellings, (uintptr_t)node);
  if (known)
    return *known;
  struct spelling spelling = spell(speller, node);
  /* There may be millions of tensors that nothing else is reached through. */
  if (node->step_count > 0 || node->tie.kind == TIE_ROOT || node->registrations > 0) {
    struct arena *lasting = speller->spellings.arena;
    struct spelling *kept = ARENA_NEW(lasting, struct spelling, 1);
    *kept = (struct spelling){.text = arena_format(lasting, "%s", spelling.text),
                              .is_expression = spelling.is_expression};
    address_map_put_pointer(&speller->spellings, (uintptr_t)node, kept);
  }
  return spelling;
}
