/* Other ways to write a tensor's values than PyTorch's. Each is a tensor_renderer. */
#pragma once

#include "render/full.h"

/* The repr's brackets alone. A form that has none of its own gets its repr. */
tensor_renderer style_plain;

/* DeepSpeed's: `[1,0.1,1e-07]`. The tensor must be dense. */
tensor_renderer style_flat;

/* The block that Paddle's print op writes. The tensor must be dense. */
tensor_renderer style_paddle;
