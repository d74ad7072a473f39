#include "command/functions.h"

#include "analysis/stats.h"
#include "base/numbers.h"
#include "command/operand.h"

#include <inttypes.h>

enum { NUMEL, SIZE, MINIMUM, MAXIMUM, NONFINITE };

static const char *const FUNCTIONS[][2] = {
    [NUMEL] = {"tensor_numel", "$tensor_numel(t): the number of elements."},
    [SIZE] = {"tensor_size", "$tensor_size(t, d): the size of dimension d, which may be negative."},
    [MINIMUM] = {"tensor_min", "$tensor_min(t): the least finite value, or NaN if there is none."},
    [MAXIMUM] = {"tensor_max",
                 "$tensor_max(t): the greatest finite value, or NaN if there is none."},
    [NONFINITE] = {"tensor_nonfinite", "$tensor_nonfinite(t): the number of NaNs and infinities."}};

const char *tl_function(uint32_t index, const char **help) {
  *help = index < COUNT_OF(FUNCTIONS) ? FUNCTIONS[index][1] : NULL;
  return index < COUNT_OF(FUNCTIONS) ? FUNCTIONS[index][0] : NULL;
}

static bool answer_size(struct request *request, const struct tensor *tensor,
                        struct operand *dimension) {
  struct target *target = request->target;
  int first = 0, end = tensor->rank;
  if (dimension && operand_to_integer(target, dimension)) {
    if (dimension->integer < -end || dimension->integer >= end)
      return target_refuse(target, "a tensor of %d dimensions has no dimension %" PRId64, end,
                           dimension->integer);
    first = (int)(dimension->integer + end) % end;
    end = first + 1;
  }
  int64_t count = 1;
  for (int d = first; d < end; d++) {
    if (tensor->shape_is_stale || tensor->sizes[d] == SIZE_UNKNOWN)
      return target_refuse(target, "the size of dimension %d is not known", d);
    count = saturating_product(count, tensor->sizes[d]);
  }
  text_format(&request->output, "%" PRId64, count);
  return target_ok(target);
}

bool functions_call(struct request *request, uint32_t index, const struct tl_value *arguments,
                    uint32_t count) {
  struct target *target = request->target;
  if (index >= COUNT_OF(FUNCTIONS) || count != 1U + (index == SIZE))
    return target_refuse(target, "usage: %s",
                         index < COUNT_OF(FUNCTIONS) ? FUNCTIONS[index][1] : "no such function");
  struct operand operands[2];
  for (uint32_t i = 0; i < count; i++)
    operands[i] = (struct operand){OPERAND_VALUE, value_from_host(target, &arguments[i]),
                                   .text = i ? "the dimension" : "the argument"};
  const struct tensor *tensor = operand_to_item(target, operands)
                                    ? item_require_tensor(target, &operands->item, operands->text)
                                    : NULL;
  if (!tensor || index <= SIZE)
    return tensor && answer_size(request, tensor, index == SIZE ? &operands[1] : NULL);
  struct stats stats;
  if (!stats_compute(target, tensor, request_threads(request), NULL, &stats))
    return false;
  const struct moments *moments = &stats.moments;
  if (index == NONFINITE)
    text_format(&request->output, "%" PRId64, moments->nan + moments->inf);
  else
    text_add(&request->output,
             moments->finite ? number_text(&target->arena, stats.kind,
                                           stats_extreme(&stats, index == MINIMUM ? moments->min
                                                                                  : moments->max))
                             : "nan");
  return true;
}
