/* Readers for the small types around a tensor. Each returns text in the request's arena, spelled as
 * Python would print it, and sets the request's error if the object cannot be read or makes no
 * sense. */
#pragma once

#include "tensor/item.h"

item_reader torch_item_int64;       /* an int64_t in a container */
item_reader torch_item_number;      /* c10::Half, c10::BFloat16, c10::Float8_*, c10::complex */
item_reader torch_item_sym_int;     /* c10::SymInt: a number, or `<symbolic>` */
item_reader torch_item_scalar;      /* c10::Scalar: a number, or `<symbolic>` */
item_reader torch_item_scalar_type; /* c10::ScalarType: `torch.float32` */
item_reader torch_item_type_meta;   /* caffe2::TypeMeta: `torch.float32` */
item_reader torch_item_device;      /* c10::Device: `cuda:0` */
item_reader torch_item_options;     /* c10::TensorOptions: the options that have been set */
item_reader torch_item_key_set;     /* c10::DispatchKeySet: its keys' names */

/* Does the same for the number that `value` starts with. `dtype` must be a name that dtype_named
 * knows. */
struct item torch_number_at(struct program *program, const char *dtype, struct value value);
