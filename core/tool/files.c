#include "tool/files.h"

#include "base/output_file.h"
#include "base/text.h"

#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

bool files_write(struct arena *arena, const char *path, const char *content, struct error *error) {
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
    mkdir(arena_copy(arena, path, (size_t)(slash - path)), 0777); /* opening reports any failure */
  struct output_file file;
  if (!output_file_open(&file, arena, path, true, error))
    return false;
  output_file_write(&file, content, strlen(content));
  return output_file_close(&file);
}

const char *files_read(struct arena *arena, const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  struct text content = text_create(arena);
  char block[4096];
  for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
    text_add_span(&content, block, count);
  fclose(file);
  return content.data;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

void files_remove_tree(const char *folder) {
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
