/* How often each byte occurs in a tensor whose elements have one byte. All else follows from that.
 */
#pragma once

#include "analysis/decoder.h"
#include "analysis/order.h"

struct byte_counts {
  int64_t counts[BYTE_VALUES]; /* of the stored elements, each taken once however it is repeated */
  int64_t first_nan;           /* a position; INT64_MAX if there is none */
};

/* Returns false, with the request's error set, if a read fails or the user interrupts. */
bool byte_counts_take(struct request *request, const struct order *order, struct scan_means means,
                      struct byte_counts *counts);
