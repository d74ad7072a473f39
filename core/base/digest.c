#include "base/digest.h"

#include "base/numbers.h"

#include <inttypes.h>

/* Compiled in, so that it cannot meet a debugger's own copy. */
#define XXH_INLINE_ALL
#include <xxhash.h>

struct digest_stream {
  XXH3_state_t state;
};

static struct digest from_theirs(XXH128_hash_t hash) {
  return (struct digest){.low = hash.low64, .high = hash.high64};
}

struct digest digest_of(const void *bytes, size_t size, uint64_t seed) {
  return from_theirs(XXH3_128bits_withSeed(bytes, size, seed));
}

struct digest_stream *digest_stream_create(struct arena *arena) {
  size_t alignment = _Alignof(struct digest_stream);
  char *room = arena_alloc(arena, sizeof(struct digest_stream) + alignment, 1);
  return (struct digest_stream *)(room + padding_to_multiple((uintptr_t)room, alignment));
}

void digest_stream_start(struct digest_stream *stream, uint64_t seed) {
  XXH3_128bits_reset_withSeed(&stream->state, seed);
}

void digest_stream_add(struct digest_stream *stream, const void *bytes, size_t size) {
  XXH3_128bits_update(&stream->state, bytes, size);
}

struct digest digest_stream_finish(const struct digest_stream *stream) {
  return from_theirs(XXH3_128bits_digest(&stream->state));
}

const char *digest_text(struct arena *arena, struct digest digest) {
  return arena_format(arena, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}
