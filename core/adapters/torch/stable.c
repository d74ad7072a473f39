#include "adapters/torch/stable.h"

#include "adapters/torch/impl.h"
#include "program/containers.h"

static struct item read_tensor_at(struct program *program, uint64_t tensor) {
  if (!tensor)
    return item_from_text("<null>");
  return item_from_tensor(torch_tensor_read(program, memory_word(program, tensor)));
}

struct item torch_item_stable(struct program *program, struct value value) {
  return read_tensor_at(program, value_word(program, value));
}

struct item torch_item_opaque(struct program *program, struct value value) {
  return read_tensor_at(program, value.address);
}

struct item torch_item_stable_optional(struct program *program, struct value value) {
  uint64_t engaged = value_unsigned(program, value_beside(value, value.type, STABLE_CLASS_SIZE), 1);
  if (engaged > 1)
    torch_invalid(program, "an optional that is neither set nor empty");
  return engaged == 1 ? torch_item_stable(program, value) : item_from_text("None");
}

/* It is a std::unique_ptr, in which libstdc++ puts the deleter before the pointer. */
struct item torch_item_owning_handle(struct program *program, struct value value) {
  struct value handle;
  if (value_member(program, value, "handle_", &handle) && value_follow(program, &handle))
    return read_tensor_at(program, handle.address);
  return torch_item_stable(program, value_beside(value, value.type, sizeof(uint64_t)));
}
