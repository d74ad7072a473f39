/* The tables inside dicts and instances. Others use python/containers.h and python/attributes.h. */
#pragma once

#include "python/items.h"

/* Visits a dict's items in the order in which they were added. */
enum python_visit python_visit_dict(struct python *python, uint64_t dict,
                                    python_item_visitor *visit, void *context);

/* The same for values that are kept apart from their keys, which many instances share. */
enum python_visit python_visit_split(struct python *python, uint64_t keys, uint64_t values,
                                     python_item_visitor *visit, void *context);
