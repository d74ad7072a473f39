/* The targets whose input is a command line or a file. */
#include "base/numbers.h"
#include "fuzz.h"
#include "layout/catalog.h"
#include "snapshot.h"
#include "target/core_file.h"
#include "target/frames.h"
#include "target/sweep.h"
#include "tool/plain_host.h"

#include <string.h>

static struct snapshot snapshot;
static const char *table_text;

static struct tl_session *session_on(const char *name) {
  if (!snapshot.session)
    snapshot_open(&snapshot, name);
  return snapshot.session;
}

static void write_input(const char *path, const uint8_t *data, size_t size) {
  FILE *file = fopen(path, "wb");
  REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, path);
}

void fuzz_commands(const uint8_t *data, size_t size) {
  struct tl_session *session = session_on("snapshot-operator");
  char *line = strndup((const char *)data, size);
  const char *text;
  bool changes_settings =
      string_starts_with(line + strspn(line, " \t\n\v\f\r"), "c") || strstr(line, "types");
  tl_complete(session, line, &text);
  tl_run(session, line, &text);
  if (changes_settings)
    snapshot_restart(&snapshot);
  free(line);
}

static void print_each(size_t first, size_t step) {
  for (size_t i = first; i < snapshot_subject_count(&snapshot); i += step)
    fuzz_run(snapshot.session, fuzz_format("print %s", snapshot_subject(&snapshot, i)));
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
json_object *__real_catalog_find(struct arena *, const struct schema *,
                                 const struct build_identity *, const char **);
json_object *__wrap_catalog_find(struct arena *arena, const struct schema *schema,
                                 const struct build_identity *identity, const char **origin) {
  *origin = "the input";
  return table_text ? json_tokener_parse(table_text)
                    : __real_catalog_find(arena, schema, identity, origin);
}
/* NOLINTEND(bugprone-reserved-identifier) */

void fuzz_tables(const uint8_t *data, size_t size) {
  enum { SHARE = 8 };
  struct tl_session *session = session_on("snapshot-operator");
  char *text = strndup((const char *)data, size);
  table_text = text;
  snapshot.generation++;
  fuzz_run(session, "layout --json");
  print_each(string_hash(STRING_HASH_SEED, data, size) % SHARE, SHARE);
  free(text);
}

void fuzz_descriptions(const uint8_t *data, size_t size) {
  session_on("snapshot-described");
  snapshot_restart(&snapshot);
  write_input("input.yaml", data, size);
  fuzz_run(snapshot.session, "types load input.yaml");
  fuzz_run(snapshot.session, "types --json");
  print_each(0, 1);
}

void fuzz_npy(const uint8_t *data, size_t size) {
  write_input("input.npy", data, size);
  fuzz_run(session_on("snapshot-described"), "diff input.npy, input.npy --json");
}

static bool is_anything(const void *context, const unsigned char *object) {
  (void)context;
  return object[sizeof(uint64_t)] != 0;
}

/* The seed has no PyTorch, so the steps that `list` and `stack` would take are taken here. */
static void walk_core(const struct tl_host *host) {
  static jmp_buf unused;
  static struct target target;
  target_init(&target, host, &unused);
  target_begin_request(&target);
  struct regions regions = regions_list(&target);
  sweep_run(&target, &regions, &(struct sweep){200, is_anything, NULL, 1});
  struct frames frames = frames_list(&target, &regions);
  frames_name(&target, &frames);
  for (int i = 0; i < frames.count; i++)
    fuzz_check_text(frames.items[i].function);
  target_deinit(&target);
}

void fuzz_cores(const uint8_t *data, size_t size) {
  static jmp_buf unused;
  struct arena arena = {.out_of_memory = &unused};
  write_input("input.core", data, size);
  struct core_file *core = core_file_open(&arena, "input.core", 0, &(struct error){0});
  core_file_close(core);
  struct plain_host plain = {{TL_TARGET_CORE, .core_path = "input.core"},
                             .thread = core ? core->threads : NULL};
  struct tl_host host = plain_host_callbacks(&plain);
  struct tl_session *session = tl_session_create(&host);
  fuzz_run(session, "layout --json");
  fuzz_run(session, "list");
  fuzz_run(session, "print 0x400000");
  fuzz_run(session, "stats 0x400000 --dtype int8 --shape 9000 --from-disk --json");
  tl_session_destroy(session);
  walk_core(&host);
  arena_clear(&arena);
}
