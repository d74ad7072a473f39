/* The modules of PyTorch's C++ front end, and the OrderedDicts that they keep their tensors in.
 *
 * Each reader returns a keyed item, and sets the request's error if the object cannot be read or
 * makes no sense. */
#pragma once

#include "tensor/keyed.h"

item_reader torch_item_module;        /* a torch::nn::Module, or anything that derives from one */
item_reader torch_item_module_holder; /* a ModuleHolder; `<null>` if it is empty */
item_reader torch_item_any_module;    /* an AnyModule; the same */
item_reader torch_item_named_tensors; /* OrderedDict<std::string, Tensor> */
item_reader torch_item_named_modules; /* OrderedDict<std::string, std::shared_ptr<Module>> */

/* The bits of 1.0f, which is the greatest load factor of a std::unordered_map unless it is set. An
 * OrderedDict has such a map, and is known by this. */
static const uint64_t TORCH_USUAL_LOAD_FACTOR = 0x3f800000;
