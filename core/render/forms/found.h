/* The forms of the commands that search memory. Their rows are those of search/rows.h. */
#pragma once

#include "render/page.h"

/* A line for each of the `tensors`, and then the totals of the `devices`. */
text_form form_listing;

/* The `operators` in progress, and each of the `frames` that has one or refers to a tensor. */
text_form form_stack;

/* The `tensors` that hold a `pointer`, or else those `nearest` to it. */
text_form form_owners;
