/* What the executable, which has the core linked into it, may ask beyond the public interface. */
#pragma once

#include "base/string_map.h"
#include "command/job.h"
#include "tensorloupe.h"

/* Promises that the process stays still for as long as the session lasts, as a core does. What has
 * been found in it for one thread then serves the next. */
void session_assume_frozen(struct tl_session *session);

/* Has advice spell commands for a shell, after `command`, which must last as long as the session.
 */
void session_set_shell_command(struct tl_session *session, const char *command);

/* Returns text that is the same for all threads that are in one place, if the last answer was about
 * where a thread is; or else null. It lasts as long as that answer. */
const char *session_last_place(const struct tl_session *session);

/* From now on, such an answer is empty if its place is among `places`, which is not copied and may
 * be null. That spares the work of it. */
void session_skip_places(struct tl_session *session, const struct string_map *places);

/* Does what `tensor config gpu-core` does, for a path that needs no quoting. */
enum tl_status session_use_gpu_dump(struct tl_session *session, const char *path,
                                    const char **text);

/* Says that the same lines will be run on other programs too. */
void session_make_one_of_several(struct tl_session *session);

/* Returns the session's program, for a job's subject. It lasts as long as the session. */
struct program *session_program(struct tl_session *session);

/* As tl_run, for one of JOB_COMMANDS. The session's own program plays no part. Those of the
 * subjects are lent to it, and their sessions must not be used again except to destroy them. */
enum tl_status session_run_on_job(struct tl_session *session, const char *line,
                                  struct job_subjects job, const char **text);
