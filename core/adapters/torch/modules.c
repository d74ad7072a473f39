#include "adapters/torch/modules.h"

#include "adapters/torch/fields.h"
#include "adapters/torch/holders.h"
#include "adapters/torch/ivalues.h"
#include "adapters/torch/string_keys.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"

enum { WORD = 8, ITEM_LIMIT = 1 << 20 };

static const char MODULE_CLASS[] = "torch::nn::Module";

/* The bits of 1.0f, which is the greatest load factor of a std::unordered_map unless it is set. */
static const uint64_t USUAL_LOAD_FACTOR = 0x3f800000;

/* ---- OrderedDict */

static struct sequence items_of(struct program *program, uint64_t dict, enum torch_type item) {
  struct sequence items = torch_vector(program, torch_address(program, dict, F_ORDERED_ITEMS),
                                       torch_size_of(program, item));
  if (torch_read(program, dict, F_ORDERED_LOAD_FACTOR) != USUAL_LOAD_FACTOR ||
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

static struct item read_ordered_dict(struct program *program, struct value value,
                                     enum keyed_role role) {
  struct array entries = array_create(program->request->arena, sizeof(struct keyed_entry));
  add_entries(program, value_require_address(program, value), role, &entries);
  return item_from_keyed((struct keyed){.program = program,
                                        .kind = KEYED_DICT,
                                        .has_positions = true,
                                        .role_of_positions = role,
                                        .entries = entries.items,
                                        .count = entries.count});
}

struct item torch_item_named_tensors(struct program *program, struct value value) {
  return read_ordered_dict(program, value, KEYED_PLAIN);
}

struct item torch_item_named_modules(struct program *program, struct value value) {
  return read_ordered_dict(program, value, KEYED_SUBMODULE);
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

static bool is_list_of_parameters(const struct class_info *info) {
  return class_is_a(info, "torch::nn::ParameterListImpl");
}

static bool is_list(const struct class_info *info) {
  return class_is_a(info, "torch::nn::SequentialImpl") ||
         class_is_a(info, "torch::nn::ModuleListImpl") || is_list_of_parameters(info);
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
  return item_from_keyed((struct keyed){
      .program = program,
      .kind = KEYED_MODULE,
      .class_name = class_name(info),
      .object = module,
      .has_positions = is_list(info),
      .role_of_positions = is_list_of_parameters(info) ? KEYED_PARAMETER : KEYED_SUBMODULE,
      .entries = entries.items,
      .count = entries.count,
      .has_member_holding = has_member_holding});
}

/* A holder is a std::shared_ptr, which starts with its pointer. */
struct item torch_item_module_holder(struct program *program, struct value value) {
  uint64_t module = value_word(program, value);
  if (!module)
    return item_from_text("<null>");
  return torch_item_module(program, value_untyped(program, module));
}

/* ---- Finding them in memory */

enum { DICTS_OF_A_MODULE = 3 };

struct module_filter {
  struct layout_field load_factors[DICTS_OF_A_MODULE];
  struct layout_field counts, class, slots_begin, slots_end; /* of a TorchScript object */
  uint64_t slot_size;
};

static bool may_be_front_end_module(const struct module_filter *filter,
                                    const unsigned char *object) {
  for (int i = 0; i < DICTS_OF_A_MODULE; i++)
    if (layout_field_extract(filter->load_factors[i], object) != USUAL_LOAD_FACTOR)
      return false;
  return true;
}

static bool may_be_script_module(const struct module_filter *filter, const unsigned char *object) {
  uint64_t begin = layout_field_extract(filter->slots_begin, object);
  uint64_t bytes = layout_field_extract(filter->slots_end, object) - begin;
  return torch_counts_are_live(layout_field_extract(filter->counts, object)) &&
         layout_field_extract(filter->class, object) != 0 && begin != 0 && bytes > 0 &&
         bytes % filter->slot_size == 0 && bytes / filter->slot_size <= ITEM_LIMIT;
}

static bool may_be_module(const void *filter, const unsigned char *object) {
  return may_be_front_end_module(filter, object) || may_be_script_module(filter, object);
}

/* The field `inner` of what lies at `outer`. */
static struct layout_field field_within(struct program *program, enum torch_field outer,
                                        enum torch_field inner) {
  struct layout_field field = torch_field(program, inner);
  field.bit_offset += torch_field(program, outer).bit_offset;
  return field;
}

static struct layout_field word_at(struct program *program, enum torch_field field) {
  return (struct layout_field){.bit_offset = torch_field(program, field).bit_offset,
                               .bit_size = 8 * WORD};
}

static size_t size_to_read(const struct module_filter *filter) {
  uint32_t last = MAX(MAX(filter->counts.bit_offset, filter->class.bit_offset),
                      MAX(filter->slots_begin.bit_offset, filter->slots_end.bit_offset));
  for (int i = 0; i < DICTS_OF_A_MODULE; i++)
    last = MAX(last, filter->load_factors[i].bit_offset);
  return last / 8 + WORD;
}

bool torch_recognise_modules(struct program *program, struct object_filter *filter) {
  struct attempt attempt = attempt_begin(program->request);
  struct module_filter *fields = ARENA_NEW(program->request->arena, struct module_filter, 1);
  *fields = (struct module_filter){
      .load_factors = {field_within(program, F_MODULE_PARAMETERS, F_ORDERED_LOAD_FACTOR),
                       field_within(program, F_MODULE_BUFFERS, F_ORDERED_LOAD_FACTOR),
                       field_within(program, F_MODULE_CHILDREN, F_ORDERED_LOAD_FACTOR)},
      .counts = torch_field(program, F_REFCOUNT),
      .class = word_at(program, F_OBJECT_CLASS),
      .slots_begin = field_within(program, F_OBJECT_SLOTS, F_VECTOR_BEGIN),
      .slots_end = field_within(program, F_OBJECT_SLOTS, F_VECTOR_END),
      .slot_size = torch_size_of(program, T_IVALUE)};
  *filter = (struct object_filter){.object_size = size_to_read(fields),
                                   .is_plausible = may_be_module,
                                   .context = fields,
                                   .may_be_at_any_word = true};
  return attempt_end(attempt, ERROR_UNKNOWN_LAYOUT);
}

const struct keyed *torch_module_at(struct program *program, uint64_t address) {
  struct attempt attempt = attempt_begin(program->request);
  struct item item = class_is_a(rtti_class_of(program, address), "c10::ivalue::Object")
                         ? torch_read_object(program, address)
                         : torch_item_module(program, value_untyped(program, address));
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && item_is_module(&item) ? item.keyed : NULL;
}
