/* `tensorloupe layout generate`. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* `arguments[0]` is the word `generate`. */
bool generate_layout(int count, char **arguments, struct arena *arena, struct error *error);
