#include "adapters/torch/dispatcher.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "program/modules.h"
#include "program/symbols.h"

#include <string.h>

enum { NAME_LIMIT = 256, OPERATOR_LIMIT = 1 << 20, PARAMETER_LIMIT = 1024 };

static uint64_t item_offset(struct program *program) {
  return torch_address(program, 0, F_OPERATOR_LINK_ITEM);
}

static bool is_linked(struct program *program, uint64_t link) {
  uint64_t next = torch_read(program, link, F_OPERATOR_LINK_NEXT);
  return next != link && torch_read(program, next, F_OPERATOR_LINK_PREVIOUS) == link;
}

static const char *string_in(struct program *program, uint64_t object, enum torch_field field) {
  return memory_string(program, torch_read(program, object, field), NAME_LIMIT);
}

static bool is_definition(struct program *program, uint64_t address) {
  return is_linked(program, address - item_offset(program)) &&
         strstr(string_in(program, address, F_OPERATOR_NAME), "::");
}

bool dispatcher_has(struct program *program, uint64_t address) {
  struct attempt attempt = attempt_begin(program->request);
  bool has = address % sizeof address == 0 && is_definition(program, address) &&
             torch_read(program, address, F_OPERATOR_HAS_SCHEMA) == 1;
  return attempt_end(attempt, ERRORS_OF_A_WILD_POINTER | ERROR_NOT_IN_CORE) && has;
}

/* The dispatcher is a static variable of this function, and stripping leaves it unnamed. */
static uint64_t find_list_head(struct program *program) {
  enum { CODE_LIMIT = 256, CANDIDATE_LIMIT = 16 };
  struct module *library = modules_find(program, "libtorch_cpu");
  if (!library)
    return 0;
  struct machine_code code =
      symbols_function_code(program, library, "_ZN3c1010Dispatcher13realSingletonEv", CODE_LIMIT);
  uint64_t candidates[CANDIDATE_LIMIT];
  size_t count = program->architecture->find_data_addresses(code, candidates, CANDIDATE_LIMIT);
  for (size_t i = 0; i < count; i++) {
    struct attempt attempt = attempt_begin(program->request);
    uint64_t head = torch_address(program, candidates[i], F_DISPATCHER_OPERATORS);
    bool is_head = is_linked(program, head) &&
                   is_definition(program, memory_word(program, head) + item_offset(program));
    if (attempt_end(attempt, ERRORS_OF_A_WILD_POINTER) && is_head)
      return head;
  }
  return 0;
}

struct array dispatcher_list(struct program *program) {
  struct request *request = program->request;
  struct array definitions = array_create(request->arena, sizeof(uint64_t));
  uint64_t head = find_list_head(program);
  uint64_t link = head ? torch_read(program, head, F_OPERATOR_LINK_NEXT) : 0;
  while (link != head && request_ok(request)) {
    uint64_t definition = link + item_offset(program);
    array_append(&definitions, &definition, 1);
    if (definitions.count > OPERATOR_LIMIT)
      torch_invalid(program, "the dispatcher's list of operators has no end");
    link = torch_read(program, link, F_OPERATOR_LINK_NEXT);
  }
  return definitions;
}

struct array dispatcher_list_overloads(struct program *program, const char *name) {
  struct array all = dispatcher_list(program);
  struct array overloads = array_create(program->request->arena, sizeof(uint64_t));
  const uint64_t *definitions = all.items;
  for (size_t i = 0; i < all.count; i++)
    if (string_equals(string_in(program, definitions[i], F_OPERATOR_NAME), name) &&
        dispatcher_has(program, definitions[i]))
      array_append(&overloads, &definitions[i], 1);
  return overloads;
}

bool dispatcher_has_kernel(struct program *program, uint64_t definition, uint64_t function) {
  uint64_t table = torch_address(program, definition, F_OPERATOR_KERNELS);
  uint64_t end = table + torch_field(program, F_OPERATOR_KERNELS).bit_size / 8;
  for (uint64_t kernel = table; kernel < end; kernel += torch_size_of(program, T_KERNEL))
    if (torch_read(program, kernel, F_KERNEL_BOXED) == function)
      return true;
  return false;
}

/* The table starts with the kernel for no device, which only a composite has, and then the CPU's.
 */
bool dispatcher_is_composite(struct program *program, uint64_t definition) {
  uint64_t table = torch_address(program, definition, F_OPERATOR_KERNELS);
  uint64_t for_any = torch_read(program, table, F_KERNEL_BOXED);
  return for_any &&
         for_any == torch_read(program, table + torch_size_of(program, T_KERNEL), F_KERNEL_BOXED);
}

/* ---- Schemas */

static enum schema_kind kind_of(struct program *program, uint64_t type) {
  static const char *const CLASSES[] = {
      [SCHEMA_TENSOR] = "c10::TensorType",     [SCHEMA_LIST] = "c10::ListType",
      [SCHEMA_OPTIONAL] = "c10::OptionalType", [SCHEMA_SCALAR] = "c10::NumberType",
      [SCHEMA_SYM_INT] = "c10::SymIntType",
  };
  const char *name = class_name(rtti_class_of(program, type));
  for (size_t kind = 0; kind < COUNT_OF(CLASSES); kind++)
    if (string_equals(CLASSES[kind], name))
      return (enum schema_kind)kind;
  return SCHEMA_OTHER;
}

static struct schema_parameter read_parameter(struct program *program, uint64_t argument) {
  uint64_t alias = torch_read(program, argument, F_ARGUMENT_ALIAS);
  bool has_default = torch_read(program, argument, F_ARGUMENT_HAS_DEFAULT);
  return (struct schema_parameter){
      .name = string_in(program, argument, F_ARGUMENT_NAME),
      .kind = kind_of(program, torch_read(program, argument, F_ARGUMENT_TYPE)),
      .is_keyword_only = torch_read(program, argument, F_ARGUMENT_KEYWORD_ONLY),
      .is_aliased = alias != 0,
      .is_written = alias && torch_read(program, alias, F_ALIAS_IS_WRITE),
      .default_value = has_default ? torch_address(program, argument, F_ARGUMENT_DEFAULT) : 0,
  };
}

static const struct schema_parameter *read_parameters(struct program *program, uint64_t vector,
                                                      size_t *count) {
  struct sequence arguments = torch_vector(program, vector, torch_size_of(program, T_ARGUMENT));
  if (arguments.count > PARAMETER_LIMIT)
    torch_invalid(program, "a schema with %" PRIu64 " parameters", arguments.count);
  *count = request_ok(program->request) ? arguments.count : 0;
  struct schema_parameter *parameters =
      ARENA_NEW(program->request->arena, struct schema_parameter, *count);
  for (size_t i = 0; i < *count; i++)
    parameters[i] = read_parameter(program, arguments.first + i * arguments.step);
  return parameters;
}

struct operator_schema dispatcher_read_names(struct program *program, uint64_t definition) {
  return (struct operator_schema){.name = string_in(program, definition, F_OPERATOR_NAME),
                                  .overload = string_in(program, definition, F_OPERATOR_OVERLOAD)};
}

struct operator_schema dispatcher_read_schema(struct program *program, uint64_t definition) {
  struct operator_schema schema = dispatcher_read_names(program, definition);
  uint64_t object = torch_address(program, definition, F_OPERATOR_SCHEMA);
  schema.parameters = read_parameters(program, torch_address(program, object, F_SCHEMA_ARGUMENTS),
                                      &schema.parameter_count);
  schema.results = read_parameters(program, torch_address(program, object, F_SCHEMA_RETURNS),
                                   &schema.result_count);
  return schema;
}
