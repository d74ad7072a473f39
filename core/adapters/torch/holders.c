#include "adapters/torch/holders.h"

#include "adapters/torch/impl.h"
#include "adapters/torch/ivalues.h"
#include "adapters/torch/small.h"
#include "adapters/torch/stable.h"
#include "adapters/type_name.h"

enum { HANDLE_SIZE = 8 };

struct item torch_item_impl(struct program *program, struct value value) {
  return item_from_tensor(torch_tensor_read(program, value_require_address(program, value)));
}

/* at::Tensor and the like are one pointer, which is all there is to go on when clang has left
 * the type incomplete. */
struct item torch_item_handle(struct program *program, struct value value) {
  return item_from_tensor(torch_tensor_read(program, value_word(program, value)));
}

struct item torch_item_optional(struct program *program, struct value value) {
  uint64_t engaged = torch_value_read(program, value, F_OPTIONAL_ENGAGED);
  if (engaged > 1)
    torch_invalid(program, "an optional that is neither set nor empty");
  if (engaged != 1)
    return item_from_text("None");
  return torch_item_handle(program, torch_value_member(program, value, F_OPTIONAL_VALUE));
}

struct item torch_item_optional_ref(struct program *program, struct value value) {
  uint64_t impl = value_word(program, value);
  if (impl && torch_is_undefined(program, impl))
    return item_from_text("None");
  return torch_item_handle(program, value);
}

/* Borrowed or owned, it holds an at::Tensor in the same place. */
struct item torch_item_maybe_owned(struct program *program, struct value value) {
  return torch_item_handle(program, torch_value_member(program, value, F_MAYBE_OWNED_TENSOR));
}

/* How to step through a container, from its first template argument. */
static struct sequence elements_of(struct program *program, const struct type *container) {
  const char *argument = type_template_argument(program, container, 0);
  const char *element = type_name_normalized(program->request->arena, argument ? argument : "");
  if (string_equals(element, "AtenTensorOpaque*"))
    return (struct sequence){.step = HANDLE_SIZE, .read_element = torch_item_stable};
  if (string_equals(element, "torch::stable::Tensor") ||
      string_equals(element, "torch::aot_inductor::ConstantHandle"))
    return (struct sequence){.step = STABLE_CLASS_SIZE, .read_element = torch_item_stable};
  if (string_equals(element, "torch::aot_inductor::RAIIAtenTensorHandle"))
    return (struct sequence){.step = STABLE_CLASS_SIZE, .read_element = torch_item_owning_handle};
  if (string_equals(element, "at::Tensor"))
    return (struct sequence){.step = HANDLE_SIZE, .read_element = torch_item_handle};
  if (string_equals(element, "c10::IValue"))
    return (struct sequence){.step = torch_size_of(program, T_IVALUE),
                             .read_element = torch_item_ivalue};
  if (string_equals(element, "c10::SymInt"))
    return (struct sequence){.step = sizeof(int64_t), .read_element = torch_item_sym_int};
  if (string_equals(element, "long") || string_equals(element, "long int"))
    return (struct sequence){
        .step = sizeof(int64_t), .read_element = torch_item_int64, .dtype = dtype_named("int64")};
  return (struct sequence){.step = torch_size_of(program, T_OPTIONAL),
                           .read_element = torch_item_optional};
}

struct item torch_item_array_ref(struct program *program, struct value value) {
  struct sequence sequence = elements_of(program, value.type);
  sequence.space = program->memory;
  sequence.first = torch_value_read(program, value, F_ARRAY_REF_DATA);
  sequence.count = torch_value_read(program, value, F_ARRAY_REF_LENGTH);
  return item_from_sequence(program, sequence);
}

struct item torch_item_small_vector(struct program *program, struct value value) {
  struct sequence sequence = elements_of(program, value.type);
  sequence.space = program->memory;
  sequence.first = torch_value_read(program, value, F_SMALL_VECTOR_DATA);
  sequence.count = torch_value_read(program, value, F_SMALL_VECTOR_LENGTH);
  if (sequence.count > torch_value_read(program, value, F_SMALL_VECTOR_CAPACITY))
    torch_invalid(program, "its length, %" PRIu64 ", is over its capacity", sequence.count);
  return item_from_sequence(program, sequence);
}

struct item torch_item_vector(struct program *program, struct value value) {
  struct sequence elements = elements_of(program, value.type);
  struct sequence sequence = torch_vector_value(program, value, elements.step);
  sequence.read_element = elements.read_element;
  sequence.dtype = elements.dtype;
  return item_from_sequence(program, sequence);
}
