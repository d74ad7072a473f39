#include "memory/proc.h"

#include "base/cleanup.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long process_status(long pid, const char *label) {
  char path[64];
  char status[4096] = "";
  snprintf(path, sizeof path, "/proc/%ld/status", pid);
  AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
  if (read(file, status, sizeof status - 1) <= 0)
    return 0;
  const char *line = strstr(status, label);
  return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

/* A line is `START-END rw-p OFFSET DEVICE INODE PATH`. Returns null for anything else. */
static struct process_mapping *parse_mapping(struct arena *arena, char *line) {
  uint64_t start = strtoull(line, &line, 16);
  if (*line != '-')
    return NULL;
  uint64_t end = strtoull(line + strlen("-"), &line, 16);
  if (strlen(line) < strlen(" rw-p"))
    return NULL;
  char *permissions = line + strlen(" ");
  struct process_mapping *mapping = ARENA_NEW(arena, struct process_mapping, 1);
  mapping->start = start;
  mapping->end = end;
  mapping->is_readable = permissions[0] == 'r';
  mapping->is_writable = permissions[1] == 'w';
  mapping->is_private = permissions[3] == 'p';
  mapping->offset = strtoull(permissions + strlen("rw-p"), &line, 16);
  mapping->path = line + strcspn(line, "/[");
  return mapping;
}

struct process_mapping *process_mappings_in(struct arena *arena, char *text) {
  struct process_mapping *first = NULL;
  struct process_mapping **end = &first;
  while (strchr(text, '\n')) {
    *end = parse_mapping(arena, strsep(&text, "\n"));
    if (*end)
      end = &(*end)->next;
  }
  return first;
}

struct process_mapping *process_mappings(struct arena *arena, int pid) {
  AUTO_CLOSE int file = open(arena_format(arena, "/proc/%d/maps", pid), O_RDONLY | O_CLOEXEC);
  struct text text = text_create(arena);
  text_add_file(&text, file);
  return process_mappings_in(arena, text.data);
}

const char *process_own_folder(struct arena *arena) {
  static const char IN_THIS_FILE = 1;
  const struct process_mapping *mapping = process_mappings(arena, getpid());
  while (mapping && mapping->end <= (uintptr_t)&IN_THIS_FILE)
    mapping = mapping->next;
  const char *slash = mapping ? strrchr(mapping->path, '/') : NULL;
  return slash ? arena_copy(arena, mapping->path, (size_t)(slash - mapping->path)) : ".";
}
