#include "diagnosis/judge.h"

#include "base/attempt.h"

#include <float.h>
#include <math.h>

struct judging {
  struct program *program;
  int threads;
  struct array operands;
  struct address_map written; /* the storages that the call may change */
};

/* One that has no storage of its own, such as a sparse one, stands for itself. */
static uint64_t storage_of(struct program *program, const struct given *tensor) {
  struct storage_facts storage = {0};
  struct attempt attempt = attempt_begin(program->request);
  tensor->family->read_storage(program, tensor->object, &storage);
  return attempt_end(attempt, ERRORS_OF_ANY_KIND) && storage.object ? storage.object
                                                                    : tensor->object;
}

static const struct operand_of_call *operand_at(const struct array *operands, size_t position) {
  return (const struct operand_of_call *)operands->items + position;
}

static struct judging begin_judging(struct program *program, const struct call *call, int threads) {
  struct arena *arena = program->request->arena;
  struct judging judging = {program, threads, call_flatten(arena, call), address_map_create(arena)};
  for (size_t i = 0; i < judging.operands.count; i++) {
    const struct operand_of_call *operand = operand_at(&judging.operands, i);
    if (operand->use != ARGUMENT_READ && operand->given->kind == GIVEN_TENSOR)
      address_map_mark(&judging.written, storage_of(program, operand->given));
  }
  return judging;
}

static bool is_lowest_of_a_dtype(double value) {
  const double lowest_float16 = -0x1.ffcp15;
  const double lowest_bfloat16 = -0x1.fep127;
  return value == lowest_float16 || value == lowest_bfloat16 || value == -FLT_MAX ||
         value == -DBL_MAX;
}

static void add_number(struct taint *taint, struct typed_number number) {
  if (number_is_integer(number.kind))
    return;
  double imaginary = number.kind == NUMBER_COMPLEX ? number.number.imag : 0;
  if (isnan(number.number.real) || isnan(imaginary))
    taint->has_nan = taint->is_on_purpose = true;
  taint->has_inf |= isinf(number.number.real) || isinf(imaginary);
  taint->has_lowest |= is_lowest_of_a_dtype(number.number.real);
}

static void add_input(const struct judging *judging, const struct given *input,
                      struct taint *taint) {
  if (input->has_number)
    add_number(taint, input->number);
  taint->has_unchecked |= input->kind == GIVEN_UNKNOWN;
  if (input->kind != GIVEN_TENSOR)
    return;
  struct nonfinite_count count =
      nonfinite_count_object(judging->program, input->family, input->object, judging->threads);
  taint->has_nan |= count.nan > 0;
  taint->has_inf |= count.inf > 0;
  taint->has_lowest |= count.has_range && is_lowest_of_a_dtype(count.least);
  taint->has_unchecked |= count.why_unchecked != NULL;
}

static bool may_change(const struct judging *judging, const struct given *input) {
  return input->kind == GIVEN_TENSOR && judging->written.count > 0 &&
         address_map_get(&judging->written, storage_of(judging->program, input));
}

static void add_inputs(const struct judging *judging, bool those_that_may_change,
                       struct taint *taint) {
  for (size_t i = 0; i < judging->operands.count; i++) {
    const struct operand_of_call *operand = operand_at(&judging->operands, i);
    if (operand->use != ARGUMENT_OVERWRITTEN &&
        may_change(judging, operand->given) == those_that_may_change)
      add_input(judging, operand->given, taint);
  }
}

struct taint judge_before(struct program *program, const struct call *call, int threads) {
  struct judging judging = begin_judging(program, call, threads);
  struct taint taint = {0};
  add_inputs(&judging, true, &taint);
  return taint;
}

static struct array list_outputs(const struct judging *judging, const struct given *result) {
  struct array outputs = array_create(judging->operands.arena, sizeof(struct operand_of_call));
  for (size_t i = 0; i < judging->operands.count; i++)
    if (operand_at(&judging->operands, i)->use != ARGUMENT_READ)
      array_append(&outputs, operand_at(&judging->operands, i), 1);
  struct argument *returned = ARENA_NEW(outputs.arena, struct argument, 1);
  returned->given = *result;
  argument_flatten(returned, "result", &outputs);
  return outputs;
}

/* An infinity comes as readily from a NaN's neighbours as from another infinity. And adding to a
 * mask's lowest value overflows, to the -inf that it stood for. */
static enum watched what_is_new(const struct nonfinite_count *output, const struct taint *inputs,
                                enum watched watched) {
  if ((watched & WATCH_NAN) && output->nan > 0 && !inputs->has_nan)
    return WATCH_NAN;
  bool is_mask = inputs->has_lowest && output->inf == output->negative_inf;
  if ((watched & WATCH_INF) && output->inf > 0 && !inputs->has_inf && !inputs->has_nan && !is_mask)
    return WATCH_INF;
  return 0;
}

struct verdict judge_after(struct program *program, const struct call *call,
                           const struct given *result, struct taint before, enum watched watched,
                           int threads) {
  struct judging judging = begin_judging(program, call, threads);
  struct array outputs = list_outputs(&judging, result);
  struct address_map seen = address_map_create(outputs.arena);
  struct verdict verdict = {.kind = VERDICT_CLEAN, .inputs = before};
  for (size_t i = 0; i < outputs.count && verdict.kind != VERDICT_MADE; i++) {
    const struct operand_of_call *output = operand_at(&outputs, i);
    const struct given *tensor = output->given;
    if (tensor->kind != GIVEN_TENSOR || !address_map_mark(&seen, tensor->object))
      continue;
    struct nonfinite_count count =
        nonfinite_count_object(program, tensor->family, tensor->object, threads);
    bool is_bad =
        ((watched & WATCH_NAN) && count.nan > 0) || ((watched & WATCH_INF) && count.inf > 0);
    if (is_bad && verdict.kind != VERDICT_PASSED_ON)
      add_inputs(&judging, false, &verdict.inputs);
    verdict.made = is_bad ? what_is_new(&count, &verdict.inputs, watched) : 0;
    enum verdict_kind kind = count.why_unchecked ? VERDICT_UNCHECKED : VERDICT_CLEAN;
    if (is_bad)
      kind = verdict.made ? VERDICT_MADE : VERDICT_PASSED_ON;
    if (kind > verdict.kind) {
      verdict.kind = kind;
      verdict.output = *output;
      verdict.count = count;
    }
  }
  return verdict;
}
