/* The names of frames' functions, for where there is no debugger or it has none. */
#pragma once

#include "program/frames.h"

/* Gives each frame its `function`: a symbol, or else its library and offset, or else its address.
 */
void frames_name(struct program *program, struct frames *frames);
