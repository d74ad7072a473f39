/* Changes words of a real interpreter, among those that are read of it, then runs a command. */
#include "base/numbers.h"
#include "fuzz.h"
#include "snapshot.h"

#include <string.h>

enum { SNAPSHOT_LIMIT = 16, COMMAND_LIMIT = 64, WORD_LIMIT = 1 << 18, CHANGE_LIMIT = 32 };

struct __attribute__((packed)) input {
  uint8_t snapshot, command;
  struct change changes[CHANGE_LIMIT];
};

/* A word that is read often is here as often, since more depends on it. */
struct watched {
  uint64_t *words;
  size_t count;
};

static struct snapshot snapshots[SNAPSHOT_LIMIT];
static struct watched watched[SNAPSHOT_LIMIT][COMMAND_LIMIT], *watching;
static size_t snapshot_count;

static void note_word(uint64_t word) {
  if (watching->count < WORD_LIMIT)
    watching->words[watching->count++] = word;
}

static size_t command_count(const struct snapshot *snapshot) {
  return MIN(snapshot_subject_count(snapshot), COMMAND_LIMIT);
}

static void open_snapshots(void) {
  snapshot_count = snapshot_open_all("snapshot_python*", snapshots, SNAPSHOT_LIMIT);
  for (size_t number = 0; number < snapshot_count; number++) {
    struct snapshot *snapshot = &snapshots[number];
    snapshot->is_patient = true;
    for (size_t i = 0; i < command_count(snapshot); i++) {
      const char *command = snapshot_subject(snapshot, i);
      REQUIRE(fuzz_run(snapshot->session, command) == TL_OK, command);
      watching = &watched[number][i];
      watching->words = calloc(WORD_LIMIT, sizeof *watching->words);
      fuzz_watcher = note_word;
      fuzz_run(snapshot->session, command);
      fuzz_watcher = NULL;
    }
  }
}

void fuzz_python(const uint8_t *data, size_t size) {
  if (!snapshot_count)
    open_snapshots();
  REQUIRE(snapshot_count > 0, "run fuzz.py");
  struct input input = {0};
  memcpy(&input, data, size = MIN(size, sizeof input));
  const struct snapshot *snapshot = &snapshots[input.snapshot % snapshot_count];
  size_t command = input.command % command_count(snapshot);
  const struct watched *words = &watched[snapshot - snapshots][command];
  size_t count = (size - MIN(size, offsetof(struct input, changes))) / sizeof(struct change);
  struct undo undo[CHANGE_LIMIT];
  for (size_t i = 0; i < count; i++)
    undo[i] = snapshot_change(snapshot, words->words, words->count, input.changes[i]);
  const char *line = snapshot_subject(snapshot, command);
  const char *offers;
  fuzz_run(snapshot->session, line);
  if (tl_complete(snapshot->session, fuzz_format("%s.", line), &offers) == TL_OK)
    fuzz_check_text(offers);
  while (count-- > 0)
    snapshot_undo(undo[count]);
}
