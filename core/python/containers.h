/* Tuples, lists, deques, sets and dicts, and their subclasses. These give what is stored: a
 * subclass's own __getitem__ or __iter__ is not run. */
#pragma once

#include "python/items.h"

/* Visits the items in the order that iterating would. Any other kind of object is VISIT_BROKEN. */
enum python_visit python_each_item(struct python *python, uint64_t container,
                                   python_item_visitor *visit, void *context);

/* The same, except that an OrderedDict's may come in another order, which is much quicker. */
enum python_visit python_each_item_unordered(struct python *python, uint64_t container,
                                             python_item_visitor *visit, void *context);

/* Returns how many items the container says that it has; 0 for any other kind of object. */
uint64_t python_length(struct python *python, uint64_t container);

/* Returns the value at `position`, in the order of python_each_item, or 0 if there is none. */
uint64_t python_item_at(struct python *python, uint64_t container, uint64_t position);

/* Returns the value that a dict has for a string, or 0. It looks at every key before that one. */
uint64_t python_dict_get(struct python *python, uint64_t dict, const char *key);

/* Returns what a cell holds or a weak reference refers to, or 0 if it is empty or is neither. */
uint64_t python_referent(struct python *python, uint64_t object);
