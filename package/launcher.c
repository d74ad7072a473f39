/* The wheel's bin/tensorloupe. The executable must stay beside its library and its plugin, and a
 * wheel can hold no link to it. A console script would start a Python for each command and each
 * Tab, and that changes the locale and the signals that a debugger and its program inherit. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char FROM_OWN_FOLDER[] = "/../libexec/tensorloupe/tensorloupe";

int main(int count, char **arguments) {
  (void)count;
  char path[PATH_MAX + sizeof FROM_OWN_FOLDER];
  if (!realpath("/proc/self/exe", path)) {
    fprintf(stderr, "tensorloupe: cannot read /proc/self/exe: %s\n", strerror(errno));
    return EXIT_FAILURE;
  }
  memcpy(strrchr(path, '/'), FROM_OWN_FOLDER, sizeof FROM_OWN_FOLDER);
  execv(path, arguments);
  fprintf(stderr, "tensorloupe: cannot run %s: %s: install tensorloupe again\n", path,
          strerror(errno));
  return EXIT_FAILURE;
}
