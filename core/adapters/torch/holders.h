/* Readers for the types that hold tensors: handles, optionals and arrays.
 *
 * Each returns an item in the request's arena, and sets the request's error if the object cannot be
 * read or makes no sense. A container gives a sequence, whose elements are not read until asked
 * for. */
#pragma once

#include "tensor/item.h"

item_reader torch_item_impl;   /* c10::TensorImpl; it must be the original, not a copy */
item_reader torch_item_handle; /* at::Tensor, or anything else that is a pointer to one of those */
item_reader torch_item_optional;     /* optional<at::Tensor>; `None` if it is empty */
item_reader torch_item_optional_ref; /* at::OptionalTensorRef; `None` if it is empty */
item_reader torch_item_maybe_owned;  /* c10::MaybeOwned<at::Tensor> */

/* The elements of these must be tensors, optional tensors, stable handles, IValues, SymInts or
 * longs. */
item_reader torch_item_array_ref;    /* c10::ArrayRef, HeaderOnlyArrayRef or MiniArrayRef */
item_reader torch_item_small_vector; /* c10::SmallVector */
item_reader torch_item_vector;       /* std::vector */
