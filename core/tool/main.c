#include "base/text.h"
#include "command/help.h"
#include "tool/generate.h"

#include <stdio.h>

static const char USAGE[] =
    "usage: tensorloupe reference\n"
    "       tensorloupe layout generate [PATH] [--include FOLDER] [--output FILE]\n"
    "                                   [--string-abi old|new]\n"
    "\n"
    "reference prints the debugger commands, in Markdown.\n"
    "\n"
    "layout generate learns the layout of a PyTorch build from its headers, and keeps it in your\n"
    "cache folder. PATH is its libc10.so, or the package folder or prefix above that; without "
    "one,\n"
    "the torch that python3 finds. CXX names the compiler.\n";

static void print_reference(struct arena *arena) {
  struct text text = text_create(arena);
  help_write_reference(&text);
  fputs(text.data, stdout);
}

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++)
    if (string_equals(arguments[i], "--help") || string_equals(arguments[i], "-h"))
      return fputs(USAGE, stdout) < 0;
  bool generates = count >= 3 && string_equals(arguments[1], "layout") &&
                   string_equals(arguments[2], "generate");
  if (!generates && !(count == 2 && string_equals(arguments[1], "reference"))) {
    fputs(USAGE, stderr);
    return 2;
  }
  static jmp_buf out_of_memory;
  static struct arena arena = {.out_of_memory = &out_of_memory};
  static struct error error;
  if (setjmp(out_of_memory))
    error_set(&error, ERROR_REFUSED, "out of memory");
  else if (generates)
    generate_layout(count - 2, arguments + 2, &arena, &error);
  else
    print_reference(&arena);
  if (error.kind != ERROR_NONE)
    fprintf(stderr, "tensorloupe: %s\n", error.message);
  arena_clear(&arena);
  return error.kind != ERROR_NONE;
}
