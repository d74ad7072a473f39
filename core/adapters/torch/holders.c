#include "adapters/torch/holders.h"

#include "adapters/torch/devices.h"
#include "adapters/torch/impl.h"
#include "adapters/torch/small.h"

enum { HANDLE_SIZE = 8, STRING_LIMIT = 4096 };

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

static struct item read_list(struct program *program, uint64_t list) {
  rtti_require(program, list, "c10::detail::ListImpl");
  struct sequence items = torch_vector(program, torch_address(program, list, F_LIST_ITEMS),
                                       torch_size_of(program, T_IVALUE));
  items.read_element = torch_item_ivalue;
  return item_from_sequence(program, items);
}

static struct item read_tuple(struct program *program, uint64_t tuple) {
  rtti_require(program, tuple, "c10::ivalue::Tuple");
  /* A short tuple keeps its items inside, and any other in a vector. */
  struct sequence items = {.space = program->memory,
                           .first = torch_address(program, tuple, F_TUPLE_INLINE_ITEMS),
                           .step = torch_size_of(program, T_IVALUE),
                           .count = torch_read(program, tuple, F_TUPLE_INLINE_COUNT)};
  if (items.count == 0)
    items = torch_vector(program, torch_address(program, tuple, F_TUPLE_ITEMS), items.step);
  items.read_element = torch_item_ivalue;
  items.is_tuple = true;
  return item_from_sequence(program, items);
}

struct item torch_item_list(struct program *program, struct value value) {
  return read_list(program, value_word(program, value));
}

struct item torch_item_ivalue(struct program *program, struct value value) {
  const char *tag =
      torch_enum_name(program, T_IVALUE_TAG, torch_value_read(program, value, F_IVALUE_KIND));
  struct value payload = torch_value_member(program, value, F_IVALUE_PAYLOAD);
  uint64_t object = value_word(program, payload); /* for the kinds that are held by pointer */
  if (string_equals(tag, "None"))
    return item_from_text("None");
  if (string_equals(tag, "Int"))
    return torch_number_at(program, "int64", payload);
  if (string_equals(tag, "UInt"))
    return torch_number_at(program, "uint64", payload);
  if (string_equals(tag, "Double"))
    return torch_number_at(program, "float64", payload);
  if (string_equals(tag, "Bool"))
    return torch_number_at(program, "bool", payload);
  if (string_equals(tag, "Tensor"))
    return torch_item_handle(program, payload);
  if (string_equals(tag, "GenericList"))
    return read_list(program, object);
  if (string_equals(tag, "Tuple"))
    return read_tuple(program, object);
  if (string_equals(tag, "Device"))
    return item_from_text(torch_device_name(program, payload));
  if (string_equals(tag, "ComplexDouble")) {
    rtti_require(program, object, "c10::ivalue::ComplexHolder");
    uint64_t number = torch_address(program, object, F_COMPLEX_VALUE);
    return torch_number_at(program, "complex128", value_untyped(program, number));
  }
  if (string_equals(tag, "String")) {
    rtti_require(program, object, "c10::ivalue::ConstantString");
    const char *string =
        memory_string(program, torch_read(program, object, F_STRING_CHARACTERS), STRING_LIMIT);
    return item_from_text(arena_format(program->request->arena, "'%s'", string));
  }
  return item_from_text(arena_format(program->request->arena, "<%s>", tag));
}

/* How to step through a container, from its first template argument. */
static struct sequence elements_of(struct program *program, const struct type *container) {
  const char *element = type_template_argument(program, container, 0);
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
