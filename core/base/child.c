#include "base/child.h"

#include "base/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

/* Closes `output`, so that the child has the only copy. Returns 0, or an errno value. */
static int spawn(const char *const *arguments, int output, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  int fault = posix_spawnp(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(output);
  return fault;
}

bool child_run(const char *const *arguments, struct text *output) {
  enum { READ_END, WRITE_END };
  int ends[] = {[READ_END] = -1, [WRITE_END] = -1};
  pid_t child = 0;
  int fault;
  if (pipe2(ends, O_CLOEXEC) == 0)
    fault = spawn(arguments, ends[WRITE_END], &child);
  else
    fault = errno;
  AUTO_CLOSE int from_child = ends[READ_END];
  if (fault) {
    text_format(output, "cannot run %s: %s", arguments[0], strerror(fault));
    return false;
  }
  text_add_file(output, from_child);
  int status = 1; /* a failure, unless waiting says otherwise */
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0;
}
