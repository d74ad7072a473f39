/* How the contents of a container are handed over: one at a time, so that a million need no room.
 */
#pragma once

#include "python/python.h"

/* `key` is 0 except in a dict. Returns whether to go on. */
typedef bool python_item_visitor(void *context, uint64_t key, uint64_t value);

enum python_visit {
  VISIT_DONE,
  VISIT_STOPPED, /* by the visitor */
  VISIT_BROKEN,  /* some items could not be read: it is damaged, or was being changed */
};

/* No container is believed to have more. */
enum { PYTHON_ITEM_LIMIT = 1 << 28 };
