/* The forms of `tensor graph`. The result has the label of its `tensor`, and its `nodes` breadth
 * first, each with a `name`, its `depth`, the places of its `inputs`, and whether it is `cut`.
 *
 * If the nodes are themselves tensors, each has the label of its own `tensor` and an `op`, and the
 * result has the places of the `roots`. Each of those starts a tree. */
#pragma once

#include "render/page.h"

/* A tree. A node with several uses gets a number, and its inputs are shown nearest the root. */
text_form form_graph_tree;

/* Graphviz's DOT, with arrows that point the way of the forward pass. */
text_form form_graph_dot;
