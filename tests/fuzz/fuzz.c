#include "fuzz.h"

#include "base/json.h"
#include "base/numbers.h"
#include "base/output_file.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. A fuzzed command must not write
 * where it likes, or start a compiler. */
bool __real_output_file_open(struct output_file *, struct arena *, const char *, bool,
                             struct error *);
bool __wrap_output_file_open(struct output_file *file, struct arena *arena, const char *path,
                             bool replace, struct error *error) {
  (void)path, (void)replace;
  return __real_output_file_open(file, arena, "output", true, error);
}

int __real_open(const char *, int, ...);
int __wrap_open(const char *path, int flags, ...) {
  bool is_ours = *path != '/' && !strstr(path, "..");
  if (flags & O_CREAT)
    return __real_open("/dev/null", O_WRONLY);
  return __real_open(
      is_ours || strstr(path, "/tests/programs/") || strstr(path, "/fuzz/") ? path : "absent",
      flags);
}

bool __wrap_child_run(const char *const *arguments, struct text *output) {
  (void)arguments, (void)output;
  return false;
}
/* NOLINTEND(bugprone-reserved-identifier) */

const char *fuzz_format(const char *format, ...) {
  static char text[8192];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return text;
}

void fuzz_check_text(const char *text) {
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    REQUIRE((*c >= ' ' || *c == '\n') && *c != 0x7f && !(*c == 0xc2 && (c[1] & 0xe0) == 0x80),
            text);
}

void fuzz_check_json(const char *text) {
  json_tokener *tokener = json_tokener_new();
  json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
  json_object_put(json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1));
  REQUIRE(json_tokener_get_error(tokener) == json_tokener_success, text);
  json_tokener_free(tokener);
}

enum tl_status fuzz_run(struct tl_session *session, const char *line) {
  const char *text;
  enum tl_status status = tl_run(session, line, &text);
  fuzz_check_text(text);
  REQUIRE(status == TL_OK || !strchr(text, '\n'), text);
  if (status == TL_OK && strstr(line, " --json"))
    fuzz_check_json(text);
  return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct {
    const char *name;
    fuzz_target *run;
  } TARGETS[] = {
      {"memory", fuzz_memory},
      {"commands", fuzz_commands},
      {"cores", fuzz_cores},
      {"tables", fuzz_tables},
      {"descriptions", fuzz_descriptions},
      {"npy", fuzz_npy},
      {"expressions", fuzz_expressions},
      {"python", fuzz_python},
      {"gpu", fuzz_gpu},
      {"reports", fuzz_reports},
  };
  size_t i = 0;
  while (i < COUNT_OF(TARGETS) && !string_equals(TARGETS[i].name, getenv("FUZZ_TARGET")))
    i++;
  REQUIRE(i < COUNT_OF(TARGETS), "FUZZ_TARGET names no target");
  TARGETS[i].run(data, size);
  return 0;
}
