#include "adapters/torch/operators.h"

#include "adapters/torch/boxed_call.h"
#include "adapters/torch/effects.h"
#include "adapters/torch/entry_points.h"
#include "adapters/torch/nodes.h"
#include "adapters/torch/python_call.h"
#include "adapters/torch/typed_call.h"
#include "program/modules.h"
#include "python/strings.h"

#include <string.h>

static const char ATEN[] = "aten::";

/* ---- Names */

/* `aten::add`, `aten::add.Tensor`, `aten.add.default` or `torch.ops.aten.add`. */
static bool parse_name(struct arena *arena, const char *spelling, bool may_be_function,
                       struct operator_choice *choice) {
  static const char IN_PYTHON[] = "torch.ops.";
  bool is_pythons = string_starts_with(spelling, IN_PYTHON);
  if (is_pythons)
    spelling += strlen(IN_PYTHON);
  size_t length = strcspn(spelling, ":.");
  const char *space = arena_copy(arena, spelling, length);
  bool has_colons = string_starts_with(spelling + length, "::");
  if (!has_colons && spelling[length] != '.')
    return false;
  if (may_be_function && !is_pythons && !(has_colons && string_equals(space, "aten")))
    return false;
  const char *rest = spelling + length + strlen(has_colons ? "::" : ".");
  const char *dot = strchr(rest, '.');
  const char *name = arena_copy(arena, rest, strcspn(rest, "."));
  if (!python_is_word(space) || !python_is_word(name) || (dot && !python_is_word(dot + 1)))
    return false;
  *choice = (struct operator_choice){.name = arena_format(arena, "%s::%s", space, name)};
  if (dot)
    choice->overload = string_equals(dot + 1, "default") ? "" : arena_format(arena, "%s", dot + 1);
  return true;
}

/* Whether the entry point could be the operator's, going by its symbol alone. */
static bool could_enter(const struct entry_point *entry_point, const char *name) {
  if (!string_starts_with(name, ATEN))
    return false;
  name += strlen(ATEN);
  return string_starts_with(entry_point->stem, name) &&
         strchr("_", entry_point->stem[strlen(name)]);
}

static bool has_entry_point(struct entry_points all, const char *name) {
  for (size_t i = 0; i < all.count; i++)
    if (could_enter(&all.items[i], name))
      return true;
  return false;
}

/* The dispatcher has them all by the time that it has the last entry point's. */
static bool is_all_registered(struct program *program, struct entry_points all) {
  for (size_t i = 0; i < all.count; i++)
    if (!entry_point_definition(program, &all.items[i]))
      return false;
  return true;
}

static bool check_name(struct program *program, struct operator_choice choice) {
  struct request *request = program->request;
  struct entry_points all = entry_points_of(program);
  if (all.count == 0 || !string_starts_with(choice.name, ATEN))
    return request_ok(request);
  struct array overloads = dispatcher_list_overloads(program, choice.name);
  if (has_entry_point(all, choice.name) && !is_all_registered(program, all))
    return request_ok(request);
  if (overloads.count == 0)
    return request_refuse(request, "this PyTorch has no operator %s", choice.name);
  struct text names = text_create(request->arena);
  for (size_t i = 0; i < overloads.count; i++) {
    const char *name = dispatcher_read_names(program, ((uint64_t *)overloads.items)[i]).overload;
    if (!choice.overload || string_equals(choice.overload, name))
      return request_ok(request);
    text_format(&names, "%s%s", i ? ", " : "", *name ? name : "default");
  }
  return request_refuse(request, "%s has no overload %s: it has %s", choice.name,
                        *choice.overload ? choice.overload : "default", names.data);
}

/* ---- Where to stop */

static bool is_needless(struct program *program, struct entry_point *entry_point,
                        struct operator_choice choice) {
  WITH_SCRATCH(program->request);
  uint64_t definition = entry_point_definition(program, entry_point);
  if (!definition)
    return false;
  struct operator_schema schema = dispatcher_read_schema(program, definition);
  const struct call *call = schema_start_call(program->request->arena, &schema);
  /* Each place makes every stop slower in GDB. A composite with `out=` only has another operator do
   * the work, and that one is watched. So does a cast, which every plain number goes through. */
  size_t count = schema.parameter_count;
  bool has_out = count > 0 && schema.parameters[count - 1].is_keyword_only &&
                 schema.parameters[count - 1].is_written;
  bool only_passes_on = (has_out && dispatcher_is_composite(program, definition)) ||
                        string_equals(schema.name, "aten::_to_copy");
  return !operator_choice_has(choice, call) || (!choice.name && only_passes_on);
}

static void list_sites(struct program *program, struct operator_choice choice,
                       struct operator_sites *sites) {
  struct entry_points all = entry_points_of(program);
  for (size_t i = 0; i < all.count; i++) {
    struct entry_point *each = &all.items[i];
    if (each->is_redispatch || (choice.name && !could_enter(each, choice.name)))
      continue;
    array_append(is_needless(program, each, choice) ? &sites->needless : &sites->wanted,
                 &each->address, 1);
  }
  uint64_t for_python = python_call_site(program);
  if (for_python)
    array_append(&sites->wanted, &for_python, 1);
}

/* ---- Calls */

static struct call *read_entry(struct program *program, const struct position *position) {
  struct call *call = typed_call_read(program, position);
  return call || !request_ok(program->request) ? call : python_call_read_entry(program, position);
}

static struct given read_result(struct program *program, const struct call *call) {
  return call->has_own_entry ? typed_call_read_result(program, call)
                             : python_call_read_result(program, call);
}

/* Python's account goes first, since nothing is ever moved out of it. But only the stack tells
 * which overload was chosen. */
static struct call *read_enclosing(struct program *program, const struct frames *frames,
                                   int *level) {
  if (!modules_find(program, "libtorch_cpu"))
    return NULL;
  uint64_t stack_address = 0;
  struct call *of_python = python_call_read_enclosing(program, &stack_address);
  *level = of_python ? frames_level_of(program, frames, 0, stack_address) : frames->count;
  if (of_python && of_python->overload)
    return of_python;
  int boxed_level;
  struct call *boxed = boxed_call_read(program, frames, *level, &boxed_level);
  if (!boxed || (of_python && !string_equals(boxed->name, of_python->name)))
    return of_python;
  for (size_t i = 0; of_python && i < of_python->count; i++) {
    const struct argument *written = &of_python->arguments[i];
    for (size_t at = 0; at < boxed->count; at++)
      if (written->name ? string_equals(written->name, boxed->arguments[at].name) : at == i)
        boxed->arguments[at].given = written->given;
  }
  if (!of_python)
    *level = boxed_level;
  return boxed;
}

const struct operators torch_operators = {
    /* The first runs as libtorch registers its operators, and the second starts `import torch`. */
    .signs_of_loading = "c10::Dispatcher::realSingleton initModule",
    .parse_name = parse_name,
    .check_name = check_name,
    .list_sites = list_sites,
    .read_entry = read_entry,
    .read_enclosing = read_enclosing,
    .read_result = read_result,
    .find_running_node = torch_running_node,
};
