#include "adapters/torch/schema.h"

#include "base/numbers.h"

#define TYPE_ENTRY(id, name, group, header, definition) {name, group, header, definition},
#define FIELD_ENTRY(id, type, path) {#id, T_##type, path},

static const struct schema_type types[] = {TORCH_TYPES(TYPE_ENTRY)};
static const struct schema_field fields[] = {TORCH_FIELDS(FIELD_ENTRY)};

const struct schema torch_schema = {"torch", types, COUNT_OF(types), fields, COUNT_OF(fields)};
