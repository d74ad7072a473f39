#include "session/functions.h"

#include "analysis/stats.h"
#include "base/numbers.h"

#include <inttypes.h>

struct call {
  struct invocation *invocation;
  struct request *request;
  const struct tensor *tensor;
  const struct tl_value *second; /* the argument after the tensor, if the function has one */
};

static struct operand operand_from_host(struct invocation *invocation, const struct tl_value *value,
                                        const char *text) {
  struct operand operand = operand_from_value(value_from_host(invocation->program, value));
  operand.text = text;
  return operand;
}

static const char *integer_text(const struct call *call, int64_t integer) {
  return arena_format(call->request->arena, "%" PRId64, integer);
}

static bool require_known_size(const struct call *call, int dimension) {
  if (call->tensor->shape_is_stale || call->tensor->sizes[dimension] == SIZE_UNKNOWN)
    return request_refuse(call->request, "the size of dimension %d is not known", dimension);
  return true;
}

static const char *call_numel(const struct call *call) {
  for (int d = 0; d < call->tensor->rank; d++)
    if (!require_known_size(call, d))
      return NULL;
  return integer_text(call, tensor_count(call->tensor));
}

static const char *call_size(const struct call *call) {
  struct operand operand = operand_from_host(call->invocation, call->second, "the dimension");
  int rank = call->tensor->rank;
  int64_t dimension;
  if (!operand_to_integer(&call->invocation->scope, &operand, &dimension))
    return NULL;
  if (dimension < -rank || dimension >= rank) {
    error_set(&call->request->error, ERROR_REFUSED,
              "a tensor of %d dimensions has no dimension %" PRId64, rank, dimension);
    return NULL;
  }
  if (dimension < 0)
    dimension += rank;
  if (!require_known_size(call, (int)dimension))
    return NULL;
  return integer_text(call, call->tensor->sizes[dimension]);
}

static bool compute(const struct call *call, struct stats *stats) {
  return stats_compute(call->request, call->tensor, command_means(call->invocation), stats);
}

static const char *extreme_text(const struct call *call, const struct stats *stats,
                                long double extreme) {
  if (stats->moments.finite == 0)
    return "nan";
  return number_text(call->request->arena, stats->kind, stats_extreme(stats, extreme));
}

static const char *call_min(const struct call *call) {
  struct stats stats;
  return compute(call, &stats) ? extreme_text(call, &stats, stats.moments.min) : NULL;
}

static const char *call_max(const struct call *call) {
  struct stats stats;
  return compute(call, &stats) ? extreme_text(call, &stats, stats.moments.max) : NULL;
}

static const char *call_nonfinite(const struct call *call) {
  struct stats stats;
  return compute(call, &stats) ? integer_text(call, stats.moments.nan + stats.moments.inf) : NULL;
}

static const struct function {
  const char *name;
  const char *help;
  uint32_t argument_count;
  const char *(*call)(const struct call *call);
} FUNCTIONS[] = {
    {.name = "tensor_numel",
     .help = "$tensor_numel(t): the number of elements.",
     .argument_count = 1,
     .call = call_numel},
    {.name = "tensor_size",
     .help = "$tensor_size(t, d): the size of dimension d, which may be negative.",
     .argument_count = 2,
     .call = call_size},
    {.name = "tensor_min",
     .help = "$tensor_min(t): the least finite value, or NaN if there is none.",
     .argument_count = 1,
     .call = call_min},
    {.name = "tensor_max",
     .help = "$tensor_max(t): the greatest finite value, or NaN if there is none.",
     .argument_count = 1,
     .call = call_max},
    {.name = "tensor_nonfinite",
     .help = "$tensor_nonfinite(t): the number of NaNs and infinities.",
     .argument_count = 1,
     .call = call_nonfinite},
};

const char *tl_function(uint32_t index, const char **help) {
  if (index >= COUNT_OF(FUNCTIONS)) {
    *help = NULL;
    return NULL;
  }
  *help = FUNCTIONS[index].help;
  return FUNCTIONS[index].name;
}

const char *functions_call(struct invocation *invocation, uint32_t index,
                           const struct tl_value *arguments, uint32_t count) {
  struct request *request = invocation->request;
  const struct function *function = index < COUNT_OF(FUNCTIONS) ? &FUNCTIONS[index] : NULL;
  if (!function || count != function->argument_count) {
    error_set(&request->error, ERROR_REFUSED, "usage: %s",
              function ? function->help : "no such function");
    return NULL;
  }
  struct operand operand = operand_from_host(invocation, &arguments[0], "the argument");
  struct call call = {.invocation = invocation,
                      .request = request,
                      .tensor = operand_to_tensor(&invocation->scope, &operand),
                      .second = count > 1 ? &arguments[1] : NULL};
  const char *answer = call.tensor ? function->call(&call) : NULL;
  for (int i = 0; answer && i < request->notes.count; i++) /* the answer is only a number */
    request_show(request, arena_format(request->arena, "note: %s", request->notes.items[i]));
  return answer;
}
