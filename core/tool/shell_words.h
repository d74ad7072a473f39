/* Reading an unfinished command line as a shell would, for completion. */
#pragma once

#include "base/array.h"

/* Returns the words of `line` as `char *`, without their quotes and backslashes. The last is the
 * one that is being typed, and is empty if the line ends with a space. A quote may be left open. */
struct array shell_words_split(struct arena *arena, const char *line);

/* Returns how many bytes the first `count` characters of `line` take. bash counts so in UTF-8. */
size_t shell_words_bytes_before(const char *line, size_t count);
