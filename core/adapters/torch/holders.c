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
  return (struct value){type_from_handle(target, 0), address};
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
  return impl && torch_is_undefined(target, impl) ? item_from_text("None")
                                                  : torch_item_handle(target, value);
}

/* Borrowed or owned, it holds an at::Tensor in the same place. */
struct item torch_item_maybe_owned(struct target *target, struct value value) {
  return torch_item_handle(
      target, untyped(target, torch_value_address(target, value, F_MAYBE_OWNED_TENSOR)));
}

static struct item ivalues_in(struct target *target, struct sequence sequence, bool is_tuple) {
  sequence.read_element = torch_item_ivalue;
  sequence.is_tuple = is_tuple;
  return item_from_sequence(target, sequence);
}

static struct item read_list(struct target *target, uint64_t list) {
  rtti_require(target, list, "c10::detail::ListImpl");
  return ivalues_in(target,
                    torch_vector(target, torch_address(target, list, F_LIST_ITEMS),
                                 torch_size_of(target, T_IVALUE)),
                    false);
}

static struct item read_tuple(struct target *target, uint64_t tuple) {
  rtti_require(target, tuple, "c10::ivalue::Tuple");
  struct sequence items = {torch_address(target, tuple, F_TUPLE_INLINE_ITEMS),
                           torch_size_of(target, T_IVALUE),
                           .count = torch_read(target, tuple, F_TUPLE_INLINE_COUNT)};
  if (items.count == 0)
    items = torch_vector(target, torch_address(target, tuple, F_TUPLE_ITEMS), items.step);
  return ivalues_in(target, items, true);
}

struct item torch_item_list(struct target *target, struct value value) {
  return read_list(target, memory_word(target, value.address));
}

struct item torch_item_ivalue(struct target *target, struct value value) {
  const char *tag =
      torch_enum_name(target, T_IVALUE_TAG, torch_value_read(target, value, F_IVALUE_KIND));
  uint64_t payload = torch_value_address(target, value, F_IVALUE_PAYLOAD),
           object = memory_word(target, payload);
  const char *dtype = string_equals(tag, "Int")      ? "int64"
                      : string_equals(tag, "UInt")   ? "uint64"
                      : string_equals(tag, "Double") ? "float64"
                      : string_equals(tag, "Bool")   ? "bool"
                                                     : NULL;
  if (dtype)
    return torch_number_at(target, dtype, payload);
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
    return item_from_text(arena_format(
        &target->arena, "'%s'",
        memory_string(target, torch_read(target, object, F_STRING_CHARACTERS), STRING_LIMIT)));
  }
  return item_from_text(string_equals(tag, "None") ? tag
                                                   : arena_format(&target->arena, "<%s>", tag));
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
