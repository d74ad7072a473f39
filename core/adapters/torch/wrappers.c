/* The tensors that functorch and functionalization wrap around another. */
#include "adapters/torch/lazy.h"

enum {
  FUNCTORCH_INDENT = 4,
  DEAD_LEVEL = -2, /* what repr prints for a wrapper that has outlived its transform */
};

static void wrap(struct torch_impl *impl, enum torch_field value, const char *kind,
                 struct wrapper wrapper) {
  wrapper.inner = torch_child(impl, torch_read(impl->program, impl->address, value));
  impl->tensor->form = FORM_WRAPPER;
  impl->tensor->kind = kind;
  impl->tensor->wrapper = wrapper;
}

void torch_read_batched(struct torch_impl *impl) {
  struct program *program = impl->program;
  const char *opening = arena_format(program->request->arena,
                                     "BatchedTensor(lvl=%" PRId64 ", bdim=%" PRId64 ", value=\n",
                                     (int64_t)torch_read(program, impl->address, F_BATCHED_LEVEL),
                                     (int64_t)torch_read(program, impl->address, F_BATCHED_DIM));
  wrap(impl, F_BATCHED_VALUE, "BatchedTensor",
       (struct wrapper){.opening = opening, .closing = "\n)", .indent = FUNCTORCH_INDENT});
}

void torch_read_tracked(struct torch_impl *impl) {
  struct program *program = impl->program;
  bool alive = memory_unsigned(program, torch_read(program, impl->address, F_TRACKED_ALIVE), 1);
  int64_t level = alive ? (int64_t)torch_read(program, impl->address, F_TRACKED_LEVEL) : DEAD_LEVEL;
  const char *opening =
      arena_format(program->request->arena, "GradTrackingTensor(lvl=%" PRId64 ", value=\n", level);
  wrap(impl, F_TRACKED_VALUE, "GradTrackingTensor",
       (struct wrapper){.opening = opening, .closing = "\n)", .indent = FUNCTORCH_INDENT});
}

void torch_read_functional(struct torch_impl *impl) {
  struct program *program = impl->program;
  int64_t level = (int64_t)torch_read(program, impl->address, F_FUNCTIONAL_LEVEL);
  uint64_t storage = torch_read(program, impl->address, F_IMPL_STORAGE);
  rtti_require(program, storage, "at::functionalization::FunctionalStorageImpl");
  struct wrapper wrapper = {.opening = "_to_functional_tensor("};
  if (level >= 0) {
    wrapper.opening = arena_format(program->request->arena,
                                   "FunctionalTensor(lvl=%" PRId64 ", value=\\\n", level);
    wrapper.closing = ")";
  }
  wrap(impl, F_FUNCTIONAL_VALUE, "functional", wrapper);
  impl->tensor->why_read_only = "it is a functional tensor, whose views would not follow";
  if (level < 0 && torch_is_deferred(impl->tensor->wrapper.inner))
    torch_see_through_functional(impl->tensor);
  /* Another view of the storage has changed, and this one's value has not been remade. */
  if (torch_read(program, impl->address, F_FUNCTIONAL_GENERATION) !=
      torch_read(program, storage, F_FUNCTIONAL_STORAGE_GENERATION)) {
    impl->tensor->form = FORM_OPAQUE;
    impl->tensor->reason = "<pending>";
  }
}
