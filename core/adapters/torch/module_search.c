#include "adapters/torch/module_search.h"

#include "adapters/torch/fields.h"
#include "adapters/torch/ivalues.h"
#include "adapters/torch/modules.h"
#include "base/attempt.h"
#include "base/numbers.h"

enum { WORD = 8, DICTS_OF_A_MODULE = 3, SLOT_LIMIT = 1 << 20 };

struct module_filter {
  struct layout_field load_factors[DICTS_OF_A_MODULE];
  struct layout_field counts, class, slots_begin, slots_end; /* of a TorchScript object */
  uint64_t slot_size;
};

static bool may_be_front_end_module(const struct module_filter *filter,
                                    const unsigned char *object) {
  for (int i = 0; i < DICTS_OF_A_MODULE; i++)
    if (layout_field_extract(filter->load_factors[i], object) != TORCH_USUAL_LOAD_FACTOR)
      return false;
  return true;
}

static bool may_be_script_module(const struct module_filter *filter, const unsigned char *object) {
  uint64_t begin = layout_field_extract(filter->slots_begin, object);
  uint64_t bytes = layout_field_extract(filter->slots_end, object) - begin;
  return torch_counts_are_live(layout_field_extract(filter->counts, object)) &&
         layout_field_extract(filter->class, object) != 0 && begin != 0 && bytes > 0 &&
         bytes % filter->slot_size == 0 && bytes / filter->slot_size <= SLOT_LIMIT;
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
