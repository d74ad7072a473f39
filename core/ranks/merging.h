/* Joining the answers of `report --json`, one for each rank, into one answer for the job. It needs
 * no program. Each report is dropped once it has been counted, so the time is linear in their
 * number. What a report says is not trusted. */
#pragma once

#include "ranks/agreement.h"
#include "ranks/places.h"
#include "ranks/steps.h"

/* It is in the request's `results`. */
struct merging {
  struct request *request;
  struct roll roll;
  struct places places;
  struct steps steps;
  struct agreement agreement;
  struct tally findings; /* what was wrong in single ranks, by its words */
  struct tally notes;
  struct array without_digests; /* positions */
};

struct merging *merging_create(struct request *request);

/* Counts each report in `size` bytes of text, which may have several: one after another, or in the
 * array that the executable gives for several processes. `origin` has the label and the command for
 * them. A damaged one is left out, with the reason. The only error is an interrupt. */
void merging_add_text(struct merging *merging, struct participant origin, const char *text,
                      size_t size);

/* Counts one that could not be had. */
void merging_add_failure(struct merging *merging, struct participant origin, const char *why);

/* Fills in the result. It marks the request as partial if any report has failed, and fails if none
 * was read. */
bool merging_describe(struct merging *merging, struct result *result);
