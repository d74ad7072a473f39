/* The tensors of ggml, the library under llama.cpp. */
#pragma once

#include "tensor/item.h"

/* Reads a ggml_tensor as a tensor in the request's arena, with its dimensions reversed so that the
 * fastest is last. Its `op` and `src` become the descriptor's computation. Sets the request's error
 * if the debug information lacks its members or they make no sense. */
item_reader ggml_item;
