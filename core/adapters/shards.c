#include "adapters/shards.h"

#include "adapters/objects.h"
#include "base/attempt.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/numbers.h"
#include "tensor/dense_parts.h"

#include <inttypes.h>

enum { MESH_RANK_LIMIT = 16 };

static void read_coordinate(struct python *python, uint64_t mesh, uint64_t count,
                            struct shard *shard) {
  uint64_t stored = python_stored(python, mesh, "_coordinate_on_dim");
  if (count > MESH_RANK_LIMIT || python_length(python, stored) != count)
    return;
  int64_t *coordinate = ARENA_NEW(python->request->arena, int64_t, count);
  for (uint64_t i = 0; i < count; i++)
    if (!python_integer(python, python_item_at(python, stored, i), &coordinate[i]))
      return;
  shard->coordinate = coordinate;
  shard->mesh_rank = (int)count;
}

static bool is_replica(struct python *python, uint64_t placements, uint64_t dimension) {
  uint64_t placement = python_item_at(python, placements, dimension);
  return string_equals(python_type_of(python, placement)->name, "Replicate");
}

static void read_distributed(struct python *python, uint64_t object, struct shard *shard) {
  uint64_t spec = python_stored(python, object, "_spec");
  uint64_t placements = python_stored(python, spec, "placements");
  uint64_t count = python_length(python, placements);
  shard->placements = tensor_attribute_text(shard->whole, "placements", "(?)");
  shard->is_part = count == 0 || count > MESH_RANK_LIMIT;
  for (uint64_t i = 0; i < count && !shard->is_part; i++)
    shard->is_part = !is_replica(python, placements, i);
  read_coordinate(python, python_stored(python, spec, "mesh"), count, shard);
  if (!shard->is_part || shard->mesh_rank == 0)
    return;
  struct text piece = text_create(python->request->arena);
  for (int i = 0; i < shard->mesh_rank; i++) {
    text_add(&piece, i ? ", " : "[");
    if (is_replica(python, placements, (uint64_t)i))
      text_add(&piece, "*");
    else
      text_format(&piece, "%" PRId64, shard->coordinate[i]);
  }
  text_add(&piece, "]");
  shard->piece = piece.data;
}

/* The first FSDP marks its parameters so, and so does Megatron. */
static bool is_marked_as_part(struct python *python, uint64_t object) {
  return python_is_true(python, python_stored(python, object, "_is_flat_param")) ||
         python_is_true(python, python_stored(python, object, "_fsdp_flattened")) ||
         python_is_true(python, python_stored(python, object, "tensor_model_parallel"));
}

struct shard shards_read(struct python *python, uint64_t python_tensor) {
  struct shard shard = {.local = objects_read_tensor(python, python_tensor)};
  if (!shard.local)
    return shard;
  struct tensor *local =
      python_type_is_a(python_type_of(python, python_tensor), "DTensor")
          ? objects_read_tensor(python, python_stored(python, python_tensor, "_local_tensor"))
          : NULL;
  if (local) {
    shard.whole = shard.local;
    shard.local = local;
    read_distributed(python, python_tensor, &shard);
  } else if (objects_find_tensor(python, python_stored(python, python_tensor, "ds_tensor"))
                 .object) {
    shard.is_part = true;
    shard.why_hollow = "DeepSpeed keeps this rank's part of it in its attribute ds_tensor";
  } else {
    shard.is_part = is_marked_as_part(python, python_tensor);
  }
  return shard;
}

const struct tensor *shards_dense(struct request *request, const struct shard *shard,
                                  const char **why) {
  enum tensor_form form = tensor_unwrap(shard->local)->form;
  *why = shard->why_hollow;
  if (form == FORM_SPARSE || form == FORM_RAGGED)
    *why = form == FORM_SPARSE ? "it is sparse" : "it is nested";
  if (*why)
    return NULL;
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  const struct tensor *dense = tensor_require_dense(request, shard->local);
  if (attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure))
    return dense;
  *why = failure.kind == ERROR_NONE ? "" : reason_of_failure(request, &failure);
  return NULL;
}
