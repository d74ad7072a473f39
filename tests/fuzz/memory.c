/* Changes words of real objects, among those that their adapter reads, then runs a command. */
#include "base/numbers.h"
#include "fuzz.h"
#include "memory/space.h"
#include "snapshot.h"

#include <string.h>

enum { SNAPSHOT_LIMIT = 32, SUBJECT_LIMIT = 1024, WORD_LIMIT = 512, CHANGE_LIMIT = 16 };

struct subject {
  const char *expression;
  uint64_t words[WORD_LIMIT];
  size_t word_count;
};

struct __attribute__((packed)) input {
  uint8_t snapshot, command;
  uint16_t subject;
  struct change changes[CHANGE_LIMIT];
};

static struct snapshot snapshots[SNAPSHOT_LIMIT];
static struct subject subjects[SNAPSHOT_LIMIT][SUBJECT_LIMIT], *watched;
static size_t snapshot_count;

void (*fuzz_watcher)(uint64_t word);

static void note_word(uint64_t word) {
  size_t i = 0;
  while (i < watched->word_count && watched->words[i] != word)
    i++;
  if (i == watched->word_count && i < WORD_LIMIT)
    watched->words[watched->word_count++] = word;
}

static void note_read(const struct space *space, uint64_t address, size_t size) {
  if (!fuzz_watcher || !space->is_program_memory)
    return;
  for (uint64_t word = address / 8 * 8; word < address + MIN(size, 64); word += 8)
    fuzz_watcher(word);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
bool __real_space_read(struct space *, struct request *, enum read_purpose, uint64_t, void *,
                       size_t);
bool __wrap_space_read(struct space *space, struct request *request, enum read_purpose purpose,
                       uint64_t address, void *buffer, size_t size) {
  if (purpose != READ_CONSTANT)
    note_read(space, address, size);
  return __real_space_read(space, request, purpose, address, buffer, size);
}

uint64_t __real_space_read_unsigned(struct space *, struct request *, uint64_t, size_t);
uint64_t __wrap_space_read_unsigned(struct space *space, struct request *request, uint64_t address,
                                    size_t size) {
  note_read(space, address, size);
  return __real_space_read_unsigned(space, request, address, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void open_snapshots(void) {
  snapshot_count = snapshot_open_all("snapshot-*", snapshots, SNAPSHOT_LIMIT);
  for (size_t number = 0; number < snapshot_count; number++) {
    struct snapshot *snapshot = &snapshots[number];
    for (size_t i = 0; i < MIN(snapshot_subject_count(snapshot), SUBJECT_LIMIT); i++) {
      struct subject *subject = &subjects[number][i];
      subject->expression = snapshot_subject(snapshot, i);
      fuzz_run(snapshot->session,
               fuzz_format("print %s", subject->expression)); /* learns the layout */
      watched = subject;
      fuzz_watcher = note_word;
      fuzz_run(snapshot->session, fuzz_format("print %s", subject->expression));
      fuzz_run(snapshot->session, fuzz_format("graph %s --no-names", subject->expression));
      fuzz_watcher = NULL;
    }
  }
}

static void look_as_a_debugger(const struct snapshot *snapshot, const char *expression,
                               uint8_t way) {
  struct tl_value value;
  const char *text;
  if (!snapshot_value(snapshot, expression, &value))
    return;
  tl_format(snapshot->session, &value, way & 1, &text);
  fuzz_check_text(text);
  if (tl_children(snapshot->session, &value,
                  &(struct tl_branch){(uint8_t[]){way % 9, 0}, way % 3U, 8}, &text) == TL_OK)
    fuzz_check_json(text);
}

static void look(const struct snapshot *snapshot, const char *expression, uint8_t way) {
  static const char *const COMMANDS[][2] = {{"print", ""},
                                            {"info", " --json"},
                                            {"stats", ""},
                                            {"graph", " --dot"},
                                            {"graph", ""},
                                            {"why", ""},
                                            {"find", " > 1 --json"},
                                            {"print", "[-1]"},
                                            {"print", "[..., ::2, None]"},
                                            {"print", "[[0, -1]]"},
                                            {"print", "[[True, False]]"},
                                            {"plot", " --out x.png"},
                                            {"print", " --style flat"},
                                            {"print", " --style paddle"},
                                            {"print", ".grad"},
                                            {"print", ".named_parameters()"},
                                            {"print", "['stem.0.weight']"},
                                            {"print", "->weight"},
                                            {"plot", " --color off"},
                                            {"save", " x.safetensors"},
                                            {"set", " = 1"}};
  const char *const *command = COMMANDS[way % COUNT_OF(COMMANDS)];
  if (way >= 192)
    look_as_a_debugger(snapshot, expression, way);
  else if (way >= 180)
    fuzz_run(snapshot->session,
             fuzz_format((way & 1) ? "diff %s, %s" : "set %s = %s", expression, expression));
  else if (way >= 178)
    fuzz_run(snapshot->session, way & 1 ? "list --nonfinite --json" : "list");
  else
    fuzz_run(snapshot->session, fuzz_format("%s %s%s", command[0], expression, command[1]));
}

void fuzz_memory(const uint8_t *data, size_t size) {
  if (!snapshot_count)
    open_snapshots();
  REQUIRE(snapshot_count > 0, "run fuzz.py");
  struct input input = {0};
  memcpy(&input, data, size = MIN(size, sizeof input));
  const struct snapshot *snapshot = &snapshots[input.snapshot % snapshot_count];
  const struct subject *subject =
      &subjects[snapshot - snapshots]
               [input.subject % MIN(snapshot_subject_count(snapshot), SUBJECT_LIMIT)];
  size_t count = subject->word_count
                     ? (size - MIN(size, offsetof(struct input, changes))) / sizeof(struct change)
                     : 0;
  struct undo undo[CHANGE_LIMIT];
  for (size_t i = 0; i < count; i++)
    undo[i] = snapshot_change(snapshot, subject->words, subject->word_count, input.changes[i]);
  look(snapshot, subject->expression, input.command);
  while (count-- > 0)
    snapshot_undo(undo[count]);
}
