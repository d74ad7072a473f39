/* One tensor of a .safetensors file. Its elements are read from the file as they are needed. */
#pragma once

#include "adapters/files/keys.h"
#include "tensor/tensor.h"

/* Returns the chosen tensor, in the request's arena. The file stays open until the request ends.
 * Returns null with the request's error if the file cannot be opened, or is damaged or cut short.
 */
struct tensor *safetensors_open(struct request *request, const char *path,
                                struct key_choice choice);
