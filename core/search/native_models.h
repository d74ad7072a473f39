/* The names of the parameters and buffers of modules that C++ holds, and Python does not. */
#pragma once

#include "search/spelling.h"

/* Ties those modules and their tensors by the paths that the judge gives. If the census was taken
 * by a search, memory is searched for modules too, so that they need no variable. */
void native_models_tie(struct heap *heap, struct name_judge judge);
