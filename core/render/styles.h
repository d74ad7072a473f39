/* Other ways to write a tensor's values than PyTorch's. Each is a tensor_renderer, and so returns
 * its text and fails as render/full.h says. */
#pragma once

#include "render/full.h"

/* Writes the repr's brackets alone, without `tensor(` or suffixes. A tensor that is not dense, or
 * has no values, gets its whole repr. */
tensor_renderer style_plain;

/* Writes one flat list, as DeepSpeed does: `[1,0.1,1e-07]`. It is cut at `max_elements` and
 * `max_length`. The tensor must be dense, inside any wrappers. */
tensor_renderer style_flat;

/* Writes the block that Paddle's print op does, following `options->paddle`. The tensor must be
 * dense, inside any wrappers. */
tensor_renderer style_paddle;
