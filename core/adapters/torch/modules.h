/* The modules of PyTorch's C++ front end, and the OrderedDicts that they keep their tensors in.
 *
 * Each reader returns a keyed item, and sets the request's error if the object cannot be read or
 * makes no sense. */
#pragma once

#include "adapters/family.h"
#include "tensor/item.h"

item_reader torch_item_module;        /* a torch::nn::Module, or anything that derives from one */
item_reader torch_item_module_holder; /* a ModuleHolder; `<null>` if it is empty */
item_reader torch_item_named_tensors; /* OrderedDict<std::string, Tensor> */
item_reader torch_item_named_modules; /* OrderedDict<std::string, std::shared_ptr<Module>> */

/* The family's `recognise_modules` and `module_at`, for these and for TorchScript's. */
bool torch_recognise_modules(struct program *program, struct object_filter *filter);
const struct keyed *torch_module_at(struct program *program, uint64_t address);
