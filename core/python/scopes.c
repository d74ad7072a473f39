#include "python/scopes.h"

#include "base/array.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/strings.h"
#include "python/threads.h"
#include "python/types.h"

#include <string.h>

struct listing {
  struct python *python;
  struct array scopes;
  struct address_map listed; /* frames, and modules' dicts */
};

static struct listing start_listing(struct python *python) {
  return (struct listing){.python = python,
                          .scopes =
                              array_create(&python->request->results, sizeof(struct python_scope)),
                          .listed = address_map_create(&python->request->results)};
}

static void add_module(struct listing *listing, uint64_t globals, bool is_library) {
  struct python *python = listing->python;
  if (!address_map_mark(&listing->listed, globals))
    return;
  struct arena *arena = &python->request->results;
  const char *name = python_text(python, python_dict_get(python, globals, "__name__"));
  struct python_scope scope = {
      .qualifier = string_replace_all(arena, string_printable(arena, name ? name : "?"), ".", "::"),
      .variables = python_variables_in(python, globals),
      .is_library = is_library && !string_equals(name, "__main__"),
      .seniority = string_equals(name, "__main__") ? 0 : 1 + listing->scopes.count};
  array_append(&listing->scopes, &scope, 1);
}

/* `order` is the place of this run of frames among all of them. */
static void add_frames(struct listing *listing, struct python_frames frames, uint64_t order) {
  for (size_t i = 0; i < frames.count; i++) {
    const struct python_frame *frame = &frames.items[i];
    if (frame->is_module_level) {
      add_module(listing, frame->globals, frame->is_library);
    } else if (address_map_mark(&listing->listed, frame->address)) {
      uint64_t self = python_variables_find(frame->variables, "self");
      struct python_scope scope = {.qualifier = frame->function,
                                   .class_name =
                                       self ? python_type_of(listing->python, self)->name : NULL,
                                   .frame = frame,
                                   .variables = frame->variables,
                                   .is_library = frame->is_library,
                                   .seniority = ((order + 1) << 32) + frames.count - i};
      array_append(&listing->scopes, &scope, 1);
    }
  }
}

static void add_thread(struct listing *listing, const struct python_thread *thread) {
  uint64_t order = 2 * (uint64_t)(thread - python_threads_of(listing->python)->items);
  add_frames(listing, thread->frames, order);
  add_frames(listing, thread->exception.frames, order + 1);
}

struct python_scopes python_scopes_of(struct python *python) {
  static const char MEMO_KEY;
  void **memo = program_request_memo(python->program, &MEMO_KEY);
  if (*memo)
    return *(struct python_scopes *)*memo;
  const struct python_threads *threads = python_threads_of(python);
  struct listing listing = start_listing(python);
  if (threads->selected)
    add_thread(&listing, threads->selected);
  add_module(&listing, python_module_globals(python, "__main__"), false);
  for (size_t i = 0; i < threads->count; i++)
    add_thread(&listing, &threads->items[i]);
  add_frames(&listing, threads->uncaught.frames, 2 * threads->count);
  for (size_t i = 0, count = listing.scopes.count; i < count; i++) {
    const struct python_frame *frame = ((struct python_scope *)listing.scopes.items)[i].frame;
    if (frame && !frame->is_library)
      add_module(&listing, frame->globals, false);
  }
  struct python_scopes *scopes = ARENA_NEW(&python->request->results, struct python_scopes, 1);
  *scopes = (struct python_scopes){.items = listing.scopes.items, .count = listing.scopes.count};
  *memo = scopes;
  return *scopes;
}

bool python_is_user_module(struct python *python, uint64_t object) {
  if (python_kind_of(python, object) != PYTHON_MODULE)
    return false;
  const char *file = python_text(python, python_stored(python, object, "__file__"));
  return file && string_ends_with(file, ".py") && !python_is_library_file(python, file);
}

/* Of the thousands of modules, nearly all are in a few libraries' packages, and follow their
 * package in sys.modules. */
struct module_search {
  struct listing listing;
  struct address_map libraries; /* the hashes of the names of those packages */
};

static bool add_if_users(void *context, uint64_t key, uint64_t module) {
  struct module_search *search = context;
  struct python *python = search->listing.python;
  const char *name = python_text(python, key);
  uint64_t package = name ? string_hash(STRING_HASH_SEED, name, strcspn(name, ".")) : 0;
  if (address_map_get(&search->libraries, package))
    return true;
  if (python_is_user_module(python, module))
    add_module(&search->listing, python_instance_dict(python, module), false);
  else if (name && !strchr(name, '.') &&
           python_text(python, python_stored(python, module, "__file__")))
    address_map_put(&search->libraries, package, true);
  return request_ok(python->request);
}

struct python_scopes python_scopes_of_user_modules(struct python *python) {
  struct module_search search = {.listing = start_listing(python),
                                 .libraries = address_map_create(python->request->arena)};
  address_map_mark(&search.listing.listed, python_module_globals(python, "__main__"));
  python_each_item(python, python_dict_get(python, python->sys, "modules"), add_if_users, &search);
  const struct array *scopes = &search.listing.scopes;
  return (struct python_scopes){.items = scopes->items, .count = scopes->count};
}

static bool is_meant_by(const struct python_scope *scope, const char *qualifier) {
  if (string_equals(scope->qualifier, qualifier))
    return true;
  if (!scope->class_name || !string_starts_with(qualifier, scope->class_name))
    return false;
  const char *rest = qualifier + strlen(scope->class_name);
  return string_starts_with(rest, "::") && string_equals(rest + strlen("::"), scope->qualifier);
}

const struct python_scope *python_scope_named(struct python *python, const char *qualifier) {
  struct python_scopes scopes = python_scopes_of(python);
  for (size_t i = 0; i < scopes.count; i++)
    if (is_meant_by(&scopes.items[i], qualifier))
      return &scopes.items[i];
  return NULL;
}

static uint64_t find_qualified(struct python *python, const char *qualifier, const char *name,
                               const struct python_scope **searched) {
  *searched = python_scope_named(python, qualifier);
  uint64_t value = *searched ? python_variables_find((*searched)->variables, name) : 0;
  if (value)
    return value;
  /* A module may be named like a function in it, as train.py often is. */
  const char *module = string_replace_all(python->request->arena, qualifier, "::", ".");
  return python_dict_get(python, python_module_globals(python, module), name);
}

uint64_t python_find_variable(struct python *python, const char *name,
                              const struct python_scope **searched) {
  *searched = NULL;
  const char *colon = strrchr(name, ':');
  if (colon && colon - name >= (ptrdiff_t)strlen("f:")) {
    const char *qualifier = arena_copy(python->request->arena, name, (size_t)(colon - 1 - name));
    return find_qualified(python, qualifier, colon + 1, searched);
  }
  struct python_scopes scopes = python_scopes_of(python);
  uint64_t value = 0;
  for (size_t i = 0; i < scopes.count && !value; i++)
    value = python_variables_find(scopes.items[i].variables, name);
  return value;
}
