/* Eigen's matrices and arrays, and the views of them that hold no computation. */
#pragma once

#include "tensor/item.h"

item_reader eigen_item;

/* Whether the type with this name, in normal form, is one of those, and holds numbers. */
bool eigen_accepts(const char *name);
