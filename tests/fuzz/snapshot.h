/* A host that replays a real program, as recorder.py saved it. */
#pragma once

#include "base/json.h"
#include "tensorloupe.h"

struct snapshot {
  json_object *facts;
  uint64_t *pages; /* their numbers, in order */
  size_t page_count;
  unsigned char *bytes;
  uint64_t generation;
  bool is_patient; /* it interrupts nothing, so work that does not end is found */
  struct tl_session *session;
};

/* `path` has no ending. */
void snapshot_open(struct snapshot *snapshot, const char *path);
/* Opens at most `limit` of those whose paths match, and returns how many. */
size_t snapshot_open_all(const char *pattern, struct snapshot *snapshots, size_t limit);
/* Replaces the session with one that knows nothing yet. */
void snapshot_restart(struct snapshot *snapshot);
/* Null if that page was not saved. */
unsigned char *snapshot_at(const struct snapshot *snapshot, uint64_t address);
bool snapshot_value(const struct snapshot *snapshot, const char *name, struct tl_value *value);
size_t snapshot_subject_count(const struct snapshot *snapshot);
const char *snapshot_subject(const struct snapshot *snapshot, size_t number);

/* How to change one of some words, as it is in a fuzzer's input. */
struct __attribute__((packed)) change {
  uint16_t word;
  uint8_t kind;
  uint64_t value;
};

struct undo {
  uint64_t *place; /* null if that word was not saved */
  uint64_t original;
};

/* `words` has the addresses of at least one. */
struct undo snapshot_change(const struct snapshot *snapshot, const uint64_t *words, size_t count,
                            struct change change);
void snapshot_undo(struct undo undo);
