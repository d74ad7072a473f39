/* ONNX Runtime's values: an OrtValue, which its headers only declare, and the C++ handles that
 * point at one. None of this needs debug information for the library.
 *
 * A tensor gives a descriptor, and a sequence of tensors gives a sequence. Anything else gives a
 * descriptor that has only a reason. */
#pragma once

#include "tensor/item.h"

/* Whether `address`, which may be wild, seems to hold an OrtValue. Sets no error about memory. */
bool onnxruntime_is_value(struct program *program, uint64_t address);

/* Reads an OrtValue itself. */
struct item onnxruntime_item_value(struct program *program, struct value value);

/* Reads a pointer to one, which is all that Ort::Value, Ort::ConstValue and their kin hold. */
struct item onnxruntime_item_handle(struct program *program, struct value value);

/* Reads a std::vector of those. */
struct item onnxruntime_item_handles(struct program *program, struct value value);
