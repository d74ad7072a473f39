#include "adapters/torch/typed_values.h"

#include "adapters/torch/devices.h"
#include "adapters/torch/interned.h"
#include "adapters/torch/ivalues.h"
#include "adapters/torch/names.h"
#include "adapters/torch/small.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 8, TWO_WORDS = 16, LIST_LIMIT = 1 << 16, STRING_LIMIT = 256 };

/* A type, with what it takes to step over one and to read one. */
struct shape {
  struct given (*read)(struct program *program, const struct shape *shape, struct value value);
  uint64_t size, alignment;
  bool is_by_address;   /* it has a destructor or a copy constructor, or is a reference */
  unsigned float_words; /* as in struct passed_type */
  const struct shape *inner;
  const struct plain_type *plain; /* null unless it is one of PLAIN_TYPES */
  uint64_t inner_at, flag_at;     /* in an optional */
};

static struct value beside(struct value value, uint64_t offset) {
  return value_beside(value, value.type, offset);
}

static struct given from_item(struct program *program, struct item item) {
  return given_from_item(program->request, &torch_family, item);
}

static struct given tensor_of(struct program *program, uint64_t impl) {
  return torch_is_undefined(program, impl) ? given_plain("None")
                                           : given_tensor(&torch_family, impl);
}

struct given typed_value_of_handle(struct program *program, uint64_t handle) {
  return tensor_of(program, memory_word(program, handle));
}

/* ---- Plain types */

static struct given read_tensor(struct program *program, const struct shape *shape,
                                struct value value) {
  (void)shape;
  return tensor_of(program, value_word(program, value));
}

static struct given read_number(struct program *program, const struct shape *shape,
                                struct value value) {
  const char *integer = shape->size == 1 ? "int8" : "int64";
  return from_item(program,
                   torch_number_at(program, shape->float_words ? "float64" : integer, value));
}

static struct item read_enum(struct program *program, struct value value, enum torch_type type) {
  const char *name = torch_enum_name(program, type, value_unsigned(program, value, 1));
  return item_from_text(
      arena_format(program->request->arena, "torch.%s", torch_snake_case(program, name)));
}

static struct item read_layout(struct program *program, struct value value) {
  return read_enum(program, value, T_LAYOUT);
}

static struct item read_memory_format(struct program *program, struct value value) {
  return read_enum(program, value, T_MEMORY_FORMAT);
}

static struct item read_string(struct program *program, struct value value) {
  struct arena *arena = program->request->arena;
  uint64_t first = value_word(program, value);
  uint64_t second = value_word(program, beside(value, WORD));
  /* The standard's view has its length first, and c10's own has it last. */
  uint64_t length = MIN(first, second);
  uint64_t characters = length ? MAX(first, second) : 0;
  char bytes[STRING_LIMIT];
  if (length)
    memory_read_constant(program, characters, bytes, MIN(length, sizeof bytes));
  struct text text = text_create(arena);
  text_add(&text, "'");
  text_add_printable(&text, bytes, MIN(length, sizeof bytes));
  text_add(&text, length > sizeof bytes ? "..." : "'");
  return item_from_text(text.data);
}

static struct item read_dimension_name(struct program *program, struct value value) {
  uint64_t symbol = torch_value_read(program, value, F_DIMNAME_SYMBOL);
  const char *name = torch_symbol_name(program, symbol, F_SYMBOL_UNQUALIFIED);
  return item_from_text(name ? arena_format(program->request->arena, "'%s'", name) : "<a name>");
}

/* Each entry has a reader, or else a text that stands for any value. */
static const struct plain_type {
  const char *name;
  uint64_t size, alignment;
  bool is_by_address;
  item_reader *read;
  const char *text;
} PLAIN_TYPES[] = {
    {"c10::ScalarType", 1, 1, .read = torch_item_scalar_type},
    {"c10::Layout", 1, 1, .read = read_layout},
    {"c10::MemoryFormat", 1, 1, .read = read_memory_format},
    {"c10::Device", 2, 1, .read = torch_item_device},
    {"at::Dimname", WORD, 4, .read = read_dimension_name},
    {"c10::basic_string_view<char>", TWO_WORDS, WORD, .read = read_string},
    {"std::basic_string_view<char, std::char_traits<char> >", TWO_WORDS, WORD, .read = read_string},
    {"c10::SymInt", WORD, WORD, true, .read = torch_item_sym_int},
    {"c10::List<c10::optional<at::Tensor> >", WORD, WORD, true, .read = torch_item_list},
    {"c10::List<std::optional<at::Tensor> >", WORD, WORD, true, .read = torch_item_list},
    {"c10::Stream", TWO_WORDS, WORD, .text = "<a stream>"},
    {"c10::Storage", WORD, WORD, true, .text = "<a storage>"},
    {"at::Generator", WORD, WORD, true, .text = "<a generator>"},
};

static struct given read_plain(struct program *program, const struct shape *shape,
                               struct value value) {
  const struct plain_type *type = shape->plain;
  return type->read ? from_item(program, type->read(program, value)) : given_plain(type->text);
}

static struct given read_scalar(struct program *program, const struct shape *shape,
                                struct value value) {
  (void)shape;
  return from_item(program, torch_item_scalar(program, value));
}

/* ---- Types that hold others */

static struct given read_each(struct program *program, const struct shape *inner,
                              struct value first, uint64_t count) {
  if (count > LIST_LIMIT) {
    torch_invalid(program, "a length of %" PRIu64, count);
    return given_list(NULL, 0);
  }
  struct given *items = ARENA_NEW(program->request->arena, struct given, count);
  for (uint64_t i = 0; i < count; i++)
    items[i] = inner->read(program, inner, beside(first, i * inner->size));
  return given_list(items, count);
}

static struct given read_reference(struct program *program, const struct shape *shape,
                                   struct value value) {
  struct value referent = value_untyped(program, value_word(program, value));
  return shape->inner->read(program, shape->inner, referent);
}

static struct given read_flag(struct program *program, const struct shape *shape,
                              struct value value) {
  (void)shape;
  return from_item(program, torch_number_at(program, "bool", value));
}

static const struct shape BOOL = {read_flag, .size = 1, .alignment = 1};
static const struct shape TENSOR = {read_tensor, WORD, WORD, .is_by_address = true};
static const struct shape TENSOR_REFERENCE = {read_reference, WORD, WORD, .inner = &TENSOR};

static struct given read_vector(struct program *program, const struct shape *inner,
                                uint64_t vector) {
  struct sequence items = torch_vector(program, vector, inner->size);
  return read_each(program, inner, value_untyped(program, items.first), items.count);
}

struct given typed_value_of_handles(struct program *program, uint64_t vector) {
  return read_vector(program, &TENSOR, vector);
}

/* A constant list, such as a default argument, may be in a page that only the library's file has.
 */
static struct value copy_of_elements(struct program *program, uint64_t data, uint64_t size) {
  char *bytes = arena_alloc(program->request->arena, size, 1);
  if (size > 0)
    memory_read_constant(program, data, bytes, size);
  return value_from_bytes(program, value_untyped(program, 0).type, bytes, size);
}

static struct given read_elements(struct program *program, const struct shape *inner,
                                  struct value value) {
  uint64_t data = torch_value_read(program, value, F_ARRAY_REF_DATA);
  uint64_t count = torch_value_read(program, value, F_ARRAY_REF_LENGTH);
  if (!data && count == 1) /* which is how c10::optional leaves one empty */
    return given_plain("None");
  uint64_t size = count <= LIST_LIMIT ? count * inner->size : 0;
  return read_each(program, inner, copy_of_elements(program, data, size), count);
}

static struct given read_array_ref(struct program *program, const struct shape *shape,
                                   struct value value) {
  return read_elements(program, shape->inner, value);
}

static struct given read_array(struct program *program, const struct shape *shape,
                               struct value value) {
  return read_each(program, shape->inner, value, shape->size / shape->inner->size);
}

static struct given read_list_ref(struct program *program, const struct shape *shape,
                                  struct value value) {
  const char *kind =
      torch_enum_name(program, T_LIST_REF_TAG, torch_value_read(program, value, F_LIST_REF_KIND));
  struct value payload = torch_value_member(program, value, F_LIST_REF_PAYLOAD);
  if (string_equals(kind, "Unboxed"))
    return read_elements(program, shape->inner, payload);
  uint64_t list = value_word(program, payload);
  if (string_equals(kind, "Boxed"))
    return from_item(program, torch_item_list(program, value_untyped(program, list)));
  if (string_equals(kind, "Materialized"))
    return read_vector(program, &TENSOR_REFERENCE, list);
  return given_plain("None");
}

static struct given read_optional(struct program *program, const struct shape *shape,
                                  struct value value) {
  uint64_t is_set = value_unsigned(program, beside(value, shape->flag_at), 1);
  if (is_set > 1)
    torch_invalid(program, "an optional that is neither set nor empty");
  if (is_set != 1)
    return given_plain("None");
  return shape->inner->read(program, shape->inner, beside(value, shape->inner_at));
}

/* ---- From a type's name */

static const struct shape *keep(struct program *program, struct shape shape) {
  struct shape *kept = ARENA_NEW(program->request->arena, struct shape, 1);
  *kept = shape;
  return kept;
}

static const struct shape *array_ref_of(struct program *program, const struct shape *inner) {
  return keep(program, (struct shape){read_array_ref, torch_size_of(program, T_ARRAY_REF), WORD,
                                      .inner = inner});
}

/* c10's own optional, up to 2.1, has its flag first, and needs none for an ArrayRef. Its value
 * shares a union with a byte, so it never goes in a floating-point register. */
static const struct shape *old_optional_of(struct program *program, const struct shape *inner) {
  if (inner->read == read_array_ref)
    return inner;
  bool is_string = inner->plain && inner->plain->read == read_string;
  return keep(program, (struct shape){.read = read_optional,
                                      .size = inner->size + inner->alignment,
                                      .alignment = inner->alignment,
                                      .is_by_address = inner->is_by_address || is_string,
                                      .inner = inner,
                                      .inner_at = inner->alignment});
}

static const struct shape *optional_of(struct program *program, const struct shape *inner) {
  if (torch_field(program, F_OPTIONAL_ENGAGED).bit_offset == 0)
    return old_optional_of(program, inner);
  return keep(program, (struct shape){.read = read_optional,
                                      .size = inner->size + inner->alignment,
                                      .alignment = inner->alignment,
                                      .is_by_address = inner->is_by_address,
                                      .float_words = inner->float_words,
                                      .inner = inner,
                                      .flag_at = inner->size});
}

static const struct shape *shape_of_plain(struct program *program, const char *name) {
  if (string_equals(name, "at::Tensor"))
    return &TENSOR;
  if (string_equals(name, "bool"))
    return &BOOL;
  if (string_equals(name, "long"))
    return keep(program, (struct shape){read_number, .size = WORD, .alignment = WORD});
  if (string_equals(name, "signed char"))
    return keep(program, (struct shape){read_number, .size = 1, .alignment = 1});
  if (string_equals(name, "double"))
    return keep(program, (struct shape){read_number, WORD, WORD, .float_words = 1});
  if (string_equals(name, "c10::Scalar"))
    return keep(program,
                (struct shape){read_scalar, torch_size_of(program, T_SCALAR),
                               torch_address(program, 0, F_SCALAR_VALUE), .is_by_address = true});
  for (const struct plain_type *type = PLAIN_TYPES; type < PLAIN_TYPES + COUNT_OF(PLAIN_TYPES);
       type++) {
    if (string_equals(name, type->name))
      return keep(program, (struct shape){read_plain, type->size, type->alignment,
                                          .is_by_address = type->is_by_address, .plain = type});
  }
  return NULL;
}

/* Null if the type is not known. */
static const struct shape *shape_of(struct program *program, const char *name) {
  struct arena *arena = program->request->arena;
  const struct shape *plain = shape_of_plain(program, name);
  const char *opening = strchr(name, '<');
  if (plain || !opening || !string_ends_with(name, ">"))
    return plain;
  const char *outer = arena_copy(arena, name, (size_t)(opening - name));
  const char *argument = string_trim(arena, opening + 1, strlen(opening) - strlen("<>"));
  if (string_equals(outer, "std::array") && string_starts_with(argument, "bool, ")) {
    uint64_t count = strtoul(argument + strlen("bool, "), NULL, 10);
    return keep(program, (struct shape){read_array, count, 1, .inner = &BOOL});
  }
  const struct shape *inner = shape_of(program, argument);
  if (!inner)
    return NULL;
  if (string_equals(outer, "std::optional") || string_equals(outer, "c10::optional"))
    return optional_of(program, inner);
  if (string_equals(outer, "c10::ArrayRef"))
    return array_ref_of(program, inner);
  if (string_equals(outer, "c10::OptionalArrayRef"))
    return optional_of(program, array_ref_of(program, inner));
  if (string_equals(outer, "c10::IListRef") && inner == &TENSOR)
    return keep(program, (struct shape){read_list_ref, torch_size_of(program, T_LIST_REF), WORD,
                                        .inner = inner});
  return NULL;
}

static const char *without_ending(struct arena *arena, const char *text, const char *ending) {
  size_t cut = string_ends_with(text, ending) ? strlen(ending) : 0;
  return arena_copy(arena, text, strlen(text) - cut);
}

bool typed_value_take(struct entry *entry, const char *type, struct given *given) {
  struct program *program = entry->program;
  struct arena *arena = program->request->arena;
  bool is_reference = string_ends_with(type, "&");
  const struct shape *shape =
      shape_of(program, without_ending(arena, without_ending(arena, type, "&"), " const"));
  bool is_by_address = is_reference || (shape && shape->is_by_address);
  struct passed_type passed = {.words = 1};
  if (shape && !is_by_address)
    passed = (struct passed_type){(int)((shape->size + WORD - 1) / WORD), shape->float_words};
  *given = given_unknown(arena_format(arena, "<the type %s is not known>", type));
  if ((!shape && !is_reference) || passed.words > PASSED_WORD_LIMIT)
    return false;

  uint64_t words[PASSED_WORD_LIMIT] = {0};
  if (!entry_take(entry, passed, words)) {
    *given = given_unknown("<its register was not saved>");
  } else if (shape) {
    struct value value = value_untyped(program, words[0]);
    if (!is_by_address)
      value = value_from_bytes(program, value.type, words, sizeof words);
    *given = given_absorb_error(program->request, shape->read(program, shape, value));
  }
  return true;
}
