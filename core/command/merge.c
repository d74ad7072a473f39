#include "base/cleanup.h"
#include "base/files.h"
#include "command/command.h"
#include "ranks/merging.h"
#include "render/forms/job.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum { FILE_LIMIT = 1 << 30 };

static void add_stream(struct merging *merging, struct participant origin, int file) {
  struct text text = text_create(merging->request->arena);
  text_add_file(&text, file);
  merging_add_text(merging, origin, text.data, text.length);
}

/* A pipe is how a shell passes on a command's output. */
static void add_file(struct merging *merging, struct participant origin, const char *path) {
  WITH_SCRATCH(merging->request);
  struct stat status;
  if (string_equals(path, "-")) {
    add_stream(merging, origin, STDIN_FILENO);
  } else if (stat(path, &status) != 0) {
    merging_add_failure(merging, origin, strerror(errno));
  } else if (S_ISFIFO(status.st_mode)) {
    AUTO_CLOSE int pipe = open(path, O_RDONLY | O_CLOEXEC);
    add_stream(merging, origin, pipe);
  } else {
    struct error error = {0};
    size_t size;
    const char *text = files_read(merging->request->arena, path, FILE_LIMIT, &size, &error);
    if (text)
      merging_add_text(merging, origin, text, size);
    else
      merging_add_failure(merging, origin, error.message);
  }
}

static void tell_places(const struct merging *merging, const struct result *result,
                        struct job_subjects job) {
  for (size_t i = 0; i < job.count; i++)
    job.items[i].place = -1;
  if (merging->roll.members.count != job.count)
    return;
  int number = 0;
  for (const struct result *place = result_first(result, "places"); place;
       place = place->next, number++)
    for (const struct result *each = result_first(place, "positions"); each; each = each->next)
      job.items[each->number.number.integer].place = number;
}

static bool run(struct invocation *invocation) {
  struct request *request = invocation->request;
  struct job_subjects job = invocation->job;
  struct merging *merging = merging_create(request);
  for (size_t i = 0; i < job.count; i++) {
    if (!request_keep_going(request, "merging", (double)i / (double)job.count))
      return false;
    const struct job_subject *subject = &job.items[i];
    struct participant origin = {.label = subject->label, .command = subject->command};
    if (subject->failure)
      merging_add_failure(merging, origin, subject->failure);
    else if (subject->report)
      merging_add_text(merging, origin, subject->report, strlen(subject->report));
    else
      add_file(merging, origin, subject->path);
  }
  bool is_done = merging_describe(merging, invocation->result);
  request->is_partial |= result_first(invocation->result, "unread") != NULL;
  tell_places(merging, invocation->result, job);
  result_add_integer(result_details(invocation->result), "limit",
                     invocation->options.numbers[OPTION_LIMIT]);
  return is_done;
}

const struct command merge_command = {
    .name = "merge",
    .arguments = "",
    .shell_usage = "tensorloupe merge FILE...",
    .summary = "Join the ranks' reports: where each is, and which tensors differ",
    .details =
        "Each FILE has what \"report --json --digests\" wrote, for one rank or several. A folder\n"
        "stands for its .json files, and - for the standard input. One that is missing or damaged\n"
        "is named, and the rest are merged.",
    .options = OPTION(LIMIT) | OPTION(JSON),
    .run = run,
    .form = form_job,
};
