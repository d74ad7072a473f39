#include "adapters/torch/modules.h"

#include "adapters/torch/fields.h"
#include "adapters/torch/holders.h"
#include "adapters/torch/string_keys.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"

enum { WORD = 8, ITEM_LIMIT = 1 << 20 };

static const char MODULE_CLASS[] = "torch::nn::Module";

/* ---- OrderedDict */

static struct sequence items_of(struct program *program, uint64_t dict, enum torch_type item) {
  struct sequence items = torch_vector(program, torch_address(program, dict, F_ORDERED_ITEMS),
                                       torch_size_of(program, item));
  if (torch_read(program, dict, F_ORDERED_LOAD_FACTOR) != TORCH_USUAL_LOAD_FACTOR ||
      torch_read(program, dict, F_ORDERED_COUNT) != items.count || items.count > ITEM_LIMIT)
    torch_invalid(program, "the OrderedDict at 0x%" PRIx64 " is damaged, or is being changed",
                  dict);
  return items;
}

/* The dict has modules if `role` is KEYED_SUBMODULE, and otherwise tensors. */
static void add_entries(struct program *program, uint64_t dict, enum keyed_role role,
                        struct array *entries) {
  bool has_modules = role == KEYED_SUBMODULE;
  struct sequence items = items_of(program, dict, has_modules ? T_NAMED_MODULE : T_NAMED_TENSOR);
  for (uint64_t i = 0; i < items.count && request_ok(program->request); i++) {
    uint64_t item = items.first + i * items.step;
    struct keyed_entry entry = torch_string_key(program, torch_address(program, item, F_NAMED_KEY));
    entry.role = role;
    entry.read = has_modules ? torch_item_module_holder : torch_item_optional_ref;
    entry.address = torch_address(program, item, F_NAMED_VALUE);
    array_append(entries, &entry, 1);
  }
}

enum brackets { BY_KEY_ONLY, BY_KEY_OR_POSITION };

static struct item dict_of(struct program *program, struct array entries, enum brackets brackets) {
  return item_from_keyed((struct keyed){.program = program,
                                        .kind = KEYED_DICT,
                                        .has_positions = brackets == BY_KEY_OR_POSITION,
                                        .entries = entries.items,
                                        .count = entries.count});
}

static struct item read_ordered_dict(struct program *program, uint64_t dict, enum keyed_role role,
                                     enum brackets brackets) {
  struct array entries = array_create(program->request->arena, sizeof(struct keyed_entry));
  add_entries(program, dict, role, &entries);
  return dict_of(program, entries, brackets);
}

struct item torch_item_named_tensors(struct program *program, struct value value) {
  uint64_t dict = value_require_address(program, value);
  return read_ordered_dict(program, dict, KEYED_PLAIN, BY_KEY_OR_POSITION);
}

struct item torch_item_named_modules(struct program *program, struct value value) {
  uint64_t dict = value_require_address(program, value);
  return read_ordered_dict(program, dict, KEYED_SUBMODULE, BY_KEY_OR_POSITION);
}

/* ---- What a container's brackets choose among */

static struct item read_module_vector(struct program *program, uint64_t vector, uint64_t step,
                                      item_reader *read) {
  struct arena *arena = program->request->arena;
  struct array entries = array_create(arena, sizeof(struct keyed_entry));
  struct sequence modules = torch_vector(program, vector, step);
  if (modules.count > ITEM_LIMIT)
    torch_invalid(program, "the list of modules at 0x%" PRIx64 " is damaged", vector);
  for (uint64_t i = 0; i < modules.count && request_ok(program->request); i++) {
    struct keyed_entry entry = {.key_kind = KEY_INTEGER,
                                .key = arena_format(arena, "%" PRIu64, i),
                                .read = read,
                                .address = modules.first + i * modules.step};
    array_append(&entries, &entry, 1);
  }
  return dict_of(program, entries, BY_KEY_OR_POSITION);
}

/* Returns 0 if the module has no such base. */
static uint64_t find_base(const struct keyed *module, const char *base) {
  struct attempt attempt = attempt_begin(module->program->request);
  uint64_t part = rtti_require_base(module->program, module->object, base);
  return attempt_end(attempt, ERROR_INVALID) ? part : 0;
}

/* A container keeps its modules apart from the registered ones. `replace_module` and
 * `register_module` change only the latter, and `ModuleList::insert` misnumbers them. */
static const struct keyed *read_elements(const struct keyed *module) {
  enum { SHARED_POINTER_BYTES = 2 * WORD };
  struct program *program = module->program;
  uint64_t sequential = find_base(module, "torch::nn::SequentialImpl");
  if (sequential) {
    uint64_t vector = torch_address(program, sequential, F_SEQUENTIAL_MODULES);
    uint64_t step = torch_size_of(program, T_ANY_MODULE);
    return read_module_vector(program, vector, step, torch_item_any_module).keyed;
  }
  uint64_t list = find_base(module, "torch::nn::ModuleListImpl");
  if (list) {
    uint64_t vector = torch_address(program, list, F_MODULE_LIST_MODULES);
    return read_module_vector(program, vector, SHARED_POINTER_BYTES, torch_item_module_holder)
        .keyed;
  }
  uint64_t dict = find_base(module, "torch::nn::ModuleDictImpl");
  if (dict) {
    uint64_t modules = torch_address(program, dict, F_MODULE_DICT_MODULES);
    return read_ordered_dict(program, modules, KEYED_SUBMODULE, BY_KEY_ONLY).keyed;
  }
  if (find_base(module, "torch::nn::ParameterListImpl")) {
    uint64_t parameters = torch_address(program, module->object, F_MODULE_PARAMETERS);
    return read_ordered_dict(program, parameters, KEYED_PARAMETER, BY_KEY_OR_POSITION).keyed;
  }
  return NULL;
}

/* ---- Module */

/* No table has the size of each class. std::make_shared puts its counts before the object. */
static uint64_t end_of_whole(struct program *program, uint64_t whole, uint64_t module) {
  enum { COUNTS_BYTES = 16, MOST_OWN_BYTES = 512 };
  uint64_t least = module + torch_size_of(program, T_MODULE);
  for (uint64_t before = 0; before <= COUNTS_BYTES; before += COUNTS_BYTES) {
    uint64_t end = whole - before + memory_block_size(program, whole - before);
    if (end >= least)
      return end;
  }
  return least + MOST_OWN_BYTES;
}

/* The list of its parameters often lies just after it, and is none of its members. */
static bool is_entry_of(const struct keyed *module, uint64_t address) {
  for (size_t i = 0; i < module->count; i++)
    if (module->entries[i].address == address)
      return true;
  return false;
}

static bool has_member_holding(const struct keyed *module, uint64_t tensor) {
  enum { OBJECT_LIMIT = 1 << 16 };
  struct program *program = module->program;
  uint64_t whole = rtti_whole_object(program, module->object);
  uint64_t size = MIN(end_of_whole(program, whole, module->object) - whole, OBJECT_LIMIT);
  for (uint64_t at = 0; at < size; at += WORD)
    if (memory_word_or_zero(program, whole + at) == tensor && !is_entry_of(module, whole + at))
      return true;
  return false;
}

struct item torch_item_module(struct program *program, struct value value) {
  uint64_t object = value_require_address(program, value);
  uint64_t module = rtti_require_base(program, object, MODULE_CLASS);
  const struct class_info *info = rtti_class_of(program, object);
  struct array entries = array_create(program->request->arena, sizeof(struct keyed_entry));
  add_entries(program, torch_address(program, module, F_MODULE_PARAMETERS), KEYED_PARAMETER,
              &entries);
  add_entries(program, torch_address(program, module, F_MODULE_BUFFERS), KEYED_BUFFER, &entries);
  add_entries(program, torch_address(program, module, F_MODULE_CHILDREN), KEYED_SUBMODULE,
              &entries);
  return item_from_keyed((struct keyed){.program = program,
                                        .kind = KEYED_MODULE,
                                        .class_name = class_name(info),
                                        .object = module,
                                        .entries = entries.items,
                                        .count = entries.count,
                                        .read_elements = read_elements,
                                        .has_member_holding = has_member_holding});
}

/* A holder is a std::shared_ptr, which starts with its pointer. */
struct item torch_item_module_holder(struct program *program, struct value value) {
  uint64_t module = value_word(program, value);
  if (!module)
    return item_from_text("<null>");
  return torch_item_module(program, value_untyped(program, module));
}

struct item torch_item_any_module(struct program *program, struct value value) {
  uint64_t holder = value_word(program, torch_value_member(program, value, F_ANY_MODULE_HOLDER));
  if (!holder)
    return item_from_text("<null>");
  uint64_t pointer = torch_address(program, holder, F_ANY_HOLDER_MODULE);
  return torch_item_module_holder(program, value_untyped(program, pointer));
}
