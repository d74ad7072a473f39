/* One core or process that the executable has open, with the session that looks at it. */
#pragma once

#include "base/request.h"
#include "tool/hold.h"
#include "tool/inspection.h"
#include "tool/plain_host.h"

/* It must not move while it is open. */
struct subject {
  const char *name;    /* as it was given */
  const char *label;   /* printable: the file's name, or `pid 12` */
  const char *command; /* what the user would type before another command, to look at it */
  const char *warning; /* about the whole of it; may be null */
  struct error error;  /* why it cannot be looked at */
  /* These two are set once it is open. The host's thread is the one that was asked for. */
  struct tl_session *session;
  struct plain_host host;

  /* The rest is subject.c's own. */
  const struct inspection *asked;
  const char *gpu_dump;
  struct arena *lasting; /* for its texts */
  struct arena arena;    /* for as long as it is open */
  struct tl_host user;
  struct request unpacking;
  struct hold hold;
  bool is_held;
};

/* Returns one for each that was given, in `arena`. Nothing is opened yet. */
struct subject *subjects_create(const struct inspection *asked, struct arena *arena);

/* Stops all the processes, as nearly at once as may be. Each stays so until it is closed. */
void subjects_pause_together(struct subject *subjects, int count);

/* Opens it, pausing a process that is not paused yet. Returns false if it has an `error`. A packed
 * core is refused unless `may_unpack`. subject_close must follow in either case. */
bool subject_open(struct subject *subject, bool may_unpack);

/* Lets a process go on. Its texts and its error stay. It may be called again, or with no opening.
 */
void subject_close(struct subject *subject);
