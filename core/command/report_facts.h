/* The part of `tensor report` that is read from the program, with nothing inferred. */
#pragma once

#include "command/command.h"
#include "command/whereabouts.h"
#include "diagnosis/nonfinite.h"

/* What a tensor is to the training, in the order in which bad ones are shown. */
enum tensor_part { PART_PARAMETER, PART_STATE, PART_PLAIN, PART_COMPUTED, PART_GRADIENT };

struct bad_tensor {
  const struct census_entry *entry;
  struct nonfinite_count count;
  enum tensor_part part;
  bool has_name;
  uint32_t rank; /* the less, the better it is named */
};

/* It lives in the request's arena. */
struct report_facts {
  struct invocation *invocation;
  struct result *read;  /* all that is shown of them */
  struct census census; /* empty if there was nothing to search for */
  struct whereabouts whereabouts;
  bool is_in_users_code;    /* the thread's function is neither a framework's nor Python's */
  struct address_map used;  /* the storages of the tensors that the thread is working on */
  struct address_map state; /* optimizers' tensors, each with the Python object of its key */
  struct array bad;         /* of struct bad_tensor: one for each storage, and no masks */
};

/* Fills in the facts, and adds them to the invocation's result as `read`. What cannot be read is
 * left out, with a note. It fails only if there is neither a stopped program nor a GPU's dump. */
bool report_facts_read(struct invocation *invocation, struct report_facts *facts);
