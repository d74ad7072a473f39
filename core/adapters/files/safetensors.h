/* The tensors of a .safetensors file. Their elements are read from the file as they are needed. */
#pragma once

#include "adapters/files/keys.h"
#include "adapters/state/state.h"

/* Returns the chosen tensor, in the request's arena. The file stays open until the request ends.
 * Returns null with the request's error if the file cannot be opened, or is damaged or cut short.
 */
struct tensor *safetensors_open(struct request *request, const char *path,
                                struct key_choice choice);

/* The same for all of them, under their keys. */
struct state *safetensors_open_all(struct request *request, const char *path);
