/* Defines KEY_KERNELS, the initialiser of a struct key_kernels for each width. The including file
 * defines TARGET (an attribute, or nothing) and VECTOR_BYTES. The compiler chooses the
 * instructions. */
#include "base/numbers.h"

#include <string.h>

#define KEY_INLINE TARGET __attribute__((always_inline)) static inline

enum { CHECKED_AT_ONCE = 64 }; /* vectors, which then stay in the nearest cache to be folded */

/* FOR_WIDTH(fold) is fold_8, and so on. */
#define PASTE(start, middle, end) start##middle##end
#define EXPAND_AND_PASTE(start, middle, end) PASTE(start, middle, end)
#define FOR_WIDTH(name) EXPAND_AND_PASTE(name, _, KEY_BITS)

#define KEY_BITS 8
#include "arch/key_width_loops.h"
#define KEY_BITS 16
#include "arch/key_width_loops.h" // NOLINT(readability-duplicate-include)
#define KEY_BITS 32
#include "arch/key_width_loops.h" // NOLINT(readability-duplicate-include)
#define KEY_BITS 64
#include "arch/key_width_loops.h" // NOLINT(readability-duplicate-include)

#define KEY_KERNELS_OF(bits)                                                                       \
  {                                                                                                \
    .count_within = count_within_##bits, .count_above = count_above_##bits,                        \
    .decode = decode_##bits, .clear = clear_##bits, .fold = fold_##bits, .join = join_##bits       \
  }

#define KEY_KERNELS                                                                                \
  { KEY_KERNELS_OF(8), KEY_KERNELS_OF(16), KEY_KERNELS_OF(32), KEY_KERNELS_OF(64) }
