/* ggml's graphs, whose struct is private, and so absent from most programs' debug information. */
#pragma once

#include "tensor/item.h"

/* Reads a ggml_cgraph as the sequence of its nodes, in the order in which they are computed, or as
 * a text if it has none. If the debug information lacks its members, it must be seen to be as
 * ggml_new_graph leaves one. Otherwise this sets the request's error, which says what to give
 * instead. */
item_reader ggml_graph_item;
