/* Eigen's SparseMatrix, and a Map or a Ref of one. */
#pragma once

#include "tensor/item.h"

/* Reads one as a sparse tensor, CSC or CSR, that can also be taken as dense. One that is not
 * compressed gives the parts that it would have if it were. Sets the request's error if the debug
 * information lacks its members or they make no sense. */
item_reader eigen_item_sparse;
