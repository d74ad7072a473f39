/* What every result says about a tensor, under the same keys. Nothing here reads its values. */
#pragma once

#include "result/result.h"
#include "tensor/dense_parts.h"

/* Adds `shape`, which is null if it is stale, and has null for each size that is not known. */
void describe_shape(struct result *record, const struct tensor *tensor);

/* Adds all that `tensor info` gives. The tensor must have a dtype. */
void describe_tensor(struct result *record, const struct tensor *tensor);

/* Adds the index of the element at `location`, or null if `location` is. For a nested tensor this
 * reads the component's sizes, and so may set the request's error. */
void describe_index(struct request *request, struct result *record, const char *key,
                    const struct tensor *tensor, const struct location *location);

/* Adds the list `notes`, unless there are none. The texts are not copied. */
void describe_notes(struct result *record, const struct notes *notes);
