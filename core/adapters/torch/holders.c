#include "adapters/torch/holders.h"

#include "adapters/torch/impl.h"
#include "adapters/torch/names.h"
#include "adapters/torch/small.h"

enum { HANDLE_SIZE = 8, STRING_LIMIT = 4096 };

struct item torch_item_impl(struct target *target, struct value value) {
  return item_from_tensor(torch_tensor_read(target, value.address));
}

/* at::Tensor and the like are one pointer, which is all there is to go on when clang has left
 * the type incomplete. */
struct item torch_item_handle(struct target *target, struct value value) {
  return item_from_tensor(torch_tensor_read(target, memory_word(target, value.address)));
}

static struct value untyped(struct target *target, uint64_t address) {
  return (struct value){.type = type_from_handle(target, 0), .address = address};
}

struct item torch_item_optional(struct target *target, struct value value) {
  uint64_t engaged = torch_value_read(target, value, F_OPTIONAL_ENGAGED);
  if (engaged > 1)
    torch_invalid(target, "an optional that is neither set nor empty");
  if (engaged != 1)
    return item_from_text("None");
  return torch_item_handle(target,
                           untyped(target, torch_value_address(target, value, F_OPTIONAL_VALUE)));
}

struct item torch_item_optional_ref(struct target *target, struct value value) {
  uint64_t impl = memory_word(target, value.address);
  if (impl && torch_is_undefined(target, impl))
    return item_from_text("None");
  return torch_item_handle(target, value);
}

/* Borrowed or owned, it holds an at::Tensor in the same place. */
struct item torch_item_maybe_owned(struct target *target, struct value value) {
  return torch_item_handle(
      target, untyped(target, torch_value_address(target, value, F_MAYBE_OWNED_TENSOR)));
}

static struct item read_list(struct target *target, uint64_t list) {
  rtti_require(target, list, "c10::detail::ListImpl");
  struct sequence items = torch_vector(target, torch_address(target, list, F_LIST_ITEMS),
                                       torch_size_of(target, T_IVALUE));
  items.read_element = torch_item_ivalue;
  return item_from_sequence(target, items);
}

static struct item read_tuple(struct target *target, uint64_t tuple) {
  rtti_require(target, tuple, "c10::ivalue::Tuple");
  /* A short tuple keeps its items inside, and any other in a vector. */
  struct sequence items = {.first = torch_address(target, tuple, F_TUPLE_INLINE_ITEMS),
                           .step = torch_size_of(target, T_IVALUE),
                           .count = torch_read(target, tuple, F_TUPLE_INLINE_COUNT)};
  if (items.count == 0)
    items = torch_vector(target, torch_address(target, tuple, F_TUPLE_ITEMS), items.step);
  items.read_element = torch_item_ivalue;
  items.is_tuple = true;
  return item_from_sequence(target, items);
}

struct item torch_item_list(struct target *target, struct value value) {
  return read_list(target, memory_word(target, value.address));
}

struct item torch_item_ivalue(struct target *target, struct value value) {
  const char *tag =
      torch_enum_name(target, T_IVALUE_TAG, torch_value_read(target, value, F_IVALUE_KIND));
  uint64_t payload = torch_value_address(target, value, F_IVALUE_PAYLOAD);
  uint64_t object = memory_word(target, payload); /* for the kinds that are held by pointer */
  if (string_equals(tag, "None"))
    return item_from_text("None");
  if (string_equals(tag, "Int"))
    return torch_number_at(target, "int64", payload);
  if (string_equals(tag, "UInt"))
    return torch_number_at(target, "uint64", payload);
  if (string_equals(tag, "Double"))
    return torch_number_at(target, "float64", payload);
  if (string_equals(tag, "Bool"))
    return torch_number_at(target, "bool", payload);
  if (string_equals(tag, "Tensor"))
    return torch_item_handle(target, untyped(target, payload));
  if (string_equals(tag, "GenericList"))
    return read_list(target, object);
  if (string_equals(tag, "Tuple"))
    return read_tuple(target, object);
  if (string_equals(tag, "Device"))
    return item_from_text(torch_device_name(target, payload));
  if (string_equals(tag, "ComplexDouble")) {
    rtti_require(target, object, "c10::ivalue::ComplexHolder");
    return torch_number_at(target, "complex128", torch_address(target, object, F_COMPLEX_VALUE));
  }
  if (string_equals(tag, "String")) {
    rtti_require(target, object, "c10::ivalue::ConstantString");
    const char *string =
        memory_string(target, torch_read(target, object, F_STRING_CHARACTERS), STRING_LIMIT);
    return item_from_text(arena_format(&target->arena, "'%s'", string));
  }
  return item_from_text(arena_format(&target->arena, "<%s>", tag));
}

/* How to step through a container, from its first template argument. */
static struct sequence elements_of(struct target *target, const struct type *container) {
  const char *element = type_template_argument(target, container, 0);
  if (string_equals(element, "at::Tensor"))
    return (struct sequence){.step = HANDLE_SIZE, .read_element = torch_item_handle};
  if (string_equals(element, "c10::IValue"))
    return (struct sequence){.step = torch_size_of(target, T_IVALUE),
                             .read_element = torch_item_ivalue};
  if (string_equals(element, "c10::SymInt"))
    return (struct sequence){.step = sizeof(int64_t), .read_element = torch_item_sym_int};
  if (string_equals(element, "long") || string_equals(element, "long int"))
    return (struct sequence){.step = sizeof(int64_t), .read_element = torch_item_int64};
  return (struct sequence){.step = torch_size_of(target, T_OPTIONAL),
                           .read_element = torch_item_optional};
}

struct item torch_item_array_ref(struct target *target, struct value value) {
  struct sequence sequence = elements_of(target, value.type);
  sequence.first = torch_value_read(target, value, F_ARRAY_REF_DATA);
  sequence.count = torch_value_read(target, value, F_ARRAY_REF_LENGTH);
  return item_from_sequence(target, sequence);
}

struct item torch_item_small_vector(struct target *target, struct value value) {
  struct sequence sequence = elements_of(target, value.type);
  sequence.first = torch_value_read(target, value, F_SMALL_VECTOR_DATA);
  sequence.count = torch_value_read(target, value, F_SMALL_VECTOR_LENGTH);
  if (sequence.count > torch_value_read(target, value, F_SMALL_VECTOR_CAPACITY))
    torch_invalid(target, "its length, %" PRIu64 ", is over its capacity", sequence.count);
  return item_from_sequence(target, sequence);
}

struct item torch_item_vector(struct target *target, struct value value) {
  struct sequence elements = elements_of(target, value.type);
  struct sequence sequence = torch_vector(target, value.address, elements.step);
  sequence.read_element = elements.read_element;
  return item_from_sequence(target, sequence);
}
