#include "base/numbers.h"
#include "command/help.h"
#include "tensorloupe.h"
#include "tool/complete.h"
#include "tool/man_page.h"
#include "tool/tool.h"
#include "tool/usage.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int print_document(int count, char **arguments, struct arena *arena, struct error *error) {
  (void)count;
  (void)error;
  struct text text = text_create(arena);
  if (string_equals(arguments[0], "manual"))
    man_page_write(&text);
  else
    help_write_reference(&text);
  fputs(text.data, stdout);
  return STATUS_OK;
}

static int print_help(int count, char **arguments, struct arena *arena, struct error *error) {
  struct tl_session *session = tl_session_create(&(struct tl_host){.size = sizeof(struct tl_host)});
  const char *text = CANNOT_START;
  if (session && tl_run(session, arena_format(arena, "help %s", count > 1 ? arguments[1] : ""),
                        &text) == TL_OK)
    puts(text);
  else
    error_set(error, ERROR_REFUSED, "%s", text);
  tl_session_destroy(session);
  return error->kind ? STATUS_USAGE : STATUS_OK;
}

static const struct {
  const char *name;
  tool_command *run;
} TOOL_COMMANDS[] = {
    {.name = "gdb", .run = tool_launch},        {.name = "lldb", .run = tool_launch},
    {.name = "setup", .run = tool_setup},       {.name = "core", .run = tool_inspect},
    {.name = "pid", .run = tool_inspect},       {.name = "layout", .run = tool_generate},
    {.name = "help", .run = print_help},        {.name = "reference", .run = print_document},
    {.name = "manual", .run = print_document},  {.name = "completion", .run = tool_completion},
    {.name = "complete", .run = tool_complete}, {.name = "merge", .run = tool_merge},
};

static tool_command *find_subcommand(const char *name) {
  for (size_t i = 0; i < COUNT_OF(TOOL_COMMANDS); i++)
    if (string_equals(TOOL_COMMANDS[i].name, name))
      return TOOL_COMMANDS[i].run;
  return NULL;
}

static bool asks_for_help(int count, char **arguments) {
  for (int i = 0; i < count; i++)
    if (string_equals(arguments[i], "--help") || string_equals(arguments[i], "-h"))
      return true;
  return false;
}

static int dispatch(int count, char **arguments, struct arena *arena, struct error *error) {
  if (count == 0) {
    fputs(usage_summary(arena), stderr);
    return STATUS_USAGE;
  }
  tool_command *run = find_subcommand(arguments[0]);
  /* After `gdb` or `lldb`, --help is the debugger's own. After `complete`, it is being typed. */
  if (run != tool_launch && run != tool_complete && asks_for_help(count, arguments))
    return fputs(usage_summary(arena), stdout) < 0 ? STATUS_FAILED : STATUS_OK;
  if (string_equals(arguments[0], "--version"))
    return puts("tensorloupe " TL_VERSION) < 0 ? STATUS_FAILED : STATUS_OK;
  if (!run) {
    error_set(error, ERROR_REFUSED, "\"%s\" is not a command: see --help", arguments[0]);
    return STATUS_USAGE;
  }
  return run(count, arguments, arena, error);
}

int main(int count, char **arguments) {
  /* Static, so that they keep their values across a longjmp. */
  static jmp_buf out_of_memory;
  static struct arena arena = {.out_of_memory = &out_of_memory};
  static struct error error;
  static int status = STATUS_FAILED;
  if (setjmp(out_of_memory))
    error_set(&error, ERROR_REFUSED, "out of memory");
  else
    status = dispatch(count - 1, arguments + 1, &arena, &error);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    error_set(&error, ERROR_REFUSED, "cannot write the output: %s", strerror(errno));
    status = STATUS_FAILED;
  }
  if (error.kind != ERROR_NONE)
    fprintf(stderr, "tensorloupe: %s\n", error.message);
  arena_clear(&arena);
  return status;
}
