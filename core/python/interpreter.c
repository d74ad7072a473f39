#include "python/interpreter.h"

#include "base/attempt.h"
#include "base/numbers.h"
#include "layout/catalog.h"
#include "program/modules.h"
#include "python/attributes.h"
#include "python/containers.h"
#include "python/fields.h"
#include "python/framework.h"
#include "python/numbers.h"

#include <string.h>

/* What stays the same for as long as the process does. */
struct installed {
  struct layout *layout;
  const struct module *library;
  int minor;
  uint64_t runtime, metatype;
  const char *release, *origin;
};

/* What one request has found. */
struct finding {
  struct python *python;
  struct python_status status;
};

#define STATED_PAIR(X, id, path) {.field = F_##id, .statement = F_OFFSET_OF_##id},

static void overlay_stated_offsets(struct program *program, struct installed *installed) {
  enum { OFFSET_LIMIT = 1 << 20 };
  static const char COOKIE[8] = {'x', 'd', 'e', 'b', 'u', 'g', 'p', 'y'};
  static const struct {
    enum python_field field, statement;
  } STATED[] = {PYTHON_STATED_FIELDS(unused, STATED_PAIR)};
  struct layout_field *fields = installed->layout->fields;
  if (!fields[F_OFFSETS_COOKIE].bit_size)
    return;
  uint64_t cookie = layout_field_read(program, fields[F_OFFSETS_COOKIE], installed->runtime);
  if (memcmp(&cookie, COOKIE, sizeof COOKIE) != 0)
    error_set(&program->request->error, ERROR_INVALID, "its runtime state is damaged");
  for (size_t i = 0; i < COUNT_OF(STATED); i++) {
    struct layout_field statement = fields[STATED[i].statement];
    if (!statement.bit_size || !fields[STATED[i].field].bit_size)
      continue;
    uint64_t offset = layout_field_read(program, statement, installed->runtime);
    if (offset < OFFSET_LIMIT)
      fields[STATED[i].field].bit_offset = (uint32_t)(8 * offset);
  }
}

static uint64_t address_of(struct program *program, struct module *library, const char *name) {
  struct symbol symbol = {0};
  if (!symbols_find(program, library, name, &symbol))
    error_set(&program->request->error, ERROR_REFUSED, "it does not export %s", name);
  return symbol.address;
}

/* Returns false, with an error, if there is no layout for this build. */
static bool adopt_table(struct program *program, const struct build_identity *identity,
                        struct installed *installed, struct python_status *status) {
  struct request *request = program->request;
  bool is_supported = identity->major == 3 && identity->minor >= OLDEST_PYTHON_MINOR &&
                      identity->minor <= NEWEST_PYTHON_MINOR;
  if (!is_supported)
    return request_refuse(request, "only CPython 3.%d to 3.%d is known", OLDEST_PYTHON_MINOR,
                          NEWEST_PYTHON_MINOR);
  const char *origin;
  AUTO_JSON json_object *table =
      catalog_find(request->arena, &python_framework.schema, identity, &origin);
  if (!table) {
    status->lacks_table = identity->library->path;
    return request_refuse(request, "%s; run \"tensor layout generate\"", origin);
  }
  *installed = (struct installed){
      .layout = layout_create(&program->lasting, &python_framework.schema, table),
      .library = identity->library,
      .minor = identity->minor,
      .runtime = address_of(program, identity->library, "_PyRuntime"),
      .metatype = address_of(program, identity->library, "PyType_Type"),
      .release = arena_format(&program->lasting, "%s", status->release),
      .origin = string_printable(&program->lasting, origin)};
  overlay_stated_offsets(program, installed);
  return request_ok(request);
}

/* Null if the program has no Python, and null with an error if it has one that cannot be read. */
static const struct installed *find_installed(struct program *program,
                                              struct python_status *status) {
  struct request *request = program->request;
  void **memo = program_memo(program, &python_framework);
  if (*memo)
    return *memo;
  struct build_identity identity;
  if (!framework_identify(program, &python_framework, &identity)) {
    if (modules_find(program, "libpypy"))
      error_set(&request->error, ERROR_REFUSED, "it is PyPy, and only CPython is known");
    return NULL;
  }
  status->release = identity.major
                        ? arena_format(&request->results, "%s", identity.traits + strlen("python "))
                        : "older than 3.10";
  struct installed installed;
  if (!adopt_table(program, &identity, &installed, status))
    return NULL;
  *memo = memcpy(ARENA_NEW(&program->lasting, struct installed, 1), &installed, sizeof installed);
  return *memo;
}

/* The main interpreter is the oldest, and so the last in the list. */
static uint64_t main_interpreter(struct python *python) {
  uint64_t interpreter = python_read_field(python, python->runtime, F_RUNTIME_INTERPRETERS);
  for (int i = 0; i < INTERPRETER_LIMIT; i++) {
    uint64_t older = python_read_field(python, interpreter, F_INTERPRETER_NEXT);
    if (!older)
      break;
    interpreter = older;
  }
  return interpreter;
}

/* Reading sys.hexversion takes most of the layout, so it shows whether that is the right one. */
static bool start_reading(struct python *python) {
  uint64_t interpreter = main_interpreter(python);
  python->sys = python_read_field(python, interpreter, F_INTERPRETER_SYS);
  int64_t version;
  if (python_integer(python, python_dict_get(python, python->sys, "hexversion"), &version) &&
      (version >> 16 & 0xff) == python->minor)
    return true;
  if (python->lacked_memory)
    return request_refuse(python->request, "the core lacks its state");
  if (!interpreter)
    return request_refuse(python->request, "it has not started, or has finished");
  return request_refuse(python->request,
                        "it is starting or finishing, is damaged, or does not fit its table");
}

static struct python_cache *cache_for(struct program *program) {
  static const char MEMO_KEY;
  void **memo = program_stop_memo(program, &MEMO_KEY);
  struct python_cache *cache = *memo;
  if (cache && !cache->is_in_doubt)
    return cache;
  struct arena *arena = program_stop_arena(program);
  cache = ARENA_NEW(arena, struct python_cache, 1);
  *cache = (struct python_cache){.arena = arena,
                                 .types = address_map_create(arena),
                                 .texts = address_map_create(arena),
                                 .class_answers = address_map_create(arena)};
  *memo = cache;
  return cache;
}

static void find(struct program *program, struct finding *finding) {
  struct request *request = program->request;
  const struct installed *installed = find_installed(program, &finding->status);
  if (!installed)
    return;
  finding->status.release = installed->release;
  finding->status.origin = installed->origin;
  struct python *python = ARENA_NEW(&request->results, struct python, 1);
  *python = (struct python){.program = program,
                            .request = request,
                            .layout = installed->layout,
                            .minor = installed->minor,
                            .library = installed->library,
                            .runtime = installed->runtime,
                            .metatype = installed->metatype,
                            .cache = cache_for(program)};
  if (start_reading(python))
    finding->python = python;
}

static const struct finding *finding_of(struct program *program) {
  static const struct finding NOTHING;
  struct request *request = program->request;
  void **memo = program_request_memo(program, &python_framework);
  if (*memo)
    return *memo;
  if (!request_ok(request) || program->why_not_at_hand)
    return &NOTHING;
  struct finding *finding = ARENA_NEW(&request->results, struct finding, 1);
  *memo = finding;
  struct error failure;
  struct attempt attempt = attempt_begin(request);
  find(program, finding);
  attempt_end_keeping(attempt, ERRORS_OF_ANY_KIND, &failure);
  const char *release = finding->status.release;
  if (failure.kind != ERROR_NONE)
    finding->status.why_unread =
        arena_format(&request->results, "Python%s%s is not read: %s", release ? " " : "",
                     release ? release : "", failure.message);
  return finding;
}

struct python *python_of(struct program *program) {
  return finding_of(program)->python;
}

struct python_status python_status_of(struct program *program) {
  return finding_of(program)->status;
}

uint64_t python_module_globals(struct python *python, const char *name) {
  uint64_t modules = python_dict_get(python, python->sys, "modules");
  return python_instance_dict(python, python_dict_get(python, modules, name));
}
