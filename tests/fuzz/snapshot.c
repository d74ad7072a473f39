#include "snapshot.h"

#include "arch/architecture.h"
#include "base/numbers.h"
#include "fuzz.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FACT(owner, key) json_object_object_get(((const struct snapshot *)(owner))->facts, key)
#define AT(array, index) json_object_array_get_idx(array, index)
#define NUMBER(array, index) json_object_get_int64(AT(array, index))
#define COPY_TEXT(buffer, array, index)                                                            \
  snprintf(buffer, sizeof(buffer), "%s", json_object_get_string(AT(array, index)))

static bool answer(struct tl_call *call, bool is_known) {
  call->status = is_known ? TL_OK : TL_FAILED;
  return is_known;
}

unsigned char *snapshot_at(const struct snapshot *snapshot, uint64_t address) {
  const uint64_t *page = bsearch(&(uint64_t){address / SMALLEST_PAGE_BYTES}, snapshot->pages,
                                 snapshot->page_count, sizeof *page, compare_words);
  return page ? snapshot->bytes + (page - snapshot->pages) * SMALLEST_PAGE_BYTES +
                    address % SMALLEST_PAGE_BYTES
              : NULL;
}

bool snapshot_value(const struct snapshot *snapshot, const char *name, struct tl_value *value) {
  json_object *found = json_object_object_get(FACT(snapshot, "values"), name);
  if (found)
    *value = (struct tl_value){(tl_type)NUMBER(found, 0), .address = (uint64_t)NUMBER(found, 1)};
  return found;
}

static void identify(struct tl_call *call, struct tl_target *target) {
  target->kind = TL_TARGET_REMOTE;
  target->generation = ((const struct snapshot *)call->context)->generation;
  answer(call, true);
}

static void describe_module(struct tl_call *call, uint32_t index, struct tl_module *module) {
  json_object *modules = FACT(call->context, "modules"),
              *found = modules ? AT(modules, index) : NULL;
  if (!answer(call, found))
    return;
  module->base = (uint64_t)NUMBER(found, 0);
  COPY_TEXT(module->path, found, 1);
}

static void read_memory(struct tl_call *call, uint64_t address, void *buffer, uint64_t size) {
  for (uint64_t done = 0, count; done < size; done += count) {
    const unsigned char *bytes = snapshot_at(call->context, address + done);
    if (!answer(call, bytes))
      return;
    count = MIN(size - done, SMALLEST_PAGE_BYTES - (address + done) % SMALLEST_PAGE_BYTES);
    memcpy((char *)buffer + done, bytes, count);
  }
}

static void check_readable(struct tl_call *call, uint64_t address) {
  answer(call, snapshot_at(call->context, address));
}

static void write_memory(struct tl_call *call, uint64_t address, const void *bytes, uint64_t size) {
  (void)bytes, (void)size;
  check_readable(call, address);
}

static void evaluate(struct tl_call *call, const char *name, struct tl_value *value) {
  answer(call, snapshot_value(call->context, name, value));
}

static void find_type(struct tl_call *call, const char *name, tl_type *type) {
  *type = json_object_get_uint64(json_object_object_get(FACT(call->context, "names"), name));
  answer(call, *type != 0);
}

static json_object *type_of(const struct tl_call *call, tl_type type) {
  char key[24];
  snprintf(key, sizeof key, "%" PRIu64, type);
  return json_object_object_get(FACT(call->context, "types"), key);
}

static void describe_type(struct tl_call *call, tl_type type, struct tl_type_info *info) {
  json_object *found = type_of(call, type);
  if (!answer(call, found))
    return;
  *info = (struct tl_type_info){(int32_t)NUMBER(found, 0),
                                (uint32_t)json_object_array_length(AT(found, 4)),
                                (uint64_t)NUMBER(found, 2), .target = (tl_type)NUMBER(found, 3)};
  COPY_TEXT(info->name, found, 1);
}

static void name_type(struct tl_call *call, tl_type type, char *name, uint64_t size) {
  int length = snprintf(name, size, "%s", json_object_get_string(AT(type_of(call, type), 1)));
  answer(call, (uint64_t)length < size);
}

static void describe_member(struct tl_call *call, tl_type type, uint32_t index,
                            struct tl_member *member) {
  json_object *found = AT(AT(type_of(call, type), 4), index);
  *member = (struct tl_member){(tl_type)NUMBER(found, 1), NUMBER(found, 2),
                               (uint32_t)NUMBER(found, 3), .is_base = (int32_t)NUMBER(found, 4)};
  COPY_TEXT(member->name, found, 0);
  answer(call, true);
}

static void describe_argument(struct tl_call *call, tl_type type, uint32_t index,
                              tl_type *argument) {
  char key[48];
  snprintf(key, sizeof key, "%" PRIu64 ",%" PRIu32, type, index);
  *argument = json_object_get_uint64(json_object_object_get(FACT(call->context, "arguments"), key));
  answer(call, *argument != 0);
}

/* Only the first pages, where the heap is, which keeps `list` quick; and any stack. */
static void describe_region(struct tl_call *call, uint32_t index, struct tl_region *region) {
  enum { PAGES_LISTED = 16 };
  const struct snapshot *snapshot = call->context;
  json_object *stack = FACT(snapshot, "stack");
  if (stack && index == PAGES_LISTED && answer(call, true))
    *region = (struct tl_region){(uint64_t)NUMBER(stack, 0), (uint64_t)NUMBER(stack, 1), true};
  else if (answer(call, index < MIN(snapshot->page_count, PAGES_LISTED)))
    *region = (struct tl_region){snapshot->pages[index] * SMALLEST_PAGE_BYTES,
                                 (snapshot->pages[index] + 1) * SMALLEST_PAGE_BYTES, true};
}

static void read_register(struct tl_call *call, uint32_t level, const char *name, uint64_t *value) {
  json_object *found = json_object_object_get(FACT(call->context, "registers"), name);
  *value = json_object_get_uint64(found);
  answer(call, found && level == 0);
}

static void describe_frame(struct tl_call *call, uint32_t level, struct tl_frame *frame) {
  frame->pc = json_object_get_uint64(FACT(call->context, "pc"));
  read_register(call, level, "sp", &frame->sp);
}

/* Whatever takes long must ask, and then stop. */
static void interrupt(struct tl_call *call) {
  call->status = ((const struct snapshot *)call->context)->is_patient ? TL_OK : TL_INTERRUPTED;
}

void snapshot_restart(struct snapshot *snapshot) {
  tl_session_destroy(snapshot->session);
  snapshot->session = tl_session_create(&(struct tl_host){
      sizeof(struct tl_host), snapshot, identify, describe_module, read_memory, check_readable,
      evaluate, find_type, describe_type, describe_member, interrupt, .write_memory = write_memory,
      .describe_argument = describe_argument, .describe_region = describe_region,
      .describe_frame = describe_frame, .read_register = read_register, .name_type = name_type});
}

void snapshot_open(struct snapshot *snapshot, const char *path) {
  snapshot->facts = json_object_from_file(fuzz_format("%s.json", path));
  REQUIRE(snapshot->facts, path);
  snapshot->page_count = json_object_array_length(FACT(snapshot, "pages"));
  snapshot->pages = calloc(snapshot->page_count, sizeof *snapshot->pages);
  snapshot->bytes = calloc(snapshot->page_count, SMALLEST_PAGE_BYTES);
  for (size_t i = 0; i < snapshot->page_count; i++)
    snapshot->pages[i] = (uint64_t)NUMBER(FACT(snapshot, "pages"), i);
  FILE *file = fopen(fuzz_format("%s.bin", path), "rb");
  REQUIRE(file && fread(snapshot->bytes, SMALLEST_PAGE_BYTES, snapshot->page_count, file) ==
                      snapshot->page_count,
          path);
  fclose(file);
  snapshot_restart(snapshot);
  fuzz_run(snapshot->session, json_object_get_string(FACT(snapshot, "prelude")));
}

size_t snapshot_subject_count(const struct snapshot *snapshot) {
  return json_object_array_length(FACT(snapshot, "subjects"));
}

const char *snapshot_subject(const struct snapshot *snapshot, size_t number) {
  return json_object_get_string(AT(FACT(snapshot, "subjects"), number));
}

struct undo snapshot_change(const struct snapshot *snapshot, const uint64_t *words, size_t count,
                            struct change change) {
  size_t chosen = count > UINT16_MAX ? change.word * count / (UINT16_MAX + 1) : change.word % count;
  uint64_t *place = (uint64_t *)snapshot_at(snapshot, words[chosen]);
  if (!place)
    return (struct undo){0};
  uint64_t old = *place;
  uint64_t other = words[change.value % count];
  uint64_t bit = UINT64_C(1) << change.value % 64;
  const unsigned char *copied = snapshot_at(snapshot, other);
  unsigned shift = change.value / 256 % 8 * 8;
  const uint64_t choices[] = {change.value,
                              change.value % 70,
                              old + (uint64_t)(int8_t)change.value,
                              old ^ bit,
                              bit,
                              bit - 1,
                              0 - bit,
                              other,
                              copied ? *(const uint64_t *)copied : 0,
                              (old & ~(UINT64_C(255) << shift)) | change.value % 256 << shift};
  *place = choices[change.kind % COUNT_OF(choices)];
  return (struct undo){.place = place, .original = old};
}

void snapshot_undo(struct undo undo) {
  if (undo.place)
    *undo.place = undo.original;
}

size_t snapshot_open_all(const char *pattern, struct snapshot *snapshots, size_t limit) {
  glob_t found = {0};
  glob(fuzz_format("%s.json", pattern), 0, NULL, &found);
  size_t count = MIN(found.gl_pathc, limit);
  for (size_t i = 0; i < count; i++) {
    *strrchr(found.gl_pathv[i], '.') = '\0';
    snapshot_open(&snapshots[i], found.gl_pathv[i]);
  }
  globfree(&found);
  return count;
}
