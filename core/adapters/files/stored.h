/* Tensors that are stored in files: .npy, .npz and .safetensors. */
#pragma once

#include "adapters/files/keys.h"
#include "adapters/state/state.h"

struct stored_tensor {
  const char *path;
  struct key_choice key;
};

/* If `text` is such a file's name, perhaps followed by a colon and a key, fills in `stored` and
 * returns true. It does not look for the file. */
bool stored_parse(struct arena *arena, const char *text, struct stored_tensor *stored);

/* Whether the file's format holds several tensors. */
bool stored_has_keys(const struct stored_tensor *stored);

/* Returns the tensor, in the request's arena, or null with the request's error. */
struct tensor *stored_open(struct request *request, const struct stored_tensor *stored);

/* Whether it names the whole of a .safetensors file, and no one key. */
bool stored_is_whole_state(const struct stored_tensor *stored);

/* Returns all the tensors of such a file, in the request's arena, or null with its error. */
struct state *stored_open_state(struct request *request, const struct stored_tensor *stored);
