/* Stored reports hold these digests, so a change in how they are made needs a new format. */
#include "analysis/digests.h"

#include "base/workers.h"
#include "tensor/batch.h"

#include <pthread.h>
#include <string.h>

struct digesting {
  struct digest_stream *streams[WORKER_LIMIT];
  struct digest *digests;
  pthread_mutex_t lock; /* for `digests` */
};

static void take_piece(struct request *request, void *context, const struct piece *piece) {
  struct digesting *digesting = context;
  struct digest_stream **stream = &digesting->streams[piece->worker];
  if (!*stream)
    *stream = digest_stream_create(&request->results);
  if (piece->starts_stretch)
    digest_stream_start(*stream, (uint64_t)piece->stretch);
  digest_stream_add(*stream, piece->bytes, piece->size);
  if (!piece->ends_stretch)
    return;
  struct digest part = digest_stream_finish(*stream);
  pthread_mutex_lock(&digesting->lock);
  digest_add(&digesting->digests[piece->tensor], part);
  pthread_mutex_unlock(&digesting->lock);
}

const char *const *digests_compute(struct request *request, const struct tensor *const *tensors,
                                   size_t count, int threads, struct digest *digests) {
  struct digesting digesting = {.digests = digests, .lock = PTHREAD_MUTEX_INITIALIZER};
  memset(digests, 0, count * sizeof *digests);
  return batch_read(request, &(struct batch){.work = "making digests",
                                             .tensors = tensors,
                                             .count = count,
                                             .threads = threads,
                                             .take = take_piece,
                                             .context = &digesting});
}
