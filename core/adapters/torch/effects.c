#include "adapters/torch/effects.h"

#include <string.h>

/* Without the namespace of PyTorch's own. Nothing is known of any other name. */
static const char *own_name(const struct operator_schema *schema) {
  if (string_starts_with(schema->name, "aten::"))
    return schema->name + strlen("aten::");
  return string_starts_with(schema->name, "inductor::") ? schema->name : "";
}

/* These give uninitialised memory, or change only a tensor's shape or flags. */
static bool leaves_values_alone(const char *name) {
  static const char *const STARTS[] = {"empty",
                                       "new_empty",
                                       "_empty_",
                                       "resize",
                                       "_resize_",
                                       "set_",
                                       "as_strided",
                                       "squeeze",
                                       "unsqueeze",
                                       "transpose",
                                       "swapaxes",
                                       "swapdims",
                                       "detach",
                                       "_unsafe_view",
                                       "requires_grad_",
                                       "retain_grad",
                                       "record_stream",
                                       "sparse_resize",
                                       "inductor::resize_",
                                       "inductor::_alloc_from",
                                       "inductor::_reinterpret_tensor",
                                       NULL};
  return string_starts_with_any(name, STARTS) || string_equals(name, "t_");
}

static bool gives_only_integers(const char *name) {
  static const char *const STARTS[] = {
      "logical_", "bitwise_", "greater",      "less",      "not_equal",     "__",  "arg", "randint",
      "randperm", "nonzero",  "searchsorted", "bucketize", "count_nonzero", "gcd", "lcm", "signbit",
      NULL};
  return string_starts_with_any(name, STARTS) ||
         string_has_word(
             "eq ne lt le gt ge eq_ ne_ lt_ le_ gt_ ge_ all any isin isnan isinf isposinf "
             "isneginf isfinite isreal isclose",
             name, strlen(name));
}

static bool computes(const struct operator_schema *schema) {
  if (leaves_values_alone(own_name(schema)) || gives_only_integers(own_name(schema)))
    return false;
  for (size_t i = 0; i < schema->parameter_count; i++)
    if (schema->parameters[i].is_written)
      return true;
  for (size_t i = 0; i < schema->result_count; i++) {
    const struct schema_parameter *result = &schema->results[i];
    bool may_be_tensor = result->kind == SCHEMA_TENSOR || result->kind == SCHEMA_LIST ||
                         result->kind == SCHEMA_OPTIONAL;
    if (may_be_tensor && !result->is_aliased)
      return true;
  }
  return false;
}

static bool overwrites_self(const char *name) {
  return string_has_word(
      "copy_ fill_ zero_ normal_ uniform_ bernoulli_ random_ exponential_ cauchy_ "
      "log_normal_ geometric_ _foreach_copy_ _foreach_zero_",
      name, strlen(name));
}

static enum argument_use use_of(const struct operator_schema *schema, size_t position) {
  const struct schema_parameter *parameter = &schema->parameters[position];
  if (!parameter->is_written)
    return ARGUMENT_READ;
  bool is_out = parameter->is_keyword_only || string_equals(parameter->name, "out");
  return is_out || (position == 0 && overwrites_self(own_name(schema))) ? ARGUMENT_OVERWRITTEN
                                                                        : ARGUMENT_UPDATED;
}

struct call *schema_start_call(struct arena *arena, const struct operator_schema *schema) {
  struct call *call = ARENA_NEW(arena, struct call, 1);
  *call = (struct call){.family = &torch_family,
                        .name = schema->name,
                        .overload = schema->overload,
                        .arguments = ARENA_NEW(arena, struct argument, schema->parameter_count),
                        .count = schema->parameter_count,
                        .computes = computes(schema)};
  for (size_t i = 0; i < call->count; i++)
    call->arguments[i] =
        (struct argument){.name = schema->parameters[i].name, .use = use_of(schema, i)};
  return call;
}
