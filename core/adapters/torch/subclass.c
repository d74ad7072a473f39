#include "adapters/torch/subclass.h"

#include "base/attempt.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/interpreter.h"
#include "python/numbers.h"
#include "python/strings.h"
#include "tensor/shape.h"

#include <string.h>

enum { NAME_LIMIT = 40, PLACEMENT_LIMIT = 16, INNER_LIMIT = 16 };

/* ---- Placements
 *
 * Earlier releases have them as Python objects. Later ones wrap a C++ object, whose few members
 * follow its vtable. */

static uint64_t native_member(struct python *python, uint64_t placement, uint64_t position) {
  struct program *program = python->program;
  uint64_t native = memory_word(program, python_body_of(python, placement));
  rtti_require(program, native, "torch::distributed::Placement");
  return memory_word(program, native + (1 + position) * sizeof native);
}

static int64_t number_of(struct python *python, uint64_t placement, const char *name,
                         uint64_t position) {
  int64_t number;
  if (python_integer(python, python_stored(python, placement, name), &number))
    return number;
  return (int64_t)native_member(python, placement, position);
}

static const char *reduction_of(struct python *python, uint64_t placement) {
  uint64_t name = python_stored(python, placement, "reduce_op");
  if (name)
    return python_printable(python, name);
  return memory_string(python->program, native_member(python, placement, 0), NAME_LIMIT);
}

static const char *describe_placement(struct python *python, uint64_t placement) {
  struct arena *arena = python->request->arena;
  const char *class = python_type_of(python, placement)->name;
  const char *text = NULL;
  struct attempt attempt = attempt_begin(python->request);
  if (string_equals(class, "Replicate"))
    text = "Replicate()";
  else if (string_equals(class, "Shard"))
    text = arena_format(arena, "Shard(dim=%" PRId64 ")", number_of(python, placement, "dim", 0));
  else if (string_equals(class, "_StridedShard"))
    text = arena_format(arena, "_StridedShard(dim=%" PRId64 ", sf=%" PRId64 ")",
                        number_of(python, placement, "dim", 0),
                        number_of(python, placement, "split_factor", 1));
  else if (string_equals(class, "Partial"))
    text = arena_format(arena, "Partial(%s)", reduction_of(python, placement));
  if (!attempt_end(attempt, ERRORS_OF_ANY_KIND) || !text)
    return arena_format(arena, "%s(?)", class);
  return text;
}

struct placements {
  const char *text;
  bool are_all_replicas, has_partial;
};

static struct placements read_placements(struct python *python, uint64_t object) {
  uint64_t tuple = python_stored(python, python_stored(python, object, "_spec"), "placements");
  uint64_t count = python_length(python, tuple);
  if (count == 0 || count > PLACEMENT_LIMIT)
    return (struct placements){.text = "(?)"};
  struct placements placements = {.are_all_replicas = true};
  struct text text = text_create(python->request->arena);
  for (uint64_t i = 0; i < count; i++) {
    const char *one = describe_placement(python, python_item_at(python, tuple, i));
    text_format(&text, "%s%s", i ? ", " : "(", one);
    if (!string_equals(one, "Replicate()"))
      placements.are_all_replicas = false;
    if (strstr(one, "Partial"))
      placements.has_partial = true;
  }
  text_add(&text, count == 1 ? ",)" : ")");
  placements.text = text.data;
  return placements;
}

/* ---- Wrapping */

/* The note goes on the innermost tensor, so that a slice keeps it. */
static void wrap(struct torch_impl *impl, struct tensor *inner, const char *label,
                 const char *closing, const char *note) {
  struct arena *arena = impl->program->request->arena;
  struct tensor *tensor = impl->tensor;
  tensor->form = FORM_WRAPPER;
  tensor->reason = NULL;
  tensor->note = NULL;
  tensor->wrapper = (struct wrapper){.opening = arena_format(arena, "%s(%s=", tensor->kind, label),
                                     .closing = closing,
                                     .inner = inner};
  while (inner->form == FORM_WRAPPER)
    inner = inner->wrapper.inner;
  if (note)
    inner->note = inner->note ? arena_format(arena, "%s; and %s", note, inner->note) : note;
}

static void read_distributed(struct torch_impl *impl, struct python *python, uint64_t object,
                             uint64_t local) {
  struct request *request = python->request;
  struct tensor *tensor = impl->tensor;
  struct tensor *shard = torch_child(impl, local);
  struct placements placements = read_placements(python, object);
  const char *shard_shape = shape_text(request->arena, shard->rank, shard->sizes);
  const char *note = NULL;
  if (placements.has_partial)
    note = "these are this rank's terms of a DTensor that has yet to be reduced over the ranks";
  else if (!placements.are_all_replicas)
    note = "the values of a sharded DTensor are those of this rank's shard, and an index counts "
           "within the shard";
  wrap(impl, shard, "local_tensor",
       arena_format(request->arena, ", shape=%s, placements=%s)",
                    shape_text(request->arena, tensor->rank, tensor->sizes), placements.text),
       note);
  tensor_add_text_attribute(request, tensor, "placements", placements.text);
  tensor_add_text_attribute(request, tensor, "local", shard_shape);
}

struct inner_tensors {
  struct python *python;
  struct text names;
  int count;
  uint64_t last;
};

static uint64_t impl_of(struct python *python, uint64_t object) {
  return torch_family.has_python_type(python_type_of(python, object))
             ? torch_impl_at(python->program, object)
             : 0;
}

static bool add_if_tensor(void *context, const char *name, uint64_t value) {
  struct inner_tensors *inner = context;
  uint64_t impl = impl_of(inner->python, value);
  if (!impl)
    return true;
  text_format(&inner->names, "%s%s", inner->count ? "," : "",
              string_printable(inner->names.arena, name));
  inner->last = impl;
  return ++inner->count < INNER_LIMIT;
}

static bool has_same_shape_and_dtype(const struct tensor *left, const struct tensor *right) {
  return left->dtype == right->dtype && !left->shape_is_stale && tensor_has_shape_of(left, right);
}

void torch_read_subclass(struct torch_impl *impl) {
  struct request *request = impl->program->request;
  struct python *python = python_of(impl->program);
  if (!python)
    return;
  uint64_t object = torch_python_object_of(impl->program, impl->address);
  uint64_t local = impl_of(python, python_stored(python, object, "_local_tensor"));
  if (local && python_type_is_a(python_type_of(python, object), "DTensor")) {
    read_distributed(impl, python, object, local);
    return;
  }
  struct inner_tensors inner = {.python = python, .names = text_create(request->arena)};
  python_each_attribute(python, object, add_if_tensor, &inner);
  if (inner.count == 0)
    return;
  tensor_add_text_attribute(request, impl->tensor, "inner", inner.names.data);
  struct tensor *only = inner.count == 1 ? torch_child(impl, inner.last) : NULL;
  if (only && has_same_shape_and_dtype(impl->tensor, only))
    wrap(impl, only, inner.names.data, ")",
         arena_format(request->arena,
                      "these are the values of the attribute %s of a %s, whose __torch_dispatch__ "
                      "may give others",
                      inner.names.data, impl->tensor->kind));
}
