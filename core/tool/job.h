/* The commands that give one answer for all the subjects. The caller closes any that are left open.
 */
#pragma once

#include "command/job.h"
#include "tool/answers.h"

/* Runs a line of one of JOB_COMMANDS. The answer's text is in `arena`. */
struct answer job_run(const char *line, struct job_subjects job, struct arena *arena);

/* `compare`, for which all are open at once. */
void job_compare(struct answers *answers, struct subject *subjects);

/* `report` on several. Each makes its own as JSON, and those are merged as files would be. */
void job_report(struct answers *answers, struct subject *subjects);
