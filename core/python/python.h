/* A program's CPython interpreter, which everything else in this folder takes.
 *
 * The interpreter's objects are not trusted: the program may have stopped while it was changing
 * one, or have damaged it. So nothing in this folder sets the request's error for memory that is
 * missing or makes no sense. A function gives 0, null or false instead, every walk has a limit, and
 * any address may be passed as an object. An interrupt still ends the request. */
#pragma once

#include "base/address_map.h"
#include "layout/layout.h"

/* What has been worked out about objects. It lasts until the program may have run again, and so at
 * least for the request. */
struct python_cache {
  struct arena *arena;
  bool is_in_doubt; /* a read was interrupted or lacked memory, so the next request starts afresh */
  struct address_map types;             /* python/types.c's */
  struct address_map texts;             /* python/strings.c's */
  struct address_map class_answers;     /* python/attributes.c's */
  const struct python_threads *threads; /* python/threads.c's, with none selected; may be null */
};

/* It lasts for one request. */
struct python {
  struct program *program;
  struct request *request;
  const struct layout *layout;
  int minor; /* of the version, whose major is 3 */
  const struct module *library;
  uint64_t runtime;   /* the address of _PyRuntime */
  uint64_t metatype;  /* the address of `type` */
  uint64_t sys;       /* the dict of the module sys */
  bool lacked_memory; /* something was needed that the core does not have */

  struct python_cache *cache;
};
