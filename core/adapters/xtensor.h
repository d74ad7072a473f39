/* The views of xtensor that have no strides to read. Its containers, and the other views, are in
 * described/libraries/xtensor.yaml. */
#pragma once

#include "tensor/item.h"

/* What xt::view gives. It computes its strides only when they are first asked for, so this works
 * them out from its slices. */
view_reader xtensor_item_view;

/* An xstrided_view that counts through what it views in order, as xt::reshape_view gives. */
view_reader xtensor_item_flat_view;

/* Whether the type called `name`, in normal form, is a view of a container of numbers, or a view of
 * such a view. One of an expression is not. */
bool xtensor_accepts(const char *name);
