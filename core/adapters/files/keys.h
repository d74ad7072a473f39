/* Choosing one of the tensors in a file that has several. */
#pragma once

#include "base/array.h"
#include "base/request.h"

struct key_choice {
  const char *given;  /* what the user asked for; null if nothing */
  const char *likely; /* taken otherwise, if the file has it; may be null */
};

/* Returns the place in `keys`, an array of strings, of the one that is chosen or else the only one.
 * Returns -1 with an error that lists some of them if there is no such. `name` is the file's. */
int64_t keys_choose(struct request *request, const char *name, const struct array *keys,
                    struct key_choice choice);
