#include "expr/module_paths.h"

#include "base/address_map.h"
#include "base/attempt.h"
#include "expr/evaluate.h"
#include "expr/members.h"
#include "program/variables.h"
#include "python/strings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STEP_LIMIT = 3, ELEMENT_LIMIT = 64, VALUE_LIMIT = 20000 };

/* A way from a variable to a module. */
struct way {
  const struct variable *variable;
  const char *steps; /* as they are written after the variable */
  int step_count;
  size_t order; /* it is greater in a frame that is further out */
  uint64_t module;
};

struct finder {
  const struct scope *scope;
  struct request *request;
  struct array ways;
  struct array modules;     /* their objects, each once */
  struct address_map known; /* the same, as a set */
  struct address_map parts; /* the objects of those that another has as a submodule */
  int values_left;

  struct array paths;
  struct address_map named; /* from an object to its place among those, from 1 */
};

static void note_module(struct finder *finder, const struct keyed *module, int depth) {
  if (depth > KEYED_DEPTH_LIMIT || !address_map_mark(&finder->known, module->object))
    return;
  array_append(&finder->modules, &module->object, 1);
  for (size_t i = 0; i < module->count && request_keep_going(finder->request, "naming", 0); i++) {
    if (module->entries[i].role != KEYED_SUBMODULE)
      continue;
    struct item inner = keyed_value(module, &module->entries[i]);
    if (!item_is_module(&inner))
      continue;
    address_map_mark(&finder->parts, inner.keyed->object);
    note_module(finder, inner.keyed, depth + 1);
  }
}

/* ---- From variables to modules */

static void look_at(struct finder *finder, struct value value, struct way way);

static struct way way_through(const struct finder *finder, struct way way, const char *step) {
  way.steps = arena_format(finder->request->arena, "%s%s", way.steps, step);
  way.step_count++;
  return way;
}

static void look_at_members(struct finder *finder, struct value value, const char *sign,
                            struct way way) {
  struct program *program = finder->scope->program;
  if (value.type->kind != TL_TYPE_STRUCT || string_starts_with(value.type->name, "std::"))
    return;
  for (uint32_t i = 0; i < value.type->member_count && finder->values_left-- > 0; i++) {
    const struct member *member = &type_members(program, value.type)[i];
    struct value inner;
    if (member->is_base)
      look_at_members(finder,
                      value_beside(value, type_from_handle(program, member->type),
                                   (uint64_t)member->position / 8),
                      sign, way);
    else if (*member->name && value_member(program, value, member->name, &inner))
      look_at(finder, inner,
              way_through(finder, way,
                          arena_format(finder->request->arena, "%s%s", sign, member->name)));
  }
}

static void look_inside(struct finder *finder, struct value value, struct way way) {
  struct span span;
  if (!value_span(finder->scope->program, value, &span)) {
    look_at_members(finder, value, ".", way);
  } else if (!span.is_bounded) {
    if (span.first.address)
      look_at_members(finder, span.first, "->", way);
  } else if (span.first.type->size > 0) {
    uint64_t size = span.first.type->size;
    for (uint64_t i = 0; i < span.bytes / size && i < ELEMENT_LIMIT; i++)
      look_at(finder, value_beside(span.first, span.first.type, i * size),
              way_through(finder, way, arena_format(finder->request->arena, "[%" PRIu64 "]", i)));
  }
}

/* The variable may not have been constructed yet, so any read may fail. */
static void look_at(struct finder *finder, struct value value, struct way way) {
  const struct scope *scope = finder->scope;
  enum tl_type_kind kind = value.type->kind;
  struct operand operand = operand_from_value(value);
  if ((kind != TL_TYPE_STRUCT && kind != TL_TYPE_POINTER && kind != TL_TYPE_ARRAY) ||
      operand_is_bare_address(scope, &operand) || finder->values_left-- <= 0)
    return;
  struct attempt attempt = attempt_begin(finder->request);
  struct value pointee = value;
  value_follow(scope->program, &pointee);
  const struct printer *printer = registry_printer(scope->registry, scope->program, pointee.type);
  const struct keyed *keyed =
      printer && printer->is_for_modules ? operand_as_keyed(scope, &operand) : NULL;
  bool is_module = keyed && keyed->kind == KEYED_MODULE;
  if (is_module) {
    way.module = keyed->object;
    way.order = finder->ways.count;
    array_append(&finder->ways, &way, 1);
    note_module(finder, keyed, 0);
  }
  /* A module's own members are looked at too, since one that it has not registered is a model. */
  if (is_module && printer->pointer)
    value_member(scope->program, value, printer->pointer, &value);
  if ((is_module || !printer) && way.step_count < STEP_LIMIT)
    look_inside(finder, value, way);
  attempt_end(attempt, ERRORS_OF_ANY_KIND);
}

static void look_at_variables(struct finder *finder, enum variable_scope which) {
  struct program *program = finder->scope->program;
  struct array all = variables_list(program, which);
  const struct variable *variables = all.items;
  finder->values_left = VALUE_LIMIT;
  for (size_t i = 0; i < all.count && request_keep_going(finder->request, "naming", 0); i++)
    look_at(finder, value_from_host(program, &variables[i].value),
            (struct way){.variable = &variables[i], .steps = ""});
}

/* ---- Choosing a model's name */

static bool is_bare_this(const struct way *way) {
  return way->step_count == 0 && string_equals(way->variable->name, "this");
}

static int best_first(const void *left_way, const void *right_way) {
  const struct way *left = left_way;
  const struct way *right = right_way;
  if (is_bare_this(left) != is_bare_this(right))
    return is_bare_this(left) ? 1 : -1;
  if (left->step_count != right->step_count)
    return left->step_count < right->step_count ? -1 : 1;
  /* Within a function, the first to be declared is more likely the original. */
  if (string_equals(left->variable->function, right->variable->function))
    return left->order < right->order ? -1 : 1;
  return left->order < right->order ? 1 : -1; /* the outer function's comes first */
}

/* Returns whether `text` leads to the module, and then `operand` is what it evaluates to. */
static bool leads_to(const struct finder *finder, const char *text, uint64_t module,
                     struct operand *operand) {
  struct grammar grammar = evaluate_grammar(finder->scope);
  struct attempt attempt = attempt_begin(finder->request);
  const struct node *node = parse_expression(&grammar, text);
  const struct keyed *keyed = node && evaluate_object(finder->scope, node, operand)
                                  ? operand_as_keyed(finder->scope, operand)
                                  : NULL;
  operand->text = text;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && keyed && keyed->object == module;
}

/* The variable by itself, then with its function, and then with that function's scopes too. */
static bool spell_way(const struct finder *finder, const struct way *way, struct operand *operand) {
  struct arena *arena = finder->request->arena;
  const char *function = way->variable->function;
  const char *last_colon = strrchr(function, ':');
  const char *bare = arena_format(arena, "%s%s", way->variable->name, way->steps);
  return leads_to(finder, bare, way->module, operand) ||
         (last_colon && leads_to(finder, arena_format(arena, "%s::%s", last_colon + 1, bare),
                                 way->module, operand)) ||
         leads_to(finder, arena_format(arena, "%s::%s", function, bare), way->module, operand);
}

/* ---- From a model to its tensors */

static uint64_t object_of(const struct item *item) {
  if (item_is_module(item))
    return item->keyed->object;
  return item->kind == ITEM_TENSOR ? item->tensor->object : 0;
}

/* A C++ member of the same name comes before what is registered, and may hold something else. */
static bool dot_leads_to(const struct finder *finder, const char *name, uint64_t object,
                         struct operand *operand) {
  struct attempt attempt = attempt_begin(finder->request);
  member_select(finder->scope, &(struct selection){.name = name}, operand);
  struct operand read = *operand;
  bool is_same = request_ok(finder->request) && operand_to_item(finder->scope, &read) &&
                 object_of(&read.item) == object;
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && is_same;
}

/* A module whose entries are being named. Few names need brackets, so what those choose among is
 * read only once one does. */
struct owner {
  const struct keyed *module;
  bool has_read_elements;
  const struct keyed *elements; /* null if it has none, or they cannot be read */
};

/* A container's own element of the same key comes before what is registered, and may be another. */
static bool brackets_lead_to(const struct finder *finder, struct owner *owner, const char *key,
                             uint64_t object) {
  if (!owner->has_read_elements) {
    struct attempt attempt = attempt_begin(finder->request);
    const struct keyed *elements = keyed_elements(owner->module);
    owner->elements = attempt_end(attempt, ERRORS_OF_ANY_KIND) ? elements : NULL;
    owner->has_read_elements = true;
  }
  const struct keyed_entry *element =
      owner->elements ? keyed_find(owner->elements, KEY_STRING, key) : NULL;
  if (!element)
    return true;
  struct item value = keyed_value(owner->elements, element);
  return object_of(&value) == object;
}

/* Moves `operand` from a module to one of its entries. Returns false if no expression can. */
static bool take_step(const struct finder *finder, struct owner *owner,
                      const struct keyed_entry *entry, struct item value, struct operand *operand) {
  struct arena *arena = finder->request->arena;
  const char *from = operand->text;
  const char *key = entry->key;
  if (entry->key_kind != KEY_STRING || strpbrk(string_printable(arena, key), "'\\"))
    return false;
  const char *dotted = arena_format(arena, "%s.%s", from, key);
  /* After an address, a name such as `fp16` would be taken for the rest of a number. */
  bool is_read_apart = token_at(dotted, dotted).end <= dotted + strlen(from);
  if (python_is_word(key) && is_read_apart &&
      dot_leads_to(finder, key, object_of(&value), operand)) {
    operand->text = dotted;
    return true;
  }
  if (!brackets_lead_to(finder, owner, key, object_of(&value)))
    return false;
  operand_become_item(operand, value);
  operand->text = arena_format(arena, "%s['%s']", from, key);
  return true;
}

static void add_path(struct finder *finder, struct keyed_path path) {
  array_append(&finder->paths, &path, 1);
  address_map_put(&finder->named, path.object, finder->paths.count);
}

/* Depth first, with a module's own tensors before its submodules', as named_parameters() goes. */
static void name_members(struct finder *finder, const struct keyed *module,
                         const struct operand *operand, int depth) {
  struct owner owner = {.module = module};
  for (enum keyed_role role = KEYED_PARAMETER; role <= KEYED_SUBMODULE; role++) {
    for (size_t i = 0; i < module->count && request_keep_going(finder->request, "naming", 0); i++) {
      const struct keyed_entry *entry = &module->entries[i];
      if (entry->role != role)
        continue;
      struct item value = keyed_value(module, entry);
      uint64_t object = object_of(&value);
      struct operand next = *operand;
      uint64_t earlier = address_map_get(&finder->named, object);
      if (earlier)
        ((struct keyed_path *)finder->paths.items)[earlier - 1].is_shared = true;
      if (!object || earlier || !take_step(finder, &owner, entry, value, &next))
        continue;
      add_path(finder, (struct keyed_path){.text = next.text,
                                           .role = item_is_module(&value) ? KEYED_SUBMODULE : role,
                                           .object = object,
                                           .owner = module->object});
      if (item_is_module(&value) && depth < KEYED_DEPTH_LIMIT)
        name_members(finder, value.keyed, &next, depth + 1);
    }
  }
}

static bool is_unnamed_model(const struct finder *finder, uint64_t module) {
  return !address_map_get(&finder->parts, module) && !address_map_get(&finder->named, module);
}

static void name_model(struct finder *finder, const struct operand *operand) {
  const struct keyed *model = operand_as_keyed(finder->scope, operand);
  if (!model)
    return;
  add_path(finder, (struct keyed_path){
                       .text = operand->text, .role = KEYED_SUBMODULE, .object = model->object});
  name_members(finder, model, operand, 0);
}

static void name_by_variables(struct finder *finder, enum variable_scope which) {
  finder->ways.count = 0;
  look_at_variables(finder, which);
  qsort(finder->ways.items, finder->ways.count, finder->ways.item_size, best_first);
  for (size_t i = 0; i < finder->ways.count; i++) {
    const struct way *way = (const struct way *)finder->ways.items + i;
    struct operand operand;
    if (is_unnamed_model(finder, way->module) && spell_way(finder, way, &operand))
      name_model(finder, &operand);
  }
}

static bool has_unnamed_model(const struct finder *finder) {
  const uint64_t *modules = finder->modules.items;
  for (size_t i = 0; i < finder->modules.count; i++)
    if (is_unnamed_model(finder, modules[i]))
      return true;
  return false;
}

static void name_by_addresses(struct finder *finder) {
  const uint64_t *modules = finder->modules.items;
  for (size_t i = 0; i < finder->modules.count; i++) {
    if (!is_unnamed_model(finder, modules[i]))
      continue;
    const char *address = arena_format(finder->request->arena, "0x%" PRIx64, modules[i]);
    struct operand operand;
    if (leads_to(finder, address, modules[i], &operand))
      name_model(finder, &operand);
  }
}

struct array module_paths_list(const struct scope *scope, const struct array *found) {
  struct request *request = scope_request(scope);
  struct finder finder = {.scope = scope,
                          .request = request,
                          .ways = array_create(request->arena, sizeof(struct way)),
                          .modules = array_create(request->arena, sizeof(uint64_t)),
                          .known = address_map_create(request->arena),
                          .parts = address_map_create(request->arena),
                          .paths = array_create(request->arena, sizeof(struct keyed_path)),
                          .named = address_map_create(request->arena)};
  /* What is stale or unconstructed among the variables is no fault of the answer. */
  bool was_partial = request->is_partial;
  for (size_t i = 0; i < found->count && request_keep_going(request, "naming", 0); i++) {
    const struct keyed *module =
        printers_module_at(scope->program, ((const uint64_t *)found->items)[i]);
    if (module)
      note_module(&finder, module, 0);
  }
  name_by_variables(&finder, VARIABLES_OF_FRAMES);
  if (has_unnamed_model(&finder)) /* a file has thousands, so they are the last resort */
    name_by_variables(&finder, VARIABLES_OF_FILES);
  name_by_addresses(&finder);
  request->is_partial = was_partial;
  return finder.paths;
}
