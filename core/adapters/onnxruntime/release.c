#include "adapters/onnxruntime/release.h"

#include "arch/supported.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/memory.h"
#include "program/modules.h"
#include "program/symbols.h"

#include <inttypes.h>
#include <string.h>

enum { CODE_LIMIT = 32, NUMBER_LIMIT = 32 };

static const struct onnxruntime_layout UP_TO_1_22 = {.device_at = 116, .byte_offset_at = 120};
static const struct onnxruntime_layout FROM_1_23 = {
    .device_at = 136, .byte_offset_at = 152, .has_vendor = true};

/* scripts/matrix.py installs and tests each of these. */
static const struct onnxruntime_release RELEASES[] = {
    {.number = "1.15.1", .layout = &UP_TO_1_22}, {.number = "1.16.3", .layout = &UP_TO_1_22},
    {.number = "1.19.0", .layout = &UP_TO_1_22}, {.number = "1.19.2", .layout = &UP_TO_1_22},
    {.number = "1.20.0", .layout = &UP_TO_1_22}, {.number = "1.20.1", .layout = &UP_TO_1_22},
    {.number = "1.21.0", .layout = &UP_TO_1_22}, {.number = "1.21.1", .layout = &UP_TO_1_22},
    {.number = "1.22.0", .layout = &UP_TO_1_22}, {.number = "1.22.1", .layout = &UP_TO_1_22},
    {.number = "1.23.0", .layout = &FROM_1_23},  {.number = "1.23.1", .layout = &FROM_1_23},
    {.number = "1.23.2", .layout = &FROM_1_23},  {.number = "1.24.1", .layout = &FROM_1_23},
    {.number = "1.24.2", .layout = &FROM_1_23},  {.number = "1.24.3", .layout = &FROM_1_23},
    {.number = "1.24.4", .layout = &FROM_1_23},  {.number = "1.25.0", .layout = &FROM_1_23},
    {.number = "1.25.1", .layout = &FROM_1_23},  {.number = "1.26.0", .layout = &FROM_1_23},
    {.number = "1.27.0", .layout = &FROM_1_23},  {.number = "1.28.0", .layout = &FROM_1_23},
    {.number = "1.29.0", .layout = &FROM_1_23},  {.number = "1.30.0", .layout = &FROM_1_23},
    {.number = "1.31.0", .layout = &FROM_1_23},  {.number = "1.31.1", .layout = &FROM_1_23},
    {.number = "1.32.0", .layout = &FROM_1_23},
};

/* What `OrtGetApiBase()->GetVersionString()` would give, or null. A file's name proves nothing. */
static const char *read_stated_number(struct program *program, struct module *module) {
  enum { GET_VERSION_STRING_AT = 8 };
  struct symbol get_api_base;
  if (!symbols_find(program, module, "OrtGetApiBase", &get_api_base))
    return NULL;
  uint64_t api_base = memory_address_returned_by(program, get_api_base.address, CODE_LIMIT);
  if (!api_base)
    return NULL;
  uint64_t get_version_string = memory_word(program, api_base + GET_VERSION_STRING_AT);
  uint64_t number = memory_address_returned_by(program, get_version_string, CODE_LIMIT);
  return number ? memory_string(program, number, NUMBER_LIMIT) : NULL;
}

static const struct onnxruntime_release *release_numbered(const char *number) {
  for (size_t i = 0; i < COUNT_OF(RELEASES); i++)
    if (string_equals(RELEASES[i].number, number))
      return &RELEASES[i];
  return NULL;
}

static const char *list_known_releases(struct arena *arena) {
  struct text text = text_create(arena);
  for (size_t i = 0; i < COUNT_OF(RELEASES); i++)
    text_format(&text, "%s%s", i ? ", " : "", RELEASES[i].number);
  return text.data;
}

static const struct onnxruntime_release *identify(struct program *program, struct module *module) {
  struct request *request = program->request;
  if (!architecture_is_implied(program->architecture)) {
    error_set(&request->error, ERROR_UNKNOWN_LAYOUT,
              "the layouts of ONNX Runtime for %s are not known", program->architecture->name);
    return NULL;
  }
  const char *number = read_stated_number(program, module);
  const struct onnxruntime_release *release = number ? release_numbered(number) : NULL;
  if (!number)
    error_set(&request->error, ERROR_UNKNOWN_LAYOUT,
              "the ONNX Runtime that is linked into %.200s does not state its release",
              string_printable(request->arena, basename(module->path)));
  else if (!release)
    error_set(&request->error, ERROR_UNKNOWN_LAYOUT,
              "ONNX Runtime %s is not a known release; those are %s", number,
              list_known_releases(request->arena));
  return request_ok(request) ? release : NULL;
}

const struct onnxruntime_release *onnxruntime_release_at(struct program *program,
                                                         uint64_t address) {
  struct module *module = modules_before(program, address);
  if (!module) {
    error_set(&program->request->error, ERROR_INVALID, "0x%" PRIx64 " is in no library", address);
    return NULL;
  }
  struct address_map *by_module = program_memo_map(program, RELEASES);
  const struct onnxruntime_release *release = address_map_get_pointer(by_module, module->base);
  if (!release)
    release = identify(program, module);
  if (release)
    address_map_put_pointer(by_module, module->base, release);
  return release;
}
