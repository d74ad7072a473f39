/* Eigen's matrices and arrays, and the views of them that hold no computation: Map, Ref, Block,
 * Transpose, Diagonal, Reshaped and the like. */
#pragma once

#include "tensor/item.h"

/* Reads one of those as a tensor in the request's arena. A type that is a vector at compile time
 * gives one dimension. Sets the request's error if the debug information lacks its members or they
 * make no sense. */
item_reader eigen_item;

/* Whether eigen_item can read the type called `name`, which type_name_normalize has been through:
 * it is a matrix or array of plain numbers, or a view of one. */
bool eigen_accepts(const char *name);
