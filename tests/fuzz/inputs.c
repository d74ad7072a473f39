/* The targets whose input is a command line, an expression or a file. */
#include "arch/supported.h"
#include "base/numbers.h"
#include "fuzz.h"
#include "layout/catalog.h"
#include "memory/core_open.h"
#include "program/frame_names.h"
#include "program/lifecycle.h"
#include "search/sweep.h"
#include "session/session.h"
#include "snapshot.h"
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

/* Messages quote the expression, so its own control characters would be blamed on the answer. */
static char *printable_copy(const uint8_t *data, size_t size) {
  char *copy = strndup((const char *)data, size);
  for (char *at = copy; *at; at++)
    if (*at < ' ' || *at > '~')
      *at = ' ';
  return copy;
}

/* Puts the input in each kind of place where a command takes an expression. */
void fuzz_expressions(const uint8_t *data, size_t size) {
  static const char *const PLACES[][2] = {
      {"print ", ""},
      {"print input[", "]"},
      {"print ", " --dtype int16 --shape 2"},
      {"print data --shape ", ""},
      {"find input >= ", ""},
      {"diff input, ", ""},
      {"set local[0] = ", ""},
      {"info ", " --json"},
  };
  struct tl_session *session = session_on("snapshot-operator");
  char *expression = printable_copy(data, size);
  for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
    const char *text;
    enum tl_status status =
        tl_run(session, fuzz_format("%s%s%s", PLACES[i][0], expression, PLACES[i][1]), &text);
    fuzz_check_text(text);
    REQUIRE(status == TL_OK || (*text && !strchr(text, '\n')), expression);
  }
  free(expression);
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
  write_input("input.safetensors", data, size);
  fuzz_run(session_on("snapshot-described"), "diff input.safetensors, input.safetensors --json");
}

static bool is_anything(const void *context, const unsigned char *object) {
  (void)context;
  return object[sizeof(uint64_t)] != 0;
}

/* The seed has no PyTorch, so the steps that `list` and `stack` would take are taken here. */
static void walk_core(const struct tl_host *host) {
  static jmp_buf unused;
  struct request request = {0};
  struct program program;
  request_begin(&request, NULL, &unused);
  program_init(&program, host, &unused);
  program_join_request(&program, &request);
  struct regions regions = space_list_regions(program.memory, &request);
  sweep_run(&program,
            &(struct sweep_plan){
                .regions = &regions,
                .filter = &(struct object_filter){.object_size = 200, .is_plausible = is_anything},
                .threads = 1},
            request.arena);
  struct frames frames = frames_list(&program, &regions);
  frames_name(&program, &frames);
  for (int i = 0; i < frames.count; i++)
    fuzz_check_text(frames.items[i].function);
  request_end(&request);
  program_deinit(&program);
}

void fuzz_cores(const uint8_t *data, size_t size) {
  static jmp_buf unused;
  struct arena arena = {.out_of_memory = &unused};
  write_input("input.core", data, size);
  struct core_file *core = core_file_open(&arena, "input.core", 0, &(struct error){0});
  core_file_close(core);
  struct plain_host plain = {.identity = {.kind = TL_TARGET_CORE, .core_path = "input.core"},
                             .architecture = core ? core->architecture : architecture_default(),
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

/* The seeds have memory at this address. Matching a kernel's pointers searches the snapshot, which
 * takes far longer than the rest, so most inputs get a session that has no program. */
void fuzz_gpu(const uint8_t *data, size_t size) {
  enum { SHARE = 16 };
  write_input("input.gpu", data, size);
  struct tl_session *alone = tl_session_create(&(struct tl_host){.size = sizeof(struct tl_host)});
  bool is_open = fuzz_run(alone, "config gpu-core input.gpu") == TL_OK;
  fuzz_run(alone, "kernel");
  fuzz_run(alone, "kernel 1 --json");
  tl_session_destroy(alone);

  struct tl_session *session = session_on("snapshot-operator");
  if (!is_open || fuzz_run(session, "config gpu-core input.gpu") != TL_OK)
    return;
  if (string_hash(STRING_HASH_SEED, data, size) % SHARE == 0)
    fuzz_run(session, "kernel --json");
  fuzz_run(session, "print cuda");
  fuzz_run(session, "print 0x302000000 --dtype int8 --shape 90");
  fuzz_run(session, "stats 0x302000010 --dtype int8 --shape 40 --json");
}

void fuzz_reports(const uint8_t *data, size_t size) {
  write_input("input.json", data, size);
  struct job_subject file = {.label = "input.json", .path = "input.json"};
  struct job_subjects job = {.items = &file, .count = 1};
  struct tl_session *session = tl_session_create(&(struct tl_host){.size = sizeof(struct tl_host)});
  const char *text;
  session_run_on_job(session, "merge", job, &text);
  fuzz_check_text(text);
  if (session_run_on_job(session, "merge --json", job, &text) == TL_OK)
    fuzz_check_json(text);
  tl_session_destroy(session);
}
