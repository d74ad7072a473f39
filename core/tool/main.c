#include "base/numbers.h"
#include "command/help.h"
#include "tensorloupe.h"
#include "tool/tool.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static const char USAGE[] =
    "tensorloupe shows tensors by reading memory only.\n"
    "\n"
    "  tensorloupe gdb ARGS...              GDB, with tensorloupe loaded\n"
    "  tensorloupe lldb ARGS...             LLDB, likewise; GDB and LLDB name the programs\n"
    "  tensorloupe setup [gdb | lldb]       the line for each debugger's init file\n"
    "      --write, --remove                add it there, or take it out\n"
    "  tensorloupe core FILE                what went wrong, on one screen; no debugger is needed\n"
    "  tensorloupe core FILE... COMMAND...  any command on each core; that one is report\n"
    "  tensorloupe pid N... [COMMAND...]    the same on each process, which is paused meanwhile\n"
    "      --sysroot FOLDER                 where the files that a core names are\n"
    "      --gpu-core FILE                  the CUDA core dump that goes with it; one for each\n"
    "      --thread ID|all                  for stack; by default the crashed or main thread\n"
    "  tensorloupe pid N N...               where each rank of a job is, the odd ones first; or "
    "core\n"
    "  tensorloupe pid N N... compare       which parameters and buffers differ between the ranks\n"
    "  tensorloupe merge FILE...            both, from each rank's \"report --json --digests\"\n"
    "  tensorloupe layout generate [PATH]   learn a build of PyTorch, Paddle, OpenCV or Python\n"
    "      --include FOLDER, --output FILE, --string-abi old|new\n"
    "  tensorloupe help [COMMAND]           the commands: report, why, list, stack, print, "
    "save...\n"
    "  tensorloupe reference                all of them, in Markdown\n"
    "  tensorloupe --version\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 wrong arguments, 3 done but some memory could not be read.\n";

static int print_reference(int count, char **arguments, struct arena *arena, struct error *error) {
  (void)count;
  (void)arguments;
  (void)error;
  struct text text = text_create(arena);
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
    {.name = "help", .run = print_help},        {.name = "reference", .run = print_reference},
    {.name = "complete", .run = tool_complete}, {.name = "merge", .run = tool_merge},
};

static tool_command *find_command(const char *name) {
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
    fputs(USAGE, stderr);
    return STATUS_USAGE;
  }
  tool_command *run = find_command(arguments[0]);
  /* After `gdb` or `lldb`, --help is the debugger's own. After `complete`, it is being typed. */
  if (run != tool_launch && run != tool_complete && asks_for_help(count, arguments))
    return fputs(USAGE, stdout) < 0 ? STATUS_FAILED : STATUS_OK;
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
  setlocale(LC_CTYPE, "C.UTF-8");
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
