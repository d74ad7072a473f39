/* 128-bit digests, by xxHash's XXH3. They tell different bytes apart, but not against an adversary.
 */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Digests of the parts of a whole, each made with its own seed, add up in any order. */
struct digest {
  uint64_t low, high;
};

static inline void digest_add(struct digest *sum, struct digest part) {
  sum->low += part.low;
  sum->high += part.high;
}

struct digest digest_of(const void *bytes, size_t size, uint64_t seed);

/* The same for bytes that come a few at a time. A stream can be started again and again. */
struct digest_stream *digest_stream_create(struct arena *arena);
void digest_stream_start(struct digest_stream *stream, uint64_t seed);
void digest_stream_add(struct digest_stream *stream, const void *bytes, size_t size);
struct digest digest_stream_finish(const struct digest_stream *stream);

/* Returns its 32 hexadecimal digits. */
const char *digest_text(struct arena *arena, struct digest digest);
