#include "command/kernel_parameters.h"

#include "base/numbers.h"
#include "base/text.h"
#include "program/signature.h"
#include "search/names.h"
#include "search/rows.h"

#include <stdlib.h>
#include <string.h>

/* Null unless it is a number's type, as the demangler spells those. */
static const struct dtype *dtype_of_type(const char *type) {
  static const struct {
    const char *type, *dtype;
  } TYPES[] = {
      {"bool", "bool"},
      {"signed char", "int8"},
      {"unsigned char", "uint8"},
      {"short", "int16"},
      {"unsigned short", "uint16"},
      {"int", "int32"},
      {"unsigned int", "uint32"},
      {"long", "int64"},
      {"unsigned long", "uint64"},
      {"long long", "int64"},
      {"unsigned long long", "uint64"},
      {"float", "float32"},
      {"double", "float64"},
  };
  for (size_t i = 0; i < COUNT_OF(TYPES); i++)
    if (string_equals(type, TYPES[i].type))
      return dtype_named(TYPES[i].dtype);
  return NULL;
}

static bool is_pointer_type(const char *type) {
  return type && (string_ends_with(type, "*") || string_ends_with(type, "&") ||
                  string_ends_with(type, "* restrict"));
}

static bool is_first_element(const struct owner *owner) {
  for (int d = 0; d < owner->rank; d++)
    if (owner->index[d] != 0)
      return false;
  return owner->relation == RELATION_ELEMENT;
}

/* A kernel is given a tensor's data_ptr(), so a view that starts there is likelier than its base.
 */
static int by_likelihood(const void *left, const void *right, void *names) {
  const struct owner *a = left;
  const struct owner *b = right;
  if (a->relation != b->relation)
    return COMPARE(a->relation, b->relation);
  if (is_first_element(a) != is_first_element(b))
    return is_first_element(a) ? -1 : 1;
  bool a_has_name = names_label(names, a->entry->address).name != NULL;
  bool b_has_name = names_label(names, b->entry->address).name != NULL;
  if (a_has_name != b_has_name)
    return a_has_name ? -1 : 1;
  return census_compare_claims(a->entry, b->entry);
}

/* One parameter, as it is being described. */
struct describing {
  const struct parameter_matching *matching;
  const char *type; /* null if it is not known */
  struct result *pointers;
  size_t matched;
};

/* Nothing says where a struct has its pointers, so a word is taken for one if it leads anywhere. */
static void describe_word(struct describing *describing, uint32_t offset, uint64_t word) {
  const struct parameter_matching *matching = describing->matching;
  struct owners owners = {.are_only_near = true};
  if (matching->census && word != 0)
    owners = owners_find(matching->census, word);
  bool is_on_gpu = word != 0 && gpu_holds(matching->program, word);
  if (owners.are_only_near && !is_on_gpu && !is_pointer_type(describing->type))
    return;
  struct result *pointer = result_add_record(describing->pointers, NULL);
  result_add_unsigned(pointer, "offset", offset);
  result_add_address(pointer, "pointer", word);
  if (gpu_has_memory(matching->program))
    result_add_flag(pointer, "on_gpu", is_on_gpu);
  else
    result_add_null(pointer, "on_gpu");
  if (!owners.are_only_near) {
    qsort_r(owners.items, owners.count, sizeof *owners.items, by_likelihood,
            matching->census->names);
    describing->matched++;
  }
  rows_describe_owners(pointer, matching->census, &owners, matching->tensor_limit);
}

static void describe_value(struct result *record, const char *type, const char *bytes,
                           uint32_t size) {
  const struct dtype *dtype = dtype_of_type(type);
  uint64_t bits = 0;
  if (dtype && (uint32_t)dtype->size == size)
    result_add_number(record, "value", dtype->kind, dtype_decode(dtype, bytes));
  else
    result_add_null(record, "value");
  if (size > sizeof bits) {
    result_add_null(record, "bits");
    return;
  }
  memcpy(&bits, bytes, size);
  result_add_address(record, "bits", bits);
}

/* Returns how many of its pointers were matched with a tensor. */
static size_t describe_parameter(struct result *record, const struct kernel *kernel,
                                 struct kernel_parameter parameter, struct describing describing) {
  struct request *request = describing.matching->program->request;
  bool is_missing = (size_t)parameter.offset + parameter.size > kernel->parameter_bytes;
  result_add_unsigned(record, "size", parameter.size);
  result_add_text(record, "type", describing.type);
  result_add_flag(record, "missing", is_missing);
  if (is_missing) {
    result_add_list(record, "pointers");
    return 0;
  }
  const char *bytes = kernel->parameters + parameter.offset;
  describe_value(record, describing.type, bytes, parameter.size);
  describing.pointers = result_add_list(record, "pointers");
  uint64_t word;
  uint32_t first_aligned = (uint32_t)padding_to_multiple(parameter.offset, sizeof word);
  for (uint32_t at = first_aligned; at + sizeof word <= parameter.size; at += sizeof word) {
    if (!request_keep_going(request, "matching pointers", 0))
      break;
    memcpy(&word, bytes + at, sizeof word);
    describe_word(&describing, at, word);
  }
  return describing.matched;
}

size_t kernel_parameters_describe(struct result *list, const struct kernel *kernel,
                                  const struct parameter_matching *matching) {
  enum { BYTES_LIMIT = 32 << 10 }; /* CUDA's own, on all of a kernel's parameters */
  if (!kernel->code.kernel) {
    /* Only the cubin says where one ends and the next begins. */
    struct result *record = result_add_record(list, NULL);
    struct kernel_parameter all = {.size = (uint32_t)MIN(kernel->parameter_bytes, BYTES_LIMIT)};
    result_add_null(record, "position");
    return describe_parameter(record, kernel, all, (struct describing){.matching = matching});
  }
  const struct kernel_parameter *parameters = kernel->code.parameters.items;
  struct array types =
      signature_types(list->arena, signature_demangle(list->arena, kernel->code.kernel));
  size_t matched = 0;
  size_t bytes = 0;
  for (size_t i = 0; i < kernel->code.parameters.count && bytes <= BYTES_LIMIT; i++) {
    struct describing describing = {.matching = matching};
    if (types.count == kernel->code.parameters.count)
      describing.type = ((const char *const *)types.items)[i];
    struct result *record = result_add_record(list, NULL);
    result_add_unsigned(record, "position", parameters[i].position);
    matched += describe_parameter(record, kernel, parameters[i], describing);
    bytes += MAX(parameters[i].size, 1); /* a damaged cubin may list any number of empty ones */
  }
  return matched;
}
