/* `tensorloupe merge`: its files and its options. */
#include "base/array.h"
#include "tool/job.h"
#include "tool/tool.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

static void add_file(struct array *files, const char *path) {
  struct job_subject file = {.label = string_equals(path, "-")
                                          ? "the standard input"
                                          : string_printable(files->arena, path),
                             .path = path};
  array_append(files, &file, 1);
}

static int is_json_file(const struct dirent *entry) {
  return entry->d_name[0] != '.' && string_has_ending(entry->d_name, ".json");
}

static void add_file_or_folder(struct array *files, const char *path) {
  struct dirent **entries;
  int count = scandir(path, &entries, is_json_file, versionsort);
  if (count < 0) {
    add_file(files, path);
    return;
  }
  for (int i = 0; i < count; i++) {
    add_file(files, arena_format(files->arena, "%s%s%s", path,
                                 string_ends_with(path, "/") ? "" : "/", entries[i]->d_name));
    free(entries[i]);
  }
  free((void *)entries);
  if (count == 0)
    array_append(files,
                 &(struct job_subject){.label = string_printable(files->arena, path),
                                       .failure = "it has no .json files"},
                 1);
}

int tool_merge(int count, char **arguments, struct arena *arena, struct error *error) {
  struct array files = array_create(arena, sizeof(struct job_subject));
  struct text line = text_create(arena);
  text_add(&line, "merge");
  for (int i = 1; i < count; i++) {
    bool is_value = string_equals(arguments[i - 1], "--limit") ||
                    string_equals(arguments[i - 1], "--max-output");
    if (is_value || string_starts_with(arguments[i], "--"))
      text_format(&line, " %s", arguments[i]);
    else
      add_file_or_folder(&files, arguments[i]);
  }
  if (files.count == 0) {
    error_set(error, ERROR_REFUSED, "give the files that \"report --json --digests\" wrote");
    return STATUS_USAGE;
  }
  struct answer answer =
      job_run(line.data, (struct job_subjects){.items = files.items, .count = files.count}, arena);
  if (answer.status == STATUS_FAILED)
    error_set(error, ERROR_REFUSED, "%s", answer.text);
  else
    puts(answer.text);
  return answer.status;
}
