/* What the nodes of an autograd graph do to values, and which one is running. */
#pragma once

#include "adapters/operators.h"

/* As the operations `read_node_details`, `read_saved_details` and `maker_of` of a family. */
struct node_details torch_node_details(struct program *program, uint64_t node, const char *name);
struct saved_details torch_saved_details(struct program *program, uint64_t impl, uint64_t record);
struct node_output torch_maker_of(struct program *program, uint64_t impl);

/* As `find_running_node` in adapters/operators.h. The frames must have their names. */
struct running_node torch_running_node(struct program *program, const struct frames *frames);
