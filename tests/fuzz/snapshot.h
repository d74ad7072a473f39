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
  struct tl_session *session;
};

/* `path` has no ending. */
void snapshot_open(struct snapshot *snapshot, const char *path);
/* Replaces the session with one that knows nothing yet. */
void snapshot_restart(struct snapshot *snapshot);
/* Null if that page was not saved. */
unsigned char *snapshot_at(const struct snapshot *snapshot, uint64_t address);
bool snapshot_value(const struct snapshot *snapshot, const char *name, struct tl_value *value);
size_t snapshot_subject_count(const struct snapshot *snapshot);
const char *snapshot_subject(const struct snapshot *snapshot, size_t number);
