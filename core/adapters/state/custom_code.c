#include "adapters/state/custom_code.h"

#include "python/attributes.h"
#include "python/containers.h"
#include "python/types.h"

bool state_check_method(struct state *state, struct python *python, const char *key,
                        uint64_t object, const char *method, const char *base) {
  struct arena *arena = state->gaps.arena;
  const struct python_type *type = python_type_of(python, object);
  const struct python_type *owner = python_class_defining(python, type, method);
  if (python_stored(python, object, method))
    owner = type;
  else if (!owner || string_equals(owner->name, base))
    return false;
  state_add_gap(state, key,
                arena_format(arena, "this %s has its own %s(), which is not run",
                             string_printable(arena, owner->name), method));
  return true;
}

struct hook_check {
  struct state *state;
  struct python *python;
  const char *key;
  const char *const *known;
  unsigned seen;
};

/* A hook may be a function, or an object that can be called. */
static const char *name_of_hook(struct python *python, uint64_t hook) {
  const char *name = python_function_name(python, hook);
  return name ? name : python_type_of(python, hook)->name;
}

static bool check_hook(void *context, uint64_t id, uint64_t hook) {
  (void)id;
  struct hook_check *check = context;
  const char *name = name_of_hook(check->python, hook);
  for (unsigned i = 0; check->known[i]; i++) {
    if (string_equals(name, check->known[i])) {
      check->seen |= 1U << i;
      return true;
    }
  }
  struct arena *arena = check->state->gaps.arena;
  state_add_gap(check->state, check->key,
                arena_format(arena, "its state_dict() has the hook %s, which is not run",
                             string_printable(arena, name)));
  return true;
}

unsigned state_check_hooks(struct state *state, struct python *python, const char *key,
                           uint64_t object, const char *attribute, const char *const *known) {
  struct hook_check check = {.state = state, .python = python, .key = key, .known = known};
  uint64_t hooks = python_stored(python, object, attribute);
  if (hooks && python_each_item(python, hooks, check_hook, &check) == VISIT_BROKEN)
    state_add_gap(state, key, "its hooks cannot be read");
  return check.seen;
}
