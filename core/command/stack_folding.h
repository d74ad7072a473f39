/* Which native frames of `tensor stack` are only the way from one interesting frame to the next. */
#pragma once

#include "adapters/family.h"
#include "program/frames.h"

enum frame_owner {
  OWNER_USER, /* the program's own code, or that of any library that is not one of the below */
  OWNER_SYSTEM,
  OWNER_INTERPRETER,
  OWNER_FRAMEWORK,
};

/* Returns one for each of the frames, in the request's arena. */
enum frame_owner *folding_find_owners(struct program *program, const struct frames *frames);

/* Returns the level of the function that the thread is blocked in, leaving out the system's means
 * of blocking where something else is known; or -1 if it is not seen to be blocked. */
int folding_find_wait(const struct frames *frames, const enum frame_owner *owners);

/* Whether the frame says where the thread is, and so is shown even if it refers to no tensor. */
bool folding_keeps(struct program *program, const struct frames *frames,
                   const enum frame_owner *owners, int level);
