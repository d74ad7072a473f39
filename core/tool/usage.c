#include "tool/usage.h"

static const struct tool_option NO_OPTIONS[] = {{0}};

static const struct tool_option SETUP_OPTIONS[] = {
    {.name = "--write", .help = "add it there, in place of any older one"},
    {.name = "--remove", .help = "take it out"},
    {0},
};

static const struct tool_option INSPECTION_OPTIONS[] = {
    {.name = "--sysroot", .value = "FOLDER", .help = "where the files that a core names are"},
    {.name = "--gpu-core",
     .value = "FILE",
     .help = "the CUDA core dump that goes with it; one for each"},
    {.name = "--thread",
     .value = "ID|all",
     .help = "for stack; by default the crashed or main thread"},
    {.name = "--json", .help = "answer in JSON"},
    {0},
};

static const struct tool_option GENERATE_OPTIONS[] = {
    {.name = "--include", .value = "FOLDER", .help = "its headers, if they are not beside it"},
    {.name = "--output", .value = "FILE", .help = "write the table here, and not to the cache"},
    {.name = "--string-abi",
     .value = "old|new",
     .help = "with --output: for that ABI of std::string"},
    {0},
};

const struct tool_usage TOOL_USAGES[] = {
    {.name = "gdb",
     .arguments = "ARGS...",
     .summary = "GDB, with tensorloupe loaded",
     .details = "A compressed core among the arguments is unpacked for it."},
    {.name = "lldb",
     .arguments = "ARGS...",
     .summary = "LLDB, with tensorloupe loaded; $GDB and $LLDB name the programs"},
    {.name = "setup",
     .arguments = "[gdb | lldb]",
     .summary = "the line for each debugger's init file",
     .options = SETUP_OPTIONS},
    {.name = "core",
     .arguments = "FILE",
     .summary = "what went wrong, on one screen; no debugger is needed",
     .details = "The core may be compressed with zstd, lz4, xz or gzip.",
     .options = INSPECTION_OPTIONS},
    {.name = "core",
     .arguments = "FILE... COMMAND...",
     .summary = "any command on each core; the default is report",
     .options = INSPECTION_OPTIONS},
    {.name = "pid",
     .arguments = "N... [COMMAND...]",
     .summary = "any command on each process, which is paused meanwhile",
     .details = "It needs the permission that a debugger needs to attach.",
     .options = INSPECTION_OPTIONS},
    {.name = "pid",
     .arguments = "N N...",
     .summary = "where each rank of a job is, the odd ones first; also with core"},
    {.name = "pid",
     .arguments = "N N... compare",
     .summary = "which parameters and buffers differ between the ranks"},
    {.name = "merge",
     .arguments = "FILE...",
     .summary = "join what each rank's \"report --json --digests\" wrote"},
    {.name = "layout",
     .arguments = "generate [PATH]",
     .summary = "learn a build of PyTorch, Paddle, OpenCV or Python",
     .details = "PATH is its library, or a folder above that. By default it is the PyTorch of "
                "python3. It needs a C++20 compiler.",
     .options = GENERATE_OPTIONS},
    {.name = "help",
     .arguments = "[COMMAND]",
     .summary = "the commands: report, why, list, stack, print, save..."},
    {.name = "reference", .arguments = "", .summary = "every command and option, in Markdown"},
    {.name = "manual", .arguments = "", .summary = "the man page, in roff"},
    {.name = "completion",
     .arguments = "bash|zsh|fish",
     .summary = "the script that makes Tab work in that shell",
     .details = "Add it to ~/.bashrc or ~/.zshrc, or save it as "
                "~/.config/fish/completions/tensorloupe.fish."},
    {.name = "--help", .arguments = "", .summary = "a summary of the subcommands"},
    {.name = "--version", .arguments = "", .summary = "the release"},
    {0},
};

const struct tool_usage *usage_find(const char *name) {
  for (const struct tool_usage *usage = TOOL_USAGES; usage->name; usage++)
    if (string_equals(usage->name, name))
      return usage;
  return NULL;
}

const struct tool_option *usage_options_to_show(const struct tool_usage *usage) {
  const struct tool_usage *next = usage + 1;
  return usage->options && usage->options != next->options ? usage->options : NO_OPTIONS;
}

const char *usage_spell(struct arena *arena, const struct tool_usage *usage) {
  return arena_format(arena, "tensorloupe %s%s%s", usage->name, *usage->arguments ? " " : "",
                      usage->arguments);
}

const char *usage_spell_option(struct arena *arena, const struct tool_option *option) {
  return option->value ? arena_format(arena, "%s %s", option->name, option->value) : option->name;
}

const char *usage_summary(struct arena *arena) {
  struct text text = text_create(arena);
  text_add(&text, "tensorloupe shows tensors by reading memory only.\n\n");
  for (const struct tool_usage *usage = TOOL_USAGES; usage->name; usage++) {
    text_format(&text, "  %-36s  %s\n", usage_spell(arena, usage), usage->summary);
    for (const struct tool_option *option = usage_options_to_show(usage); option->name; option++)
      text_format(&text, "      %-32s  %s\n", usage_spell_option(arena, option), option->help);
  }
  text_add(&text, "\nExit status: 0 done, 1 failed, 2 wrong arguments, 3 done but some memory "
                  "could not be read.\n");
  return text.data;
}
