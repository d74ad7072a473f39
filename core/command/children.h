/* An item as the tree that an IDE's variables pane expands. */
#pragma once

#include "command/command.h"

/* Outputs what tl_children describes. */
void children_report(struct request *request, struct item root, const struct tl_branch *branch);
