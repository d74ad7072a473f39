/* Readers for c10::IValue, and for the containers and objects that hold IValues.
 *
 * Each returns an item in the request's arena, and sets the request's error if the object cannot be
 * read or makes no sense. What a container holds is not read until it is asked for. */
#pragma once

#include "tensor/item.h"

item_reader torch_item_ivalue; /* c10::IValue; `<Tag>` for a kind that is not decoded */
item_reader torch_item_list;   /* c10::List */
item_reader torch_item_dict;   /* c10::Dict */
item_reader torch_item_object; /* torch::jit::Module, or anything else that points to the next */

/* Reads the c10::ivalue::Object at `object`: one of TorchScript's modules, or of its classes. */
struct item torch_read_object(struct program *program, uint64_t object);
