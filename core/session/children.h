/* An item as the tree that an IDE's variables pane expands. */
#pragma once

#include "render/options.h"
#include "result/result.h"

/* Fills `result` with what tl_children gives for one branch of the tree that starts at `root`. */
void children_describe(struct program *program, struct item root, const struct tl_branch *branch,
                       const struct print_options *options, struct result *result);
