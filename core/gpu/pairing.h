/* Whether a GPU dump is of the program that is being looked at. Two ranks of one job can have their
 * tensors at the very same addresses, so another's dump would give believable, wrong values.
 *
 * A dump has no pid. It has the ids of the threads that made its contexts and launched its kernels.
 * Those may have ended since, so not finding them is a doubt, and it takes a second sign to refuse.
 */
#pragma once

#include "gpu/launches.h"
#include "program/program.h"

/* Each is null, or a sentence in the request's arena. Both are null for a dump that fits. */
struct pairing {
  const char *doubt;
  const char *refusal;
};

struct pairing pairing_judge(struct program *program, const struct gpu_dump *dump,
                             const struct launches *launches);
