#include "diagnosis/nonfinite.h"

#include "analysis/stats.h"
#include "base/attempt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tensor/doubts.h"

#include <inttypes.h>
#include <string.h>

static const char IS_DAMAGED[] =
    "they are damaged, which may be the real fault; a sparse one's .values can still be searched";

static const struct cause {
  const char *clue; /* in the reason */
  const char *remedy;
  bool has_no_values; /* of its own, so nothing is missed */
} CAUSES[] = {
    {.clue = "--from-disk", .remedy = "add --from-disk to read the mapped files as they are now"},
    {.clue = "cannot be read now", .remedy = "give a sysroot that has the mapped files"},
    {.clue = "skip_global_memory", .remedy = "dump the GPU again with its global memory"},
    {.clue = "GPU dump",
     .remedy = "give this process's own GPU dump, made at the same stop as its core"},
    {.clue = "of the GPU>", .remedy = "have the driver dump the GPU, and give that dump"},
    {.clue = "cut short", .remedy = "dump it again with more disk space and ulimit -c unlimited"},
    {.clue = "minidump", .remedy = "save the minidump with --style full"},
    {.clue = "<not in core",
     .remedy = "dump it again with 0x3f in /proc/PID/coredump_filter, or look at the live process"},
    {.clue = "<on device",
     .remedy = "give a CUDA core dump with --gpu-core or \"tensor config gpu-core\", or keep a "
               "copy on the CPU"},
    {.clue = "<unknown layout", .remedy = "run \"tensor layout generate\""},
    {.clue = "<wrapper subclass",
     .remedy = "none is needed: the tensors inside are checked by themselves",
     .has_no_values = true},
    {.clue = "<pending",
     .remedy = "let the program compute them, then look again",
     .has_no_values = true},
    {.clue = "bytes, has 0>",
     .remedy = "none is needed if the storage was released on purpose, as FSDP does",
     .has_no_values = true},
    {.clue = "<storage too small", .remedy = IS_DAMAGED},
    {.clue = "<invalid", .remedy = IS_DAMAGED},
    {.clue = "", .remedy = "only their own library can read them: keep a plain copy"},
};

static struct nonfinite_count leave_unchecked(struct request *request, const char *reason) {
  const struct cause *cause = CAUSES;
  while (!strstr(reason, cause->clue))
    cause++;
  if (!cause->has_no_values)
    request->is_partial = true;
  return (struct nonfinite_count){.why_unchecked = arena_format(&request->results, "%s", reason),
                                  .remedy = cause->remedy};
}

static bool can_be_nonfinite(const struct dtype *dtype) {
  return !number_is_integer(dtype->kind) && !dtype->is_raw;
}

static struct nonfinite_count count_in(struct request *request, const struct tensor *tensor,
                                       int threads) {
  const struct tensor *inner = tensor_unwrap(tensor);
  if (inner->shape_only || tensor_is_fake(inner))
    return (struct nonfinite_count){0};
  if (inner->reason)
    return leave_unchecked(request, inner->reason);

  struct stats stats;
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  stats_compute(request, tensor, (struct scan_means){.threads = threads}, &stats);
  const char *reason = reason_from_error(request);
  if (!attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure) && failure.kind != ERROR_NONE)
    reason = failure.message;
  if (reason)
    return leave_unchecked(request, reason);
  struct nonfinite_count count = {.nan = stats.moments.nan,
                                  .inf = stats.moments.inf,
                                  .negative_inf = stats.moments.negative_inf,
                                  .has_range = stats.moments.finite > 0,
                                  .least = (double)stats.moments.min,
                                  .most = (double)stats.moments.max};
  /* What a wrapper holds is checked by itself too. A GPU's values are as it had them, even if it
   * had more to write, and the note says so. */
  if (inner == tensor && string_equals(tensor->device, "cpu") &&
      tensor_find_doubts(request, tensor).count > 0) {
    count.why_unchecked = "its values are in doubt";
    count.remedy = "see the note below, and look at a live process if there is one";
  }
  return count;
}

struct nonfinite_count nonfinite_count(const struct census *census,
                                       const struct census_entry *entry, int threads) {
  struct request *request = census->program->request;
  if (!can_be_nonfinite(entry->dtype))
    return (struct nonfinite_count){0};
  WITH_SCRATCH(request);
  return count_in(request, census_read(census, entry), threads);
}

struct nonfinite_count nonfinite_count_object(struct program *program, const struct family *family,
                                              uint64_t object, int threads) {
  struct request *request = program->request;
  WITH_SCRATCH(request);
  const struct tensor *tensor = tensor_absorb_error(request, family->read(program, object));
  if (!request_ok(request) || (tensor->dtype && !can_be_nonfinite(tensor->dtype)))
    return (struct nonfinite_count){0};
  return count_in(request, tensor, threads);
}

struct nonfinite_count nonfinite_count_tensor(struct request *request, const struct tensor *tensor,
                                              int threads) {
  if (!tensor->reason && !tensor->quantization && !can_be_nonfinite(tensor->dtype))
    return (struct nonfinite_count){0};
  WITH_SCRATCH(request);
  return count_in(request, tensor, threads);
}

void nonfinite_describe(struct result *record, const struct nonfinite_count *count) {
  result_add_integer(record, "nan", count->nan);
  result_add_integer(record, "inf", count->inf);
  result_add_integer(record, "negative_inf", count->negative_inf);
}

const char *nonfinite_words(struct arena *arena, const struct nonfinite_count *count) {
  struct text words = text_create(arena);
  if (count->nan > 0)
    text_format(&words, "%" PRId64 " NaN%s", count->nan, count->nan == 1 ? "" : "s");
  if (count->inf > 0)
    text_format(&words, "%s%" PRId64 " %sinfinit%s", count->nan > 0 ? " and " : "", count->inf,
                count->inf == count->negative_inf ? "negative " : "",
                count->inf == 1 ? "y" : "ies");
  return words.data;
}
