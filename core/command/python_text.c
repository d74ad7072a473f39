#include "command/python_text.h"

#include "adapters/models.h"
#include "adapters/objects.h"
#include "python/repr.h"
#include "python/strings.h"
#include "render/line.h"
#include "render/module_text.h"

#include <inttypes.h>
#include <string.h>

struct writing {
  struct python *python;
  const struct print_options *options;
  struct text text;
};

static bool add_tensor(void *context, uint64_t object, struct text *text) {
  const struct writing *writing = context;
  struct tensor *tensor = objects_read_tensor(writing->python, object);
  if (!tensor)
    return false;
  struct item item = item_from_tensor(tensor);
  text_add(text, line_render(writing->python->request, &item, writing->options, ONE_LINE_WIDTH));
  return true;
}

const char *python_text_line(struct python *python, uint64_t object,
                             const struct print_options *options, size_t room) {
  struct writing writing = {.python = python, .options = options};
  return python_repr(
      &(struct python_repr){
          .python = python, .room = room, .add_special = add_tensor, .context = &writing},
      object);
}

/* ---- Modules */

struct state_entry {
  const char *name;
  uint64_t value;
};

struct module_listing {
  struct python *python;
  struct array entries[MEMBER_MODULE]; /* the parameters, and the buffers */
  struct address_map seen;
};

/* What is registered twice is listed once, as named_parameters() does. */
static void list_state(struct module_listing *listing, uint64_t module, const char *prefix,
                       int depth) {
  enum { DEPTH_LIMIT = 64 };
  struct python *python = listing->python;
  struct array members = models_list_members(python, module);
  for (size_t i = 0; i < members.count && request_keep_going(python->request, "reading", 0); i++) {
    const struct module_member *member = (const struct module_member *)members.items + i;
    if (python_kind_of(python, member->value) == PYTHON_NONE ||
        !address_map_mark(&listing->seen, member->value))
      continue;
    const char *name = arena_format(python->request->arena, "%s%s%s", prefix, *prefix ? "." : "",
                                    python_printable(python, member->key));
    if (member->kind != MEMBER_MODULE)
      array_append(&listing->entries[member->kind],
                   &(struct state_entry){.name = name, .value = member->value}, 1);
    else if (depth < DEPTH_LIMIT)
      list_state(listing, member->value, name, depth + 1);
  }
}

static void add_module(struct writing *writing, uint64_t module) {
  struct python *python = writing->python;
  struct arena *arena = python->request->arena;
  struct module_listing listing = {.python = python,
                                   .entries = {array_create(arena, sizeof(struct state_entry)),
                                               array_create(arena, sizeof(struct state_entry))},
                                   .seen = address_map_create(arena)};
  address_map_put(&listing.seen, module, true);
  list_state(&listing, module, "", 0);
  size_t parameters = listing.entries[MEMBER_PARAMETER].count;
  size_t buffers = listing.entries[MEMBER_BUFFER].count;
  module_text_add_title(&writing->text, python_type_of(python, module)->name, parameters, buffers);
  struct array *all = &listing.entries[MEMBER_PARAMETER];
  array_append(all, listing.entries[MEMBER_BUFFER].items, buffers);
  const struct state_entry *entries = all->items;
  size_t width = 0;
  for (size_t i = 0; i < all->count; i++)
    width = module_text_widen(width, entries[i].name);
  for (size_t i = 0; i < all->count && writing->text.length <= writing->options->max_output; i++)
    module_text_add_row(
        &writing->text, width, entries[i].name,
        python_text_line(python, entries[i].value, writing->options, ONE_LINE_WIDTH),
        i >= parameters);
}

/* ---- Other instances */

static bool add_attribute(void *context, const char *name, uint64_t value) {
  struct writing *writing = context;
  if (!string_starts_with(name, "__") || !string_ends_with(name, "__"))
    text_format(&writing->text, "\n  %s = %s", string_printable(writing->text.arena, name),
                python_text_line(writing->python, value, writing->options, ONE_LINE_WIDTH));
  return writing->text.length <= writing->options->max_output;
}

const char *python_text_whole(struct python *python, uint64_t object, bool only_attributes,
                              const struct print_options *options) {
  struct writing writing = {
      .python = python, .options = options, .text = text_create(python->request->arena)};
  const struct python_type *type = python_type_of(python, object);
  if (models_is_module(type) && !only_attributes) {
    add_module(&writing, object);
    return writing.text.data;
  }
  /* A little over the limit, so that cutting it is reported. */
  text_add(&writing.text, python_text_line(python, object, options, options->max_output + 1));
  bool is_instance = type->kind == PYTHON_OTHER && *writing.text.data == '<';
  if (only_attributes || is_instance || type->kind == PYTHON_MODULE)
    python_each_attribute(python, object, add_attribute, &writing);
  return writing.text.data;
}
