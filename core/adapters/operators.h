/* A family's operators: where they are entered, what a thread has called, and with what. Everything
 * that is returned is in the request's arena. */
#pragma once

#include "adapters/calls.h"
#include "program/entry.h"
#include "program/frames.h"

/* Operators as a user names them. A null `name` means all those that compute. */
struct operator_choice {
  const char *name;
  const char *overload; /* null for any */
};

/* Addresses of code, as arrays of uint64_t. */
struct operator_sites {
  struct array wanted;
  struct array needless; /* may have been wanted while less was known */
};

/* The node of a graph whose gradients a thread is working out. */
struct running_node {
  const char *name;     /* null if the thread is in no backward pass */
  uint64_t address;     /* 0 if it cannot be told */
  bool divides_by_zero; /* on purpose, and then discards what that gives */
};

struct operators {
  /* Functions, with a space between them, that run when more of the family's code has been loaded
   * and before any of it calls an operator. */
  const char *signs_of_loading;
  /* Takes a spelling apart. Returns false if it is no operator's, or if it `may_be_function` and
   * could name a function of C++ too. */
  bool (*parse_name)(struct arena *arena, const char *spelling, bool may_be_function,
                     struct operator_choice *choice);
  /* Fails if the program has all of the operators that could have the name, and none has. */
  bool (*check_name)(struct program *program, struct operator_choice choice);
  /* Adds where those operators are entered, as far as their code is loaded. */
  void (*list_sites)(struct program *program, struct operator_choice choice,
                     struct operator_sites *sites);

  /* Each returns null, and sets no error for that, if the thread is in no such call. The first is
   * for an operator's entry. The second is for anywhere inside a call whose arguments were passed
   * as a list, and gives in `level` the frame from which on the thread is outside that call. */
  struct call *(*read_entry)(struct program *program, const struct position *position);
  struct call *(*read_enclosing)(struct program *program, const struct frames *frames, int *level);
  /* What a call has just returned, leaving out the arguments that it hands back. */
  struct given (*read_result)(struct program *program, const struct call *call);

  struct running_node (*find_running_node)(struct program *program, const struct frames *frames);
};

/* Returns the family that has operators. */
const struct family *operators_family(void);

/* Whether the call is of one of the chosen operators. */
bool operator_choice_has(struct operator_choice choice, const struct call *call);

/* Where a thread is in a call whose arguments are known. */
enum call_stage { CALL_AT_ENTRY, CALL_INSIDE, CALL_RETURNED };

struct current_call {
  const struct call *call; /* null if there is none */
  enum call_stage stage;
  int level;           /* the innermost frame that is outside it, if the thread is inside */
  struct given result; /* once it has returned */
};

/* Returns the innermost call of the selected thread whose arguments are known. `frames` are its
 * frames, or null to have them listed if need be. Having none is no error. */
struct current_call operators_find_call(struct program *program, const struct frames *frames);

/* The same, but having none is an error that says where arguments can be read. */
struct current_call operators_require_call(struct program *program);

/* Has those two give `call` for as long as a thread stays where that returned to. It must be
 * forgotten before it is freed. */
void operators_forget_return(struct program *program, const struct call *call);
void operators_note_return(struct program *program, const struct call *call);
